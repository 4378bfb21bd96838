"""Simulates pools until their verdict is settled, adding tests only where there is doubt."""

import hashlib
from collections.abc import Iterable, Mapping
from itertools import count
from typing import NamedTuple

import numpy as np

from analysis.irt.arrays import Integers, Progress
from analysis.irt.compiled import map_threads
from cat.engine.contents import faults
from cat.engine.criteria import measures
from cat.engine.limits import (
    FIRST_REPLICATIONS,
    LAST_REPLICATIONS,
    MAX_REPLICATIONS,
    MAX_SHADOW_REPLICATIONS,
    SHADOW_REPLICATIONS,
)
from cat.engine.rules import Rules
from cat.engine.tally import Tally
from cat.engine.verdict import Check, Verdict, judge, overall_verdict
from cat.engine.weights import Weights
from itembank.errors import Refusal

_LOOKS = (LAST_REPLICATIONS // FIRST_REPLICATIONS).bit_length()


class Effort(NamedTuple):
    """`replications` fixes the tests at each ability. With None, they are doubled where there is doubt."""

    replications: int | None
    threads: int | None = None
    progress: Progress | None = None

    def part(self, number: int, parts: int, name: str) -> Effort:
        """The effort for one of several equal parts of the work, counted from 0."""
        whole = self.progress
        return self._replace(progress=whole and (lambda share, _: whole((number + share) / parts, name)))


def checked_replications(rules: Rules, replications: int | None) -> int | None:
    most = MAX_SHADOW_REPLICATIONS if rules.shadow else MAX_REPLICATIONS
    if replications is not None and not 2 <= replications <= most:
        raise Refusal(f"Replications must be between 2 and {most:,}, not {replications:,}.")
    return replications or (SHADOW_REPLICATIONS if rules.shadow else None)


def fill(tally: Tally, effort: Effort) -> Tally:
    """Simulate the first replications, with no topping up."""
    wanted = np.full(len(tally.theta), effort.replications or FIRST_REPLICATIONS)
    _top_up({tally: wanted}, 0, effort._replace(replications=int(wanted[0])))
    return tally


def settle(
    tallies: Mapping[str, Tally],
    weights: Weights,
    tolerances: Mapping[str, float],
    effort: Effort,
    *,
    also: Iterable[Tally] = (),
) -> tuple[Verdict, list[Check]]:
    """Judge the criteria that have a tolerance. `also` get the first replications, and are not judged."""
    first, last = effort.replications or FIRST_REPLICATIONS, effort.replications or LAST_REPLICATIONS
    wanted = {tally: np.maximum(tally.tests, first) for tally in (*tallies.values(), *also)}
    for look in count():
        _top_up(wanted, look, effort)
        measured = {name: measures(tally, weights) for name, tally in tallies.items()}
        judged = judge(measured, tolerances, replications=first, looks=1 if effort.replications else _LOOKS)
        checks = [check for check, _ in judged]
        verdict = overall_verdict(checks, all_sound=not any(map(faults, tallies.values())))
        for check, noisy in judged:
            _double_fewer(wanted, tallies[check.first], tallies[check.second], noisy, last)
        if verdict != "undecided" or all((totals == tally.tests).all() for tally, totals in wanted.items()):
            break
    return verdict, checks


def own_seed(seed: int, run: int, name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed} {run} {name}".encode()).digest()[:8])


def _double_fewer(wanted: dict[Tally, Integers], one: Tally, other: Tally, points: np.ndarray, limit: int) -> None:
    """At each point, ask for twice the tests of whichever pool has fewer, in both pools."""
    doubled = np.minimum(2 * np.minimum(one.tests, other.tests), limit) * points
    for tally in (one, other):
        wanted[tally] = np.maximum(wanted[tally], doubled)


def _top_up(wanted: Mapping[Tally, Integers], look: int, effort: Effort) -> None:
    tasks = [(tally, int(point)) for tally, totals in wanted.items() for point in np.flatnonzero(totals > tally.tests)]
    tests = sum(wanted[tally][point] - tally.tests[point] for tally, point in tasks)
    step = f"Simulating {tests:,} {'more tests where there is doubt' if look else 'tests'}"
    finished = count(1)

    def work(task: tuple[Tally, int]) -> None:
        tally, point = task
        tally.top_up(point, int(wanted[tally][point]))
        if effort.progress:
            # Unless the number is fixed, nobody knows how many looks there will be, so each takes half of what is left.
            done = next(finished) / len(tasks)
            effort.progress(done if effort.replications else 1 - (1 - done / 2) / 2**look, step)

    map_threads(work, tasks, effort.threads)
