"""True-score and observed-score equating of two forms whose items are on one scale."""

import math

import numpy as np

from analysis.irt.arrays import Floats
from analysis.irt.equating.methods import IRT_METHODS
from analysis.irt.equating.percentiles import equipercentile
from analysis.irt.equating.result import Equating
from analysis.irt.items import Items
from analysis.irt.population import Population
from analysis.irt.scoring.prior import POINTS_APART
from analysis.irt.scoring.true_scores import expected_score, maximum_score, rising_stretch, theta_at_score
from analysis.irt.summed_scores import score_distribution
from itembank.errors import Refusal


def equate(
    new: Items,
    base: Items,
    method: str = "true-score",
    *,
    population: Population | None = None,
    at: Floats | None = None,
) -> Equating:
    """Express each raw score on `new` as a raw score on `base`. Link the items to one scale first.

    - `true-score` pairs the scores expected at the same theta. Below the chance score it follows the line from
      (0, 0) to the two forms' chance scores, and a perfect score stays perfect (Kolen and Brennan, 2004).
    - `observed-score` matches percentile ranks in the score distributions that the model predicts for
      `population`. The default is `target_population()`: N(0, 1) on -4..4.

    `at` equates these scores, which need not be whole, in place of every raw score.
    """
    if method not in IRT_METHODS:
        raise Refusal(f"The IRT equating method must be one of {', '.join(IRT_METHODS)}, not {method!r}.")
    new_maximum, base_maximum = maximum_score(new), maximum_score(base)
    scores = np.arange(new_maximum + 1.0) if at is None else at
    if method == "true-score":
        return _true_score(new, base, scores, new_maximum, base_maximum)
    population = population or target_population(new, base)
    shares = [population.weights @ score_distribution(form, population.theta) for form in (new, base)]
    return Equating(method, equipercentile(shares[0], shares[1], scores))


def target_population(*forms: Items, mean: float = 0.0, sd: float = 1.0) -> Population:
    """A normal population on 41 points, or on more where long forms would give lumpy score distributions."""
    theta = Population.normal(mean, sd).theta
    information = max(form.information(theta).sum(axis=1).max() for form in forms)
    gaps = math.ceil(np.ptp(theta) * math.sqrt(information) / POINTS_APART)
    return Population.normal(mean, sd, points=min(max(gaps, 40), 1000) + 1)


def _true_score(new: Items, base: Items, scores: Floats, new_maximum: int, base_maximum: int) -> Equating:
    grid = rising_stretch(new, base)
    theta = theta_at_score(new, scores, grid)
    new_ends, base_ends = (expected_score(form, grid[[0, -1]]) for form in (new, base))
    beyond = np.interp(scores, [0, *new_ends, new_maximum], [0, *base_ends, base_maximum])
    equivalents = np.where(np.isnan(theta), beyond, expected_score(base, theta))
    equivalents[scores <= 0], equivalents[scores >= new_maximum] = 0, base_maximum
    return Equating("true-score", equivalents, theta)
