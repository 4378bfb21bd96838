"""What simulation says about one pool: the statistics of section 2.3 of CASMA Report 39 (Wang et al., 2014)."""

from dataclasses import dataclass

import numpy as np

from analysis.irt.arrays import Floats, Integers
from cat.engine.plan import ENDINGS
from cat.engine.scores import SCORE_EDGES, agreement
from cat.engine.state import CONSTRAINTS
from cat.engine.tally import Tally


@dataclass(frozen=True)
class Conditional:
    """One value for each true ability of the grid. Variances divide by the number of replications."""

    theta: Floats
    replications: Integers
    mean_estimate: Floats
    bias: Floats
    empirical_se: Floats
    analytical_se: Floats
    empirical_mse: Floats
    analytical_mse: Floats
    length: Floats
    pass_rate: Floats
    accuracy: Floats
    consistency: Floats
    top_exposure: Floats
    items_used: Integers


@dataclass(frozen=True)
class Marginal:
    """For a population. Rates are proportions of all candidates.

    `overlap` is the mean number of items that two candidates share, over the mean length. The interval statistics
    are NaN for an interval into which no estimate fell.
    """

    pass_rate: float
    false_passes: float
    false_fails: float
    reliability: float
    decision_accuracy: float
    decision_consistency: float
    mean_score: float
    score_variance: float
    length: float
    highest_exposure: float
    overlap: float
    exposure: Floats  # for each of `Pool.items`
    share_at_or_below: Floats  # for each of `SCORE_EDGES`
    interval_share: Floats
    interval_length: Floats
    interval_se: Floats
    level_share: Floats  # by the number of cuts reached
    level_accuracy: float
    ending_share: dict[str, float]
    gave_way_share: dict[str, float]


def conditional(tally: Tally) -> Conditional:
    bias, variance, _, _ = tally.moments()
    analytical_se, passing = tally.per_test(tally.interval_errors).sum(axis=1), tally.per_test(tally.passes)
    return Conditional(
        theta=tally.theta,
        replications=tally.tests.copy(),
        mean_estimate=tally.theta + bias,
        bias=bias,
        empirical_se=np.sqrt(variance),
        analytical_se=analytical_se,
        empirical_mse=bias**2 + variance,
        analytical_mse=bias**2 + analytical_se**2,
        length=tally.per_test(tally.interval_lengths).sum(axis=1),
        pass_rate=passing,
        accuracy=np.where(tally.theta >= tally.pool.rules.cut, passing, 1 - passing),
        consistency=agreement(passing, passing),
        top_exposure=tally.per_test(tally.times_given).max(axis=1, initial=0),
        items_used=np.count_nonzero(tally.times_given, axis=1),
    )


def marginal(tally: Tally, weights: Floats) -> Marginal:
    def mean(totals: Floats) -> Floats:
        # Not a matrix product, whose rounding would depend on the number of threads.
        return np.einsum("p,pk->k", weights / tally.tests, totals)

    at = conditional(tally)
    deserves_pass = tally.theta >= tally.pool.rules.cut
    mean_score, error_variance = weights @ at.mean_estimate, weights @ at.empirical_se**2
    score_variance = weights @ (at.mean_estimate - mean_score) ** 2 + error_variance
    exposure, length, interval_share = mean(tally.times_given), weights @ at.length, mean(tally.interval_tests)
    true_levels = np.searchsorted(tally.pool.rules.cuts, tally.theta, side="right")
    occupied = np.where(interval_share > 0, interval_share, np.nan)
    return Marginal(
        pass_rate=float(weights @ at.pass_rate),
        false_passes=float(weights @ (at.pass_rate * ~deserves_pass)),
        false_fails=float(weights @ ((1 - at.pass_rate) * deserves_pass)),
        reliability=float(1 - error_variance / score_variance) if score_variance > 1e-12 else 0.0,
        decision_accuracy=float(weights @ at.accuracy),
        decision_consistency=float(weights @ at.consistency),
        mean_score=float(mean_score),
        score_variance=float(score_variance),
        length=float(length),
        highest_exposure=float(exposure.max(initial=0)),
        overlap=float((exposure**2).sum() / max(float(length), 1)),
        exposure=exposure,
        share_at_or_below=mean(tally.score_counts).cumsum()[: len(SCORE_EDGES)],
        interval_share=interval_share,
        interval_length=mean(tally.interval_lengths) / occupied,
        interval_se=mean(tally.interval_errors) / occupied,
        level_share=mean(tally.levels),
        level_accuracy=float(mean(np.take_along_axis(tally.levels, true_levels[:, None], axis=1))[0]),
        ending_share={name: share for name, share in zip(ENDINGS, mean(tally.endings), strict=True) if name and share},
        gave_way_share={name: share for name, share in zip(CONSTRAINTS, mean(tally.gave_way), strict=True) if share},
    )
