"""Abilities from raw scores alone."""

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Floats
from analysis.irt.items import Items
from analysis.irt.population import Population
from analysis.irt.scoring.abilities import Abilities, peak_information
from analysis.irt.scoring.methods import TABLE_METHODS
from analysis.irt.scoring.prior import fine_prior
from analysis.irt.scoring.true_scores import (
    expected_score,
    maximum_score,
    rising_stretch,
    score_moments,
    theta_at_score,
)
from analysis.irt.summed_scores import score_distribution
from itembank.errors import Refusal

# How far inside the curve's range an extreme score is placed, in raw score points.
EXTREME_MARGIN = 0.3


def summed_score_table(items: Items, method: str = "true-score", *, population: Population | None = None) -> Abilities:
    """A theta and its error for each raw score from 0 to the maximum.

    - `true-score`: the theta at which the score is expected, which is ML under Rasch and partial credit models.
      It does not depend on a population. See `abilities_at_scores` for the ends.
    - `eap`: the mean and SD of the posterior given the raw score (Thissen and Orlando, 2001), with
      `population` as the prior. A score that the items cannot add up to gets NaN.
    """
    if method not in TABLE_METHODS:
        raise Refusal(f"A score table's method must be one of {', '.join(TABLE_METHODS)}, not {method!r}.")
    scores = np.arange(maximum_score(items) + 1)
    if method == "true-score":
        return abilities_at_scores(items, scores)
    theta, log_prior = fine_prior(population, peak_information(items).sum(), width=10.0)
    joint = score_distribution(items, theta).T * np.exp(log_prior)
    with np.errstate(invalid="ignore"):
        posterior = joint / joint.sum(axis=1, keepdims=True)
    mean = posterior @ theta
    return Abilities(mean, np.sqrt((posterior * (theta - mean[:, None]) ** 2).sum(axis=1)))


def abilities_at_scores(items: Items, scores: ArrayLike) -> Abilities:
    """Invert the test characteristic curve at raw scores, which need not be whole.

    A score is first held 0.3 points inside the curve's range, so perfect, zero and chance scores get a finite
    theta. The error is the raw score's SD at that theta over the curve's slope.
    """
    grid = rising_stretch(items)
    lowest, highest = expected_score(items, grid[[0, -1]])
    margin = min(EXTREME_MARGIN, (highest - lowest) / 3)
    theta = theta_at_score(items, np.clip(scores, lowest + margin, highest - margin), grid)
    _, variance, slope = score_moments(items, theta)
    return Abilities(theta, np.sqrt(variance) / slope)


def fit_population(items: Items, counts: Floats) -> tuple[float, float]:
    """The mean and SD of the normal population that best explains these counts of raw scores, by EM."""
    seen, table = counts > 0, summed_score_table(items)
    shares = counts[seen] / counts.sum()
    theta = np.linspace(table.theta[seen].min() - 3, table.theta[seen].max() + 3, 401)
    likelihood = score_distribution(items, theta).T[seen] + np.finfo(float).tiny
    mean, sd = float(shares @ table.theta[seen]), float(np.ptp(theta)) / 4
    for _ in range(500):
        joint = likelihood * np.exp(-(((theta - mean) / sd) ** 2) / 2)
        fitted = Population.weighted(theta, (shares / joint.sum(axis=1)) @ joint)
        change = abs(fitted.mean - mean) + abs(fitted.sd - sd)
        mean, sd = fitted.mean, max(fitted.sd, theta[1] - theta[0])
        if change < 1e-6:
            break
    return mean, sd
