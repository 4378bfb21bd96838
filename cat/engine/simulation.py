"""Simulated examinees take tests through the same step as live ones."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Flags, Floats, Integers
from analysis.irt.compiled import map_threads
from analysis.irt.response import Curves, category_terms
from cat.engine.draws import ANSWER, checked_key, uniform
from cat.engine.pool import Pool
from cat.engine.state import NO_ITEM, Plan, State, entry_kernel, new_state
from cat.engine.step import NO_ANSWER, passes, reset, step
from itembank.errors import Refusal

BATCH = 2000


class Outcomes(NamedTuple):
    """One entry, or row, for each test. `items` and `scores` have no columns unless paths were asked for."""

    theta: Floats
    se: Floats
    length: Integers
    passed: Flags
    gave_way: Flags  # an area that was due had no item left
    ran_out: Flags  # the test had to go on, and the pool had no item left
    area_counts: Integers
    items: Integers  # positions in `Pool.items`, padded with -1
    scores: Integers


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
) -> Simulation:
    """Give one test at each true ability. Examinees are numbered from `first_examinee`, and the number and seed
    alone decide an examinee's draws. With `paths`, each test's items and scores are kept too."""
    abilities = np.array(true_theta, dtype=float).ravel()
    if not np.isfinite(abilities).all():
        raise Refusal("Every true theta must be a finite number.")
    plan, curves, key = pool.plan, pool.items.curves, checked_key(seed, "seed")
    tests = _blank_outcomes(plan, len(abilities), plan.max_items if paths else 0)

    def run_batch(start: int) -> Integers:
        rows, times_given = slice(start, start + BATCH), np.zeros(len(plan.b), np.int32)
        share = Outcomes._make(column[rows] for column in tests)
        first = checked_key(first_examinee + start, "examinee")
        chances, scratch = np.full((len(plan.b), 2), np.nan), np.empty((3, 64))
        _run(plan, new_state(plan), curves, abilities[rows], key, first, share, times_given, chances, scratch)
        return times_given

    counts = map_threads(run_batch, range(0, len(abilities), BATCH), threads)
    return Simulation(tests, sum(counts, np.zeros(len(plan.b), np.int64)))


def _blank_outcomes(plan: Plan, count: int, path_length: int) -> Outcomes:
    return Outcomes(
        theta=np.empty(count),
        se=np.empty(count),
        length=np.empty(count, np.int32),
        passed=np.empty(count, np.bool_),
        gave_way=np.empty(count, np.bool_),
        ran_out=np.empty(count, np.bool_),
        area_counts=np.empty((count, len(plan.shares)), np.int32),
        items=np.full((count, path_length), -1, np.int32),
        scores=np.full((count, path_length), -1, np.int8),
    )


@entry_kernel
def _run(
    plan: Plan,
    state: State,
    curves: Curves,
    abilities: Floats,
    seed: np.uint64,
    first_examinee: np.uint64,
    tests: Outcomes,
    times_given: Integers,
    chances: Floats,
    scratch: Floats,
) -> None:
    """`chances` remembers, for each item, the last ability that met it and the chance of a right answer there."""
    now = state.now
    for test in range(len(abilities)):
        ability, score = abilities[test], NO_ANSWER
        reset(plan, state, seed, first_examinee + np.uint64(test))
        while True:
            item = step(plan, state, score)
            if item == NO_ITEM:
                break
            if chances[item, 0] != ability:
                category_terms(curves, item, ability, scratch[0], scratch[1], scratch[2])
                chances[item, 0], chances[item, 1] = ability, scratch[0, 1]
            score = int(uniform(now.key, ANSWER, now.length) < chances[item, 1])
            times_given[item] += 1
        tests.theta[test], tests.se[test], tests.length[test] = now.theta, now.se, now.length
        tests.passed[test], tests.gave_way[test], tests.ran_out[test] = passes(plan, state), now.gave_way, now.ran_out
        for area in range(len(plan.shares)):
            tests.area_counts[test, area] = state.area_counts[area]
        for position in range(min(now.length, tests.items.shape[1])):
            tests.items[test, position], tests.scores[test, position] = state.items[position], state.scores[position]
