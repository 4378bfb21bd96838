"""The quantities on which pools are compared, each with its Monte Carlo variance."""

from dataclasses import dataclass

import numpy as np

from analysis.irt.arrays import Floats
from cat.engine.pool_statistics import Marginal, conditional, marginal
from cat.engine.scores import SCORE_EDGES
from cat.engine.tally import Tally
from cat.engine.weights import Weights


@dataclass(frozen=True)
class Measure:
    """A criterion's values for one pool: one overall, or one for each of the abilities or scores `places`.

    `variance` is grid points x values: what each point's sampling error adds to the variance of each value.
    """

    values: Floats
    variance: Floats
    places: Floats


def measures(tally: Tally, weights: Weights) -> dict[str, Measure]:
    """By the names of `Tolerances`. Variances of functions of means come from the delta method."""
    w, n, central = weights.empirical, tally.tests, weights.central
    at, overall = conditional(tally), marginal(tally, w)

    def at_each_point(values: Floats, unit_variance: Floats) -> Measure:
        return Measure(values[central], np.diag(unit_variance / n)[:, central], tally.theta[central])

    def weighted(value: float, unit_variance: Floats) -> Measure:
        return Measure(np.array([value]), (w**2 * unit_variance / n)[:, None], np.array([np.nan]))

    _, variance, _, fourth = tally.moments()
    # Few replications understate the fourth moment, so it is taken to be at least a normal distribution's.
    variance_of_squares = np.maximum(fourth - variance**2, 2 * variance**2)
    decision, exposure = _binomial(tally.passes, n), _binomial(tally.times_given, n)
    most_exposed = exposure[:, overall.exposure.argmax()] if exposure.size else np.zeros(len(n))
    # Whatever the items' correlations, a sum's standard deviation is at most the sum of theirs.
    overlap_sd = (np.sqrt(exposure) * np.abs(2 * overall.exposure - overall.overlap)).sum(axis=1)
    below = _binomial(tally.score_counts.cumsum(axis=1)[:, :-1], n)
    return {
        "mean_estimate": at_each_point(at.mean_estimate, variance),
        "empirical_se": at_each_point(at.empirical_se, variance_of_squares / np.maximum(4 * variance, 1e-12)),
        "conditional_pass_rate": at_each_point(at.pass_rate, decision),
        "pass_rate": weighted(overall.pass_rate, decision),
        "reliability": weighted(overall.reliability, _reliability_variance(tally, overall, variance_of_squares)),
        "decision_accuracy": weighted(overall.decision_accuracy, decision),
        "decision_consistency": weighted(overall.decision_consistency, (4 * at.pass_rate - 2) ** 2 * decision),
        "score_distribution": Measure(overall.share_at_or_below, below * (w**2 / n)[:, None], SCORE_EDGES),
        "highest_exposure": weighted(overall.highest_exposure, most_exposed),
        "overlap": weighted(overall.overlap, (overlap_sd / max(overall.length, 1)) ** 2),
    }


def _binomial(counts: Floats, tests: np.ndarray) -> Floats:
    """p(1 - p), with a success and a failure added so that no sample is ever taken as certain (Agresti and Caffo)."""
    p = ((counts.T + 1) / (tests + 2)).T
    return p * (1 - p)


def _reliability_variance(tally: Tally, overall: Marginal, variance_of_squares: Floats) -> Floats:
    """An estimate d above its point's mean moves reliability in proportion to square * d^2 + linear * d."""
    bias, variance, third, _ = tally.moments()
    total = max(overall.score_variance, 1e-12)
    square = -overall.reliability / total
    linear = 2 * (1 - overall.reliability) * (tally.theta + bias - overall.mean_score) / total
    return np.maximum(square**2 * variance_of_squares + 2 * square * linear * third + linear**2 * variance, 0)
