"""A study's grid of true abilities, and how much of the population each point stands for."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Flags, Floats
from analysis.irt.population import Population
from cat.engine.rules import Histogram, Rules
from itembank.errors import Refusal

CENTRAL_SHARE = 0.99


@dataclass(frozen=True)
class Weights:
    """`empirical` follows the population itself, and `normal` a normal curve with its `mean` and `sd`.

    `beyond_grid` is the share of the population that lies outside the grid.
    """

    theta: Floats
    empirical: Floats
    normal: Floats
    mean: float
    sd: float
    beyond_grid: float

    @classmethod
    def from_rules(cls, rules: Rules) -> Self:
        theta, population = _grid(rules), rules.population
        edges = _bin_edges(theta)
        if isinstance(population, Histogram):
            bins = Population.weighted(population.theta, population.weights)
            below = np.interp(edges, _bin_edges(bins.theta), np.r_[0, bins.weights.cumsum()])
            return cls._from_cumulative(theta, below, bins.mean, bins.sd)
        curve, normal = NormalDist(population.mean, population.sd), _normal(theta, population.mean, population.sd)
        return cls(theta, normal, normal, curve.mean, curve.stdev, 1 - curve.cdf(edges[-1]) + curve.cdf(edges[0]))

    @classmethod
    def from_estimates(cls, rules: Rules, estimates: ArrayLike) -> Self:
        """From candidates' ability estimates, each counted at the nearest point."""
        theta, ordered = _grid(rules), np.sort(np.asarray(estimates, dtype=float), axis=None)
        if not len(ordered) or not np.isfinite(ordered).all():
            raise Refusal("Weights need at least one estimate, and finite ones only.")
        below = np.searchsorted(ordered, _bin_edges(theta)) / len(ordered)
        return cls._from_cumulative(theta, below, float(ordered.mean()), float(ordered.std()))

    @classmethod
    def _from_cumulative(cls, theta: Floats, below: Floats, mean: float, sd: float) -> Self:
        weights = np.diff(np.r_[0, below[1:-1], 1]).clip(0)
        return cls(theta, weights, _normal(theta, mean, sd), mean, sd, float(1 - below[-1] + below[0]))

    def quantiles(self, count: int, low: float = -np.inf, high: float = np.inf) -> Floats:
        """`count` abilities that stand for the population between `low` and `high`."""
        # The small weight at every point serves a stretch in which the population has nobody.
        edges, below = _bin_edges(self.theta), np.r_[0, (self.empirical + 1e-9).cumsum()]
        first, last = np.interp([low, high], edges, below)
        return np.interp(first + (last - first) * (np.arange(count) + 0.5) / count, below, edges)

    @property
    def central(self) -> Flags:
        """The points that hold the central 99% of the population."""
        up_to, tail = self.empirical.cumsum(), (1 - CENTRAL_SHARE) / 2
        return (up_to > tail) & (up_to - self.empirical < 1 - tail)


def _grid(rules: Rules) -> Floats:
    # Rounded so that a point meant to be at the cut is not a hair below it.
    return np.linspace(rules.grid.low, rules.grid.high, rules.grid.points).round(12)


def _bin_edges(centres: Floats) -> Floats:
    middles = (centres[:-1] + centres[1:]) / 2
    return np.r_[2 * centres[0] - middles[0], middles, 2 * centres[-1] - middles[-1]]


def _normal(theta: Floats, mean: float, sd: float) -> Floats:
    squares = ((theta - mean) / max(sd, 1e-3)) ** 2
    return Population.weighted(theta, np.exp((squares.min() - squares) / 2)).weights
