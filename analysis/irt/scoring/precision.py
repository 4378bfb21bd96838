"""How precise scores are, and how far the decisions made from them can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from analysis.irt.arrays import Floats, Integers
from analysis.irt.items import Items
from analysis.irt.population import Population
from analysis.irt.scoring.abilities import Abilities, peak_information
from analysis.irt.scoring.prior import fine_prior
from analysis.irt.scoring.scale import performance_levels
from analysis.irt.summed_scores import score_distribution


@dataclass(frozen=True)
class Classification:
    """`table` holds the share of candidates at each true level (rows) who are placed at each level (columns)."""

    table: Floats
    consistency: float

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.table))

    @property
    def kappa(self) -> float:
        """Consistency beyond chance, or NaN where everyone is placed at one level."""
        chance = float((self.table.sum(axis=0) ** 2).sum())
        return (self.consistency - chance) / (1 - chance) if chance < 1 - 1e-12 else np.nan

    @property
    def placed_too_high(self) -> float:
        """With one cut, the false passes."""
        return float(np.triu(self.table, 1).sum())

    @property
    def placed_too_low(self) -> float:
        return float(np.tril(self.table, -1).sum())


def conditional_errors(items: Items, theta: Floats) -> Floats:
    """1 / sqrt(test information) at each theta."""
    with np.errstate(divide="ignore"):
        return 1 / np.sqrt(items.information(theta).sum(axis=1))


def marginal_reliability(items: Items, population: Population | None = None) -> float:
    """The population's mean of I / (I + 1 / variance), where I is the test information."""
    population = population or Population.normal(points=61, width=6)
    signal = items.information(population.theta).sum(axis=1) * population.sd**2
    return float(population.weights @ (signal / (signal + 1)))


def empirical_reliability(abilities: Abilities, *, shrunken: bool) -> float:
    """Reliability from estimates and their errors, or NaN where the estimates do not vary.

    With V the estimates' variance and E their mean squared error, it is V / (V + E) for `shrunken` estimates
    (EAP, MAP) and (V - E) / V for others.
    """
    finite = np.isfinite(abilities.theta + abilities.se)
    if finite.sum() < 2 or not np.ptp(abilities.theta[finite]):
        return np.nan
    variance, error = abilities.theta[finite].var(ddof=1), np.mean(abilities.se[finite] ** 2)
    return float(variance / (variance + error) if shrunken else max(1 - error / variance, 0.0))


def classify_raw_scores(
    items: Items, raw_cuts: Sequence[float], cuts: Sequence[float], population: Population | None = None
) -> Classification:
    """Accuracy and consistency of levels given by raw score, from the exact score distributions (Lee, 2010).

    `cuts` define the true levels on the ability scale, and `raw_cuts` are the lowest raw scores of those levels.
    """
    # The true level jumps at a cut, which needs closer points than a smooth curve does.
    theta, log_prior = fine_prior(population, max(peak_information(items).sum(), 1000.0), width=5.0)
    weights = np.exp(log_prior)
    distribution = score_distribution(items, theta)
    placed = _indicators(performance_levels(np.arange(distribution.shape[1]), raw_cuts), len(cuts))
    truth = _indicators(performance_levels(theta, cuts), len(cuts))
    return _classification(truth, distribution @ placed, weights / weights.sum())


def classify_estimates(abilities: Abilities, cuts: Sequence[float]) -> Classification:
    """Accuracy and consistency of levels given by theta, taking errors to be normal (Rudner, 2005)."""
    finite = np.isfinite(abilities.theta + abilities.se)
    theta, se = abilities.theta[finite], np.maximum(abilities.se[finite], 1e-9)
    edges = np.concatenate([[-np.inf], np.sort(cuts), [np.inf]])
    chances = np.diff(ndtr((edges - theta[:, None]) / se[:, None]), axis=1)
    weights = np.full(len(theta), 1 / max(len(theta), 1))
    return _classification(_indicators(performance_levels(theta, cuts), len(cuts)), chances, weights)


def _indicators(levels: Integers, cut_count: int) -> Floats:
    return np.eye(cut_count + 1)[levels]


def _classification(truth: Floats, chances: Floats, weights: Floats) -> Classification:
    return Classification((truth.T * weights) @ chances, float(weights @ (chances**2).sum(axis=1)))
