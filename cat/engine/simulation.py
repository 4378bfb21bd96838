"""Simulated examinees take tests through the same step as live ones."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Flags, Floats, Integers
from analysis.irt.compiled import map_threads
from analysis.irt.items import Items
from cat.engine.draws import checked_key
from cat.engine.driver import NO_SCRIPT, new_answers, new_people, new_results, opening_bars, per_examinee
from cat.engine.plan import GOING_ON, RAN_OUT
from cat.engine.pool import Pool
from cat.engine.state import new_state
from cat.engine.step import Answers, Examinees, Results, run
from itembank.errors import Refusal, name_some

BATCH = 2000


class Outcomes(NamedTuple):
    """One entry, or row, for each test. `items`, `scores` and `estimates` have columns only if paths are kept."""

    theta: Floats
    se: Floats
    length: Integers
    passed: Flags
    level: Integers  # the number of cuts reached
    ending: Integers  # positions in `plan.ENDINGS`
    gave_way: Integers  # bit n is set if `state.CONSTRAINTS[n]` had to give way
    ran_out: Flags  # the test had to go on, and the pool had no item left
    area_counts: Integers
    items: Integers  # positions in `Pool.items`, padded with -1
    scores: Integers
    estimates: Floats  # after each answer


@dataclass(frozen=True)
class Simulation:
    """`times_given` counts the tests that held each of `Pool.items`."""

    tests: Outcomes
    times_given: Integers


def simulate(
    pool: Pool,
    true_theta: ArrayLike,
    *,
    seed: int = 0,
    first_examinee: int = 0,
    paths: bool = False,
    threads: int | None = None,
    truth: Items | None = None,
    leaked: Collection[str] = (),
    leak_share: float = 1.0,
    responses: ArrayLike | None = None,
    seen: ArrayLike | None = None,
    reach: ArrayLike | None = None,
    **beginning: ArrayLike | None,
) -> Simulation:
    """Give one test at each true ability. With `paths`, each test's items, scores and estimates are kept too.

    Examinees are numbered from `first_examinee`. The number and seed alone decide an examinee's draws, so any two
    simulations with one seed run on common random numbers.

    Answers follow the parameters in `truth` for the items that it has, and the pool's for the rest. A `leak_share` of
    examinees get full marks on the `leaked` items. `responses` (examinees x `pool.items`) gives real scores instead;
    an item with -1 or NaN cannot be given. `seen`, of that shape, marks items met in an earlier attempt. `reach` is the
    number of items that time allows. It, `prior_mean`, `prior_sd` and `start` each take one value, or one an examinee.
    """
    abilities = np.array(true_theta, dtype=float).ravel()
    if not np.isfinite(abilities).all():
        raise Refusal("Every true theta must be a finite number.")
    if not 0 <= leak_share <= 1:
        raise Refusal(f"The share of examinees who know a leak must be from 0 to 1, not {leak_share}.")
    count, key, true_items = len(abilities), checked_key(seed, "seed"), _true_items(pool, truth)
    people = new_people(pool, count, first_examinee, **beginning)
    people["ability"] = abilities
    if reach is not None:
        people["reach"] = per_examinee(reach, count, "reach").clip(0, pool.rules.max_items)
    scores = None if responses is None else _scores(pool, _matrix(pool, responses, count, "responses"))
    was_seen = None if seen is None else _matrix(pool, seen, count, "seen").astype(bool)
    is_leaked, results = pool.mask(leaked), new_results(pool, count, paths=paths)
    batch = 1 if pool.rules.shadow else BATCH

    def run_batch(start: int) -> Integers:
        rows = slice(start, start + batch)
        own_scores = None if scores is None else scores[rows]
        never = ~pool.in_use if own_scores is None else ~pool.in_use | (own_scores < 0)
        bars = opening_bars(never, np.zeros(1, bool) if was_seen is None else was_seen[rows])
        examinees = Examinees(key, people[rows], bars if bars.any() else bars[:0], NO_SCRIPT, False)
        answers = new_answers(true_items, own_scores, is_leaked, leak_share if leaked else 0)
        share = Results(
            results.tests[rows], results.area_counts[rows], results.paths[rows], np.zeros_like(results.times_given)
        )
        if pool.rules.shadow:
            _run_with_shadows(pool, examinees, answers, share)
        else:
            run(pool.plan, new_state(pool.plan), examinees, answers, share)
        return share.times_given

    times_given = sum(map_threads(run_batch, range(0, count, batch), threads), results.times_given)
    return Simulation(_outcomes(pool, results), times_given)


def levels(pool: Pool, theta: Any, passed: Any) -> Any:
    """The number of cuts reached. A test that fails, whatever its estimate, reaches none from the passing cut up."""
    reached = np.searchsorted(pool.rules.cuts, theta, side="right")
    return np.where(passed, reached, np.minimum(reached, pool.rules.cuts.index(pool.rules.cut)))


def _run_with_shadows(pool: Pool, examinee: Examinees, answers: Answers, results: Results) -> None:
    # Imported here so that only an exam with shadow tests loads the solver.
    from cat.engine.shadow import run_one

    state, script, gave_way = new_state(pool.plan), NO_SCRIPT, 0
    while True:
        run_one(pool, state, examinee._replace(script=script, pauses=True), answers, results)
        if state.now["ending"] != GOING_ON:
            break
        turn = state.evidence.trail[len(script)]
        script, gave_way = np.vstack([script, [[turn["item"], turn["score"]]]]), gave_way | turn["gave_way"]
    results.tests["gave_way"] = gave_way
    results.times_given[:] = np.bincount(script[:, 0], minlength=len(pool.items))


def _outcomes(pool: Pool, results: Results) -> Outcomes:
    tests, paths = results.tests, results.paths
    return Outcomes(
        **{name: np.ascontiguousarray(tests[name]) for name in tests.dtype.names},
        level=levels(pool, tests["theta"], tests["passed"]),
        ran_out=tests["ending"] == RAN_OUT,
        area_counts=results.area_counts,
        items=paths["item"],
        scores=paths["score"],
        estimates=paths["theta"],
    )


def _true_items(pool: Pool, truth: Items | None) -> Items:
    if truth is None or truth.codes == pool.items.codes:
        items = truth or pool.items
    else:
        items = Items((truth if code in truth else pool.items)[code] for code in pool.items.codes)
    if (differ := items.curves.categories != pool.items.curves.categories).any():
        codes = name_some(pool.catalogue.codes_of(differ))
        raise Refusal(f"True parameters must have as many scores as the pool's, and these do not: {codes}.")
    return items


def _matrix(pool: Pool, values: ArrayLike, count: int, name: str) -> Any:
    matrix = np.asarray(values)
    if matrix.shape != (count, len(pool.items)):
        raise Refusal(f"`{name}` needs {count:,} rows and {len(pool.items):,} columns, in the order of `pool.items`.")
    return matrix


def _scores(pool: Pool, matrix: Any) -> Integers:
    scores = np.nan_to_num(matrix, nan=-1)
    if (wrong := ((scores < -1) | (scores >= pool.items.curves.categories) | (scores % 1 != 0)).any(axis=0)).any():
        raise Refusal(
            f"Some responses are not scores that these items have: {name_some(pool.catalogue.codes_of(wrong))}."
        )
    return np.ascontiguousarray(scores, dtype=np.int8)
