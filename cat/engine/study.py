"""The comparability study: simulate each pool, and go on simulating where the verdict is in doubt."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count

import numpy as np

from analysis.irt.arrays import Integers, Progress
from analysis.irt.compiled import map_threads
from cat.engine.contents import Share, Stock, faults, shares_achieved, take_stock
from cat.engine.criteria import measures
from cat.engine.limits import (
    FIRST_REPLICATIONS,
    LAST_REPLICATIONS,
    MAX_POOLS,
    MAX_REPLICATIONS,
    MAX_SHADOW_REPLICATIONS,
    SHADOW_REPLICATIONS,
)
from cat.engine.pool import Pool
from cat.engine.pool_statistics import Conditional, Marginal, conditional, marginal
from cat.engine.rules import Rules
from cat.engine.tally import Tally
from cat.engine.verdict import Check, Verdict, judge, overall_verdict
from cat.engine.weights import Weights
from itembank.errors import Refusal

_LOOKS = (LAST_REPLICATIONS // FIRST_REPLICATIONS).bit_length()


@dataclass(frozen=True)
class PoolFindings:
    """`marginal` and `rerun_marginal` use the empirical weights. The rerun has another seed, and is not judged."""

    name: str
    faults: list[str]
    stock: Stock
    areas: list[Stock]
    shares: list[Share]
    conditional: Conditional
    marginal: Marginal
    normal_marginal: Marginal
    rerun: Conditional
    rerun_marginal: Marginal


@dataclass(frozen=True)
class Study:
    """`tests` counts every simulated test, the reruns included."""

    verdict: Verdict
    tests: int
    checks: list[Check]
    pools: list[PoolFindings]
    rules: Rules
    weights: Weights


def compare_pools(
    pools: Mapping[str, Pool],
    *,
    weights: Weights | None = None,
    replications: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Study:
    """Decide whether named pools, all under the same rules, are comparable.

    Each pool starts with 1,000 tests at each grid point, doubled up to 64,000 wherever a criterion is in doubt.
    `replications` fixes the number instead. `weights` default to the rules' population. Every pool draws its own
    random numbers, from the seed and its name.
    """
    rules = _shared_rules(pools)
    most = MAX_SHADOW_REPLICATIONS if rules.shadow else MAX_REPLICATIONS
    if replications is not None and not 2 <= replications <= most:
        raise Refusal(f"Replications must be between 2 and {most:,}, not {replications:,}.")
    replications = replications or (SHADOW_REPLICATIONS if rules.shadow else None)
    weights = weights or Weights.from_rules(rules)
    first, last = replications or FIRST_REPLICATIONS, replications or LAST_REPLICATIONS
    tallies, reruns = (
        {name: Tally(pool, weights.theta, _own_seed(seed, run, name)) for name, pool in pools.items()} for run in (0, 1)
    )
    wanted = {tally: np.full(len(weights.theta), first) for tally in (*tallies.values(), *reruns.values())}
    for look in count():
        _top_up(wanted, look, threads, progress)
        measured = {name: measures(tally, weights) for name, tally in tallies.items()}
        judged = judge(measured, rules.tolerances, replications=first, looks=1 if replications else _LOOKS)
        checks = [check for check, _ in judged]
        verdict = overall_verdict(checks, all_sound=not any(map(faults, tallies.values())))
        for check, noisy in judged:
            _double_fewer(wanted, tallies[check.first], tallies[check.second], noisy, last)
        if verdict != "undecided" or all((totals == tally.tests).all() for tally, totals in wanted.items()):
            break
    findings = [_findings(name, tallies[name], reruns[name], weights) for name in pools]
    return Study(verdict, int(sum(tally.tests.sum() for tally in wanted)), checks, findings, rules, weights)


def _shared_rules(pools: Mapping[str, Pool]) -> Rules:
    if not 0 < len(pools) <= MAX_POOLS:
        raise Refusal(f"A study takes between 1 and {MAX_POOLS} pools, not {len(pools)}.")
    rules, *others = (pool.rules for pool in pools.values())
    if any(other != rules for other in others):
        raise Refusal("Pools can be compared only under the same rules.")
    return rules


def _own_seed(seed: int, run: int, name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed} {run} {name}".encode()).digest()[:8])


def _double_fewer(wanted: dict[Tally, Integers], one: Tally, other: Tally, points: np.ndarray, limit: int) -> None:
    """At each point, ask for twice the tests of whichever pool has fewer, in both pools."""
    doubled = np.minimum(2 * np.minimum(one.tests, other.tests), limit) * points
    for tally in (one, other):
        wanted[tally] = np.maximum(wanted[tally], doubled)


def _top_up(wanted: Mapping[Tally, Integers], look: int, threads: int | None, progress: Progress | None) -> None:
    tasks = [(tally, int(point)) for tally, totals in wanted.items() for point in np.flatnonzero(totals > tally.tests)]
    tests = sum(wanted[tally][point] - tally.tests[point] for tally, point in tasks)
    step = f"Simulating {tests:,} {'more tests where there is doubt' if look else 'tests'}"
    finished = count(1)

    def work(task: tuple[Tally, int]) -> None:
        tally, point = task
        tally.top_up(point, int(wanted[tally][point]))
        if progress:
            # Nobody knows how many looks there will be, so each takes half of what is left.
            progress(1 - (1 - next(finished) / len(tasks) / 2) / 2**look, step)

    map_threads(work, tasks, threads)


def _findings(name: str, tally: Tally, rerun: Tally, weights: Weights) -> PoolFindings:
    stock, areas = take_stock(tally.pool, weights.theta)
    return PoolFindings(
        name=name,
        faults=faults(tally),
        stock=stock,
        areas=areas,
        shares=shares_achieved(tally),
        conditional=conditional(tally),
        marginal=marginal(tally, weights.empirical),
        normal_marginal=marginal(tally, weights.normal),
        rerun=conditional(rerun),
        rerun_marginal=marginal(rerun, weights.empirical),
    )
