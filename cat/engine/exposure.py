"""Finds Sympson-Hetter parameters by simulation: overall, or in bands of ability (Stocking and Lewis, 1998)."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from analysis.irt.arrays import Floats, Progress
from cat.engine.limits import MAX_SIMULEES, SHADOW_SIMULEES, SIMULEES
from cat.engine.pool import Pool
from cat.engine.rules import Rules
from cat.engine.simulation import simulate
from cat.engine.weights import Weights
from itembank.errors import Refusal

MAX_ROUNDS = 60
# The highest rate may pass the limit by this share of it, or by simulation error, and still count as held.
_MARGIN = 0.05
# Above 0, so that an item which is held back too far can recover.
_LEAST_CHANCE = 1e-3
# A band of estimates answers for an item's exposure to a band of true ability if it gave this share of it.
_ANSWERABLE = 0.1


@dataclass(frozen=True)
class Exposure:
    """Bands of true ability x items, with each band's mean length and root mean squared error."""

    rates: Floats
    length: Floats
    error: Floats
    by_estimate: Floats  # true band x estimate's band x item: where each of `rates` came from


@dataclass(frozen=True)
class ExposureFindings:
    """`admission` is bands x `Pool.items`. `after` comes from fresh simulees, and `before` has no control."""

    admission: Floats
    is_held: bool
    highest_by_round: list[float]
    simulees: int
    before: Exposure
    after: Exposure


def find_admission(
    pool: Pool,
    *,
    weights: Weights | None = None,
    simulees: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> ExposureFindings:
    """Simulate `simulees` in each band, scale each item's chance by the limit over its rate, and repeat.

    Pass the result's `admission` to `Pool.admitting`. `weights` default to the rules' population.
    """
    control = pool.rules.exposure
    if control is None:
        raise Refusal("These rules have no exposure control. Add, for example, exposure = { max_rate = 0.2 }.")
    simulees = simulees or (SHADOW_SIMULEES if pool.rules.shadow else SIMULEES)
    if not 0 < simulees <= MAX_SIMULEES:
        raise Refusal(f"Simulees must be between 1 and {MAX_SIMULEES:,}, not {simulees:,}.")
    limit, weights = control.max_rate, weights or Weights.from_rules(pool.rules)
    if pool.in_use.sum() < fewest_items(pool.rules):
        raise Refusal(
            f"No control can hold {pool.in_use.sum():,} items to {limit:g} in tests of {pool.rules.shortest}. "
            f"That takes at least {fewest_items(pool.rules):,} items."
        )
    abilities = [weights.quantiles(simulees, *ends) for ends in pairwise([-math.inf, *control.bands, math.inf])]
    error = math.sqrt(limit * (1 - limit) / simulees)
    admission, highest = np.ones((len(abilities), len(pool.items))), []
    before = found = _measure(pool.admitting(None), abilities, seed, 0, threads)
    for number in range(1, MAX_ROUNDS + 1):
        highest.append(float(found.rates.max()))
        is_settled = highest[-1] <= limit + max(3.5 * error, _MARGIN * limit / 2)
        if progress:
            progress(1 - 0.9**number, f"Round {number}: the highest exposure is {highest[-1]:.3f}")
        if number > 1 or not is_settled:
            admission = np.clip(admission / np.maximum(_pressure(found) / limit, 0.5), _LEAST_CHANCE, 1).round(6)
        found = _measure(pool.admitting(admission), abilities, seed, number, threads)
        if is_settled:
            break
    is_held = bool(found.rates.max() <= limit + max(4.5 * error, _MARGIN * limit))
    return ExposureFindings(admission, is_held, highest, simulees, before, found)


def fewest_items(rules: Rules) -> int:
    """No smaller pool can give the shortest test within the rules' limit on exposure."""
    return math.ceil(rules.shortest / (rules.exposure.max_rate if rules.exposure else 1))


def _pressure(found: Exposure) -> Floats:
    """Estimate's band x item: the highest rate that this chance answers for.

    The limit is set by true ability, but a test can act only on its estimate, which starts in one band for everyone.
    """
    rates = found.rates[:, None]
    return np.where(found.by_estimate >= _ANSWERABLE * rates, rates, 0).max(axis=0)


def _measure(pool: Pool, abilities: list[Floats], seed: int, round_number: int, threads: int | None) -> Exposure:
    bands, items, rules = len(abilities), len(pool.items), pool.rules
    by_estimate, lengths, errors = np.empty((bands, bands, items)), np.empty(bands), np.empty(bands)
    for band, theta in enumerate(abilities):
        first = (round_number * bands + band) << 32
        simulation = simulate(pool, theta, seed=seed, first_examinee=first, paths=bands > 1, threads=threads)
        tests, counts = simulation.tests, simulation.times_given
        if bands > 1:
            start = np.full((len(theta), 1), rules.prior.mean if rules.start is None else rules.start)
            is_given = tests.items >= 0
            chosen_in = pool.plan.bands.searchsorted(np.hstack([start, tests.estimates[:, :-1]])[is_given], "right")
            counts = np.bincount(chosen_in * items + tests.items[is_given], minlength=bands * items)
        by_estimate[band] = counts.reshape(bands, items) / len(theta)
        lengths[band], errors[band] = tests.length.mean(), math.sqrt(((tests.theta - theta) ** 2).mean())
    return Exposure(by_estimate.sum(axis=1), lengths, errors, by_estimate)
