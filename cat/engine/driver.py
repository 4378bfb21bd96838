"""Prepares the compiled step's arguments, for the simulator and for sittings."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Flags, Integers
from analysis.irt.items import Items
from cat.engine.draws import checked_key
from cat.engine.pool import Pool
from cat.engine.sections import MAX_LENGTH
from cat.engine.state import NEVER, SEEN
from cat.engine.step import EXAMINEE, PATH, RESULT, Answers, Results
from itembank.errors import Refusal

NO_SCRIPT = np.empty((0, 2), np.int64)


def new_people(
    pool: Pool,
    count: int,
    first: int,
    *,
    prior_mean: ArrayLike | None = None,
    prior_sd: ArrayLike | None = None,
    start: ArrayLike | None = None,
) -> Any:
    """Examinees numbered from `first`. One with a prior mean and no start of their own starts at that mean."""
    rules, people = pool.rules, np.zeros(count, EXAMINEE)
    checked_key(first + max(count - 1, 0), "examinee")
    people["number"] = checked_key(first, "examinee") + np.arange(count, dtype=np.uint64)
    people["reach"] = MAX_LENGTH + 1
    people["prior_mean"] = rules.prior.mean if prior_mean is None else per_examinee(prior_mean, count, "prior mean")
    people["prior_sd"] = rules.prior.sd if prior_sd is None else per_examinee(prior_sd, count, "prior SD")
    people["start"] = people["prior_mean"] if rules.start is None or prior_mean is not None else rules.start
    if start is not None:
        people["start"] = per_examinee(start, count, "start")
    if prior_mean is not None or start is not None:
        low, high = rules.theta_range
        if not all(((people[name] >= low) & (people[name] <= high)).all() for name in ("start", "prior_mean")):
            raise Refusal(f"A start or prior mean must lie within {low:g} to {high:g}, as the estimates do.")
    if prior_sd is not None:
        # A narrower prior could fall between the nodes.
        narrowest = min(np.diff(pool.plan.tables.nodes[:2]).max(initial=0.05), rules.prior.sd)
        if not ((people["prior_sd"] >= narrowest) & (people["prior_sd"] <= 10)).all():
            raise Refusal(f"Under these rules a prior's SD must be from {narrowest:.3g} to 10.")
    return people


def per_examinee(values: ArrayLike, count: int, name: str) -> Any:
    array = np.asarray(values, dtype=float)
    if array.shape not in ((), (count,)) or not np.isfinite(array).all():
        raise Refusal(f"Give one finite {name}, or one for each of the {count:,} examinees.")
    return array


def opening_bars(never: Flags, seen: Flags) -> Integers:
    """A row for each row of either."""
    return np.atleast_2d(never * np.uint8(NEVER) | seen * np.uint8(SEEN))


def new_answers(
    truth: Items, responses: Integers | None = None, is_leaked: Flags | None = None, leak_share: float = 0.0
) -> Answers:
    items, categories = truth.curves.slopes.shape
    return Answers(
        truth.curves,
        np.empty((0, items), np.int8) if responses is None else responses,
        np.zeros(items, bool) if is_leaked is None else is_leaked,
        float(leak_share),
        chances=np.full((items, categories), np.nan),
        # Wide enough to keep threads off each other's cache lines.
        scratch=np.empty((3, max(categories, 64))),
    )


def new_results(pool: Pool, count: int, *, paths: bool) -> Results:
    path = np.empty((count, pool.rules.max_items if paths else 0), PATH)
    path["item"], path["score"], path["theta"] = -1, -1, np.nan
    counts = np.empty((count, len(pool.area_names)), np.int32)
    return Results(np.empty(count, RESULT), counts, path, np.zeros(len(pool.items), np.int64))
