"""An adaptive exam beside a fixed form: on the form's real responses, and by the criteria for two pools."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Floats, Progress
from analysis.irt.items import Items
from cat.engine.conditions import Condition
from cat.engine.pool import Pool
from cat.engine.rules import Rules
from cat.engine.settling import Effort, checked_replications, own_seed, settle
from cat.engine.simulation import Outcomes, simulate
from cat.engine.tally import Tally
from cat.engine.verdict import Check, Verdict
from cat.engine.weights import Weights
from itembank.errors import Refusal

# Every candidate sees every item of a form, so no form could pass these against a pool.
EXPOSURE_CRITERIA = ("highest_exposure", "overlap")
_KEPT_FOR_A_FORM = {"cut", "other_cuts", "estimator", "prior", "population", "grid", "score_intervals", "tolerances"}


@dataclass(frozen=True)
class PostHoc:
    """Each candidate's test, adaptive and whole. `exposure` is for each of `Pool.items`."""

    adaptive: Outcomes
    whole: Outcomes
    exposure: Floats


@dataclass(frozen=True)
class FormComparison:
    """`verdict` is on scores and decisions. `checks` has the exposure criteria too."""

    verdict: Verdict
    checks: list[Check]
    adaptive: Condition
    fixed: Condition


def as_fixed_form(items: Items, rules: Rules) -> Pool:
    """A pool from which every test takes all the items, and is scored as `rules` score."""
    kept = rules.model_dump(include=_KEPT_FOR_A_FORM)
    # Owen's method depends on the order of the items, and serves only to start a test.
    kept["estimator"] = kept["estimator"].removeprefix("owen-")
    return Pool(items, Rules.from_mapping(kept | {"min_items": 1, "max_items": len(items)}))


def post_hoc(pool: Pool, responses: ArrayLike, items: Items, *, seed: int = 0, threads: int | None = None) -> PostHoc:
    """Give each candidate an adaptive test from their own answers to a form, and score the whole form too.

    `responses` is candidates x `items`, with -1 or NaN where an item was not presented. `items` hold the pool's.
    """
    scores = np.asarray(responses)
    if scores.ndim != 2 or scores.shape[1] != len(items) or not len(scores):
        raise Refusal(
            f"The responses need a row for each candidate, and a column for each of the {len(items):,} items."
        )

    def give(test: Pool) -> tuple[Outcomes, Floats]:
        own = scores[:, _columns(items, test.items.codes)]
        found = simulate(test, np.zeros(len(own)), responses=own, seed=seed, threads=threads)
        return found.tests, found.times_given / len(own)

    adaptive, exposure = give(pool)
    return PostHoc(adaptive, give(as_fixed_form(items, pool.rules))[0], exposure)


def _columns(items: Items, codes: Sequence[str]) -> list[int]:
    if missing := [code for code in codes if code not in items]:
        raise Refusal(f"The pool's item {missing[0]} has no column of responses.")
    return [items.positions[code] for code in codes]


def compare_with_form(
    pool: Pool,
    form: Items,
    *,
    weights: Weights | None = None,
    replications: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> FormComparison:
    weights = weights or Weights.from_rules(pool.rules)
    effort = Effort(checked_replications(pool.rules, replications), threads, progress)
    tests = {"Adaptive": pool, "Fixed form": as_fixed_form(form, pool.rules)}
    tallies = {name: Tally(test, weights.theta, own_seed(seed, 0, name)) for name, test in tests.items()}
    on_scores = {name: limit for name, limit in pool.rules.tolerances if name not in EXPOSURE_CRITERIA}
    on_exposure = {name: limit for name, limit in pool.rules.tolerances if name in EXPOSURE_CRITERIA}
    verdict, checks = settle(tallies, weights, on_scores, effort)
    checks += settle(tallies, weights, on_exposure, effort._replace(progress=None))[1]
    return FormComparison(verdict, checks, *(Condition.of(name, tally, weights) for name, tally in tallies.items()))
