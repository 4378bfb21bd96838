"""Classical statistics of items and of the total score."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from analysis.irt.arrays import Flags, Floats, Integers
from analysis.irt.diagnostics import tallies
from analysis.irt.diagnostics.criterion import Booklet, Criterion
from analysis.irt.diagnostics.tallies import ratio, root
from analysis.irt.scores import Scores


@dataclass(frozen=True)
class Reliability:
    """The total score of one booklet. `sd` has the divisor n - 1, and `sem` is sd * sqrt(1 - alpha)."""

    candidates: int
    items: int
    mean: float
    sd: float
    alpha: float
    sem: float


@dataclass(frozen=True)
class ClassicalStatistics:
    """Arrays have one entry per item, with NaN where a statistic is undefined.

    `p` is the mean score over the maximum. Corrected correlations leave the item out of the total. For items with
    several score points, the biserial is the polyserial. `alpha`, `sem` and `alpha_if_deleted` average over
    `booklets`, weighted by their candidates.
    """

    responses: Integers
    mean: Floats
    p: Floats
    point_biserial: Floats
    corrected_point_biserial: Floats
    biserial: Floats
    corrected_biserial: Floats
    alpha_if_deleted: Floats
    alpha: float
    sem: float
    booklets: list[Reliability]


def classical_statistics(
    scores: Scores | ArrayLike,
    *,
    scored: ArrayLike | None = None,
    maxima: ArrayLike | None = None,
    theta: ArrayLike | None = None,
) -> ClassicalStatistics:
    """p, item-total correlations, alpha and the standard error of measurement.

    `scores` is candidates x items, with -1 or NaN for an item not presented. Only the items marked in `scored` count
    toward totals and alpha. `maxima` defaults to each item's highest observed score. For an adaptive test give each
    candidate's `theta`: it replaces the total, and there is no alpha.
    """
    return describe(Criterion.of(scores, scored=scored, maxima=maxima, theta=theta))


def describe(criterion: Criterion) -> ClassicalStatistics:
    scores, counts = criterion.scores, criterion.counts
    points = np.arange(counts.shape[1])
    plain = correlation(tallies.category_moments(scores, tallies.per_response(scores, criterion.ability)), points)
    corrected = correlation(tallies.category_moments(scores, criterion.rest), points)
    to_biserial = _biserial_factor(counts, criterion.means)

    booklets, if_deleted, weight = [], np.zeros(scores.item_count), np.zeros(scores.item_count)
    for booklet in criterion.booklets:
        reliability, without_each = _reliability(booklet)
        booklets.append(reliability)
        if_deleted[booklet.items] += reliability.candidates * without_each
        weight[booklet.items] += reliability.candidates
    usable = [booklet for booklet in booklets if not np.isnan(booklet.alpha)]
    sizes = np.array([booklet.candidates for booklet in usable])
    return ClassicalStatistics(
        responses=counts.sum(axis=1).astype(np.int64),
        mean=criterion.means,
        p=criterion.means / criterion.maxima,
        point_biserial=plain,
        corrected_point_biserial=corrected,
        biserial=plain * to_biserial,
        corrected_biserial=corrected * to_biserial,
        alpha_if_deleted=ratio(if_deleted, weight),
        alpha=float(ratio(sizes @ [booklet.alpha for booklet in usable], sizes.sum())),
        sem=float(ratio(sizes @ [booklet.sem for booklet in usable], sizes.sum())),
        booklets=booklets,
    )


def correlation(moments: Floats, points: np.ndarray) -> Floats:
    """Each item's correlation between a measure, given by `category_moments`, and the points of its categories."""
    count, total, squares = moments.sum(axis=2)
    mean_points = ratio(moments[0] @ points, count)
    covariance = moments[1] @ points - mean_points * total
    spread = squares - ratio(total**2, count)
    # A constant measure leaves only rounding error behind.
    spread = np.where(spread > 1e-12 * np.maximum(squares, 1), spread, 0)
    spread_of_points = (moments[0] * (points - mean_points[:, None]) ** 2).sum(axis=1)
    return ratio(covariance, root(spread * spread_of_points))


def clearly_negative(correlations: Floats, responses: np.ndarray) -> Flags:
    """Under 0 by more than chance would give one time in a hundred."""
    return correlations * np.sqrt(responses) < -2.33


def _biserial_factor(counts: Floats, means: Floats) -> Floats:
    shares = ratio(counts, counts.sum(axis=1, keepdims=True))
    sd = root((shares * (np.arange(counts.shape[1]) - means[:, None]) ** 2).sum(axis=1))
    cuts = ndtri(np.clip(np.cumsum(shares, axis=1)[:, :-1], 0, 1))
    return ratio(sd, np.exp(-(cuts**2) / 2).sum(axis=1) / np.sqrt(2 * np.pi))


def _reliability(booklet: Booklet) -> tuple[Reliability, Floats]:
    matrix = booklet.matrix
    candidates, items = matrix.shape
    totals = matrix.sum(axis=1, dtype=np.int64)
    # Sums of squares about the mean, times the number of candidates.
    item_sums, total_sum = matrix.sum(axis=0, dtype=float), float(totals.sum())
    item_spread = candidates * np.einsum("ci,ci->i", matrix, matrix, dtype=float) - item_sums**2
    shared = candidates * np.einsum("ci,c->i", matrix, totals, dtype=float) - item_sums * total_sum
    total_spread = shared.sum()
    alpha = float(_alpha(items, item_spread.sum(), total_spread))
    without_each = _alpha(items - 1, item_spread.sum() - item_spread, total_spread - 2 * shared + item_spread)
    sd = float(totals.std(ddof=1))
    return Reliability(candidates, items, total_sum / candidates, sd, alpha, sd * float(root(1 - alpha))), without_each


def _alpha(items: int, item_spread: ArrayLike, total_spread: ArrayLike) -> Floats:
    return ratio(items, items - 1) * (1 - ratio(item_spread, total_spread))
