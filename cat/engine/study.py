"""The comparability study: simulate each pool, and go on simulating where the verdict is in doubt."""

from collections.abc import Mapping
from dataclasses import dataclass

from analysis.irt.arrays import Progress
from cat.engine.contents import Share, Stock, faults, shares_achieved, take_stock
from cat.engine.limits import (
    MAX_POOLS,
)
from cat.engine.pool import Pool
from cat.engine.pool_statistics import Conditional, Marginal, conditional, marginal
from cat.engine.rules import Rules
from cat.engine.settling import Effort, checked_replications, own_seed, settle
from cat.engine.tally import Tally
from cat.engine.verdict import Check, Verdict
from cat.engine.weights import Weights
from itembank.errors import Refusal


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
    replications, weights = checked_replications(rules, replications), weights or Weights.from_rules(rules)
    tallies, reruns = (
        {name: Tally(pool, weights.theta, own_seed(seed, run, name)) for name, pool in pools.items()} for run in (0, 1)
    )
    effort = Effort(replications, threads, progress)
    verdict, checks = settle(tallies, weights, dict(rules.tolerances), effort, also=reruns.values())
    findings = [_findings(name, tallies[name], reruns[name], weights) for name in pools]
    tests = sum(int(tally.tests.sum()) for tally in (*tallies.values(), *reruns.values()))
    return Study(verdict, tests, checks, findings, rules, weights)


def _shared_rules(pools: Mapping[str, Pool]) -> Rules:
    if not 0 < len(pools) <= MAX_POOLS:
        raise Refusal(f"A study takes between 1 and {MAX_POOLS} pools, not {len(pools)}.")
    rules, *others = (pool.rules for pool in pools.values())
    if any(other != rules for other in others):
        raise Refusal("Pools can be compared only under the same rules.")
    return rules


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
