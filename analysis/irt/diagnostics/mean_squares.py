"""Fit of items and of candidates, from each response's residual at the candidate's estimate."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Floats, Integers
from analysis.irt.compiled import kernel, map_threads
from analysis.irt.diagnostics.criterion import one_each
from analysis.irt.diagnostics.tallies import ratio, root
from analysis.irt.items import Items
from analysis.irt.response import Curves, category_terms
from analysis.irt.scores import Scores
from analysis.irt.scoring.abilities import checked_scores

CANDIDATES_PER_TASK = 4096
_SUMS = 6


@dataclass(frozen=True)
class MeanSquares:
    """Outfit is the mean squared standardised residual, and infit weights it by variance. z is Wilson-Hilferty's."""

    infit: Floats
    outfit: Floats
    z_infit: Floats
    z_outfit: Floats


@dataclass(frozen=True)
class ResponseFit:
    """`lz` is each candidate's standardised log-likelihood, with Snijders' (2001) correction for estimating theta.

    It is about standard normal, and low for an improbable pattern. `residuals` has one entry per response.
    """

    items: MeanSquares
    candidates: MeanSquares
    lz: Floats
    residuals: Floats


def response_fit(scores: Scores | ArrayLike, items: Items, theta: ArrayLike) -> ResponseFit:
    """Infit, outfit and person fit at `theta`, usually WLE. A candidate with no finite estimate is left out."""
    scores = checked_scores(scores, items)
    theta = one_each(theta, scores.candidate_count, "theta", "candidate").astype(float)
    by_candidate, lz = np.zeros((len(theta), _SUMS)), np.full(len(theta), np.nan)
    residuals = np.full(len(scores.values), np.nan)
    shared = (scores.items, scores.values, items.curves, items.category_scores, residuals)

    def add_up(first: int) -> Floats:
        rows, by_item = slice(first, first + CANDIDATES_PER_TASK), np.zeros((len(items), _SUMS))
        _add_residuals(scores.starts[first:], *shared, theta[rows], by_item, by_candidate[rows], lz[rows])
        return by_item

    by_item = sum(map_threads(add_up, range(0, len(theta), CANDIDATES_PER_TASK)), np.zeros((len(items), _SUMS)))
    return ResponseFit(_mean_squares(by_item), _mean_squares(by_candidate), lz, residuals)


def _mean_squares(sums: Floats) -> MeanSquares:
    count, squares, variance, standardised, infit_spread, outfit_spread = sums.T
    infit, outfit = ratio(squares, variance), ratio(standardised, count)
    z_infit = _normalised(infit, ratio(root(infit_spread), variance))
    return MeanSquares(infit, outfit, z_infit, _normalised(outfit, ratio(root(outfit_spread), count)))


def _normalised(mean_square: Floats, sd: Floats) -> Floats:
    return ratio(3 * (np.cbrt(mean_square) - 1), sd) + sd / 3


@kernel()
def _add_residuals(
    starts: Integers,
    items: Integers,
    values: Integers,
    curves: Curves,
    points: Floats,
    residuals: Floats,
    theta: Floats,
    by_item: Floats,
    by_candidate: Floats,
    lz: Floats,
) -> None:
    p, first, second = np.empty(points.shape[1]), np.empty(points.shape[1]), np.empty(points.shape[1])
    for row in range(len(theta)):
        if not math.isfinite(theta[row]):
            continue
        surprise = gradient = log_variance = covariance = information = 0.0
        for response in range(starts[row], starts[row + 1]):
            item, value = np.int64(items[response]), values[response]
            category_terms(curves, item, theta[row], p, first, second)
            mean = mean_log = variance = fourth = 0.0
            for k in range(curves.categories[item]):
                log_p = math.log(max(p[k], 1e-300))
                mean += p[k] * points[item, k]
                mean_log += p[k] * log_p
                log_variance += p[k] * log_p * log_p
                covariance += p[k] * log_p * first[k]
                information += p[k] * first[k] * first[k]
                surprise += log_p * (k == value)
            surprise -= mean_log
            log_variance -= mean_log * mean_log
            gradient += first[value]
            for k in range(curves.categories[item]):
                square = (points[item, k] - mean) ** 2
                variance += p[k] * square
                fourth += p[k] * square * square
            residuals[response] = points[item, value] - mean
            square, variance = residuals[response] ** 2, max(variance, 1e-100)
            excess = fourth - variance * variance
            terms = (1.0, square, variance, square / variance, excess, excess / (variance * variance))
            for term in range(_SUMS):
                by_item[item, term] += terms[term]
                by_candidate[row, term] += terms[term]
        slope = covariance / information
        if log_variance - slope * covariance > 1e-9:
            lz[row] = (surprise - slope * gradient) / math.sqrt(log_variance - slope * covariance)
