"""Stress studies: tests are given and scored by the pool's parameters, while candidates answer by other ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analysis.irt.arrays import Progress
from analysis.irt.item import UNIT_SLOPE_MODELS, Item
from analysis.irt.items import Items
from cat.engine.conditions import Condition
from cat.engine.pool import Pool
from cat.engine.pool_statistics import marginal
from cat.engine.scenarios import USUAL_SCENARIOS, Drift, ParameterErrors, Scenario
from cat.engine.settling import Effort, checked_replications, fill, own_seed, settle
from cat.engine.tally import Tally
from cat.engine.verdict import Check, Verdict
from cat.engine.weights import Weights

SOUND = "As calibrated"
_MOST_GUESSING = 0.95


@dataclass(frozen=True)
class Stressed:
    """The verdict is on the pool in this scenario against the pool as calibrated."""

    condition: Condition
    verdict: Verdict
    checks: list[Check]


@dataclass(frozen=True)
class StressStudy:
    sound: Condition
    scenarios: list[Stressed]


def stress_pool(
    pool: Pool,
    scenarios: Sequence[Scenario] = USUAL_SCENARIOS,
    *,
    weights: Weights | None = None,
    replications: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> StressStudy:
    """Scenarios share their draws of items, so a larger share holds the items of a smaller one."""
    weights, parts = weights or Weights.from_rules(pool.rules), len(scenarios) + 1
    effort = Effort(checked_replications(pool.rules, replications), threads, progress)
    sound = fill(Tally(pool, weights.theta, own_seed(seed, 0, SOUND)), effort.part(0, parts, SOUND))
    by_exposure, found = np.argsort(-marginal(sound, weights.empirical).exposure, kind="stable"), []
    for number, scenario in enumerate(scenarios, 1):
        name, options = str(scenario), _options(pool, scenario, np.random.default_rng(seed), by_exposure)
        tallies = {SOUND: sound, name: Tally(pool, weights.theta, own_seed(seed, 0, "stressed"), **options)}
        verdict, checks = settle(tallies, weights, dict(pool.rules.tolerances), effort.part(number, parts, name))
        found.append(Stressed(Condition.of(name, tallies[name], weights), verdict, checks))
    return StressStudy(Condition.of(SOUND, sound, weights), found)


def _options(pool: Pool, scenario: Scenario, rng: np.random.Generator, by_exposure: np.ndarray) -> dict[str, Any]:
    if isinstance(scenario, ParameterErrors):
        return {"truth": Items(_disturbed(item, scenario, rng) for item in pool.items)}
    at_random = isinstance(scenario, Drift) or scenario.items == "random"
    order = rng.permutation(len(pool.items)) if at_random else by_exposure
    chosen = order[pool.in_use[order]][: max(round(scenario.share * pool.in_use.sum()), 1)]
    codes = {pool.items.codes[item] for item in chosen}
    if isinstance(scenario, Drift):
        return {"truth": Items(item.rescaled(1, -scenario.easier * (item.code in codes)) for item in pool.items)}
    return {"leaked": codes, "leak_share": scenario.known_by}


def _disturbed(item: Item, scenario: ParameterErrors, rng: np.random.Generator) -> Item:
    """The draws have the correlations of the estimates."""
    names = [name for name in item.values if name != "a" or item.model not in UNIT_SLOPE_MODELS]
    errors = np.array([item.errors.get(name, scenario.assumed * name.startswith("b")) for name in names])
    spreads, axes = np.linalg.eigh([[item.correlation(one, other) for other in names] for one in names])
    shifts = scenario.times * errors * (axes @ (np.sqrt(spreads.clip(0)) * rng.standard_normal(len(names))))
    values = dict(item.values) | {name: item.values[name] + shift for name, shift in zip(names, shifts, strict=True)}
    if "c" in values:
        values["c"] = min(max(values["c"], 0.0), _MOST_GUESSING)
    if item.model == "grm":
        # Thresholds that crossed would give a negative probability.
        steps = [f"b{number}" for number in range(1, len(item.locations) + 1)]
        values |= zip(steps, sorted((values[step] for step in steps), reverse=values["a"] < 0), strict=True)
    return replace(item, values=values)
