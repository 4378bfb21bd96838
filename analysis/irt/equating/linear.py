"""Equating by a straight line. Each function returns a slope and an intercept; variances divide by n - 1."""

import math
from typing import NamedTuple

import numpy as np

from analysis.irt.arrays import Floats
from itembank.errors import Refusal

Line = tuple[float, float]


class Moments(NamedTuple):
    """Of one group's raw and anchor scores."""

    mean: float
    variance: float
    anchor_mean: float
    anchor_variance: float
    covariance: float


def moments(table: Floats) -> Moments:
    total, by_score, by_anchor = table.sum(), table.sum(axis=1), table.sum(axis=0)
    scores, anchors = np.arange(len(by_score)), np.arange(len(by_anchor))
    mean, anchor_mean = by_score @ scores / total, by_anchor @ anchors / total
    x, v, n = scores - mean, anchors - anchor_mean, total - 1
    return Moments(*map(float, (mean, by_score @ x**2 / n, anchor_mean, by_anchor @ v**2 / n, x @ table @ v / n)))


def mean(new: Moments, base: Moments) -> Line:
    return 1.0, base.mean - new.mean


def linear(new: Moments, base: Moments) -> Line:
    return _matching(new.mean, new.variance, base.mean, base.variance)


def chained(new: Moments, base: Moments) -> Line:
    """From the new form to the anchor in one group, then from the anchor to the base form in the other."""
    first = _matching(new.mean, new.variance, new.anchor_mean, new.anchor_variance)
    second = _matching(base.anchor_mean, base.anchor_variance, base.mean, base.variance)
    return first[0] * second[0], second[0] * first[1] + second[1]


def tucker(new: Moments, base: Moments, weight: float) -> Line:
    """Assumes that the regression of raw score on anchor score is the same in both groups."""
    _require_related(new, base)
    return _synthetic(new, base, new.covariance / new.anchor_variance, base.covariance / base.anchor_variance, weight)


def levine(new: Moments, base: Moments, weight: float, internal: bool) -> Line:
    """Assumes that the forms and the anchor are classically congeneric."""
    _require_related(new, base)
    return _synthetic(new, base, _length_ratio(new, internal), _length_ratio(base, internal), weight)


def levine_true(new: Moments, base: Moments, internal: bool) -> Line:
    _require_related(new, base)
    base_ratio = _length_ratio(base, internal)
    slope = base_ratio / _length_ratio(new, internal)
    return slope, base.mean + base_ratio * (new.anchor_mean - base.anchor_mean) - slope * new.mean


def _length_ratio(group: Moments, internal: bool) -> float:
    if internal:
        return group.variance / group.covariance
    return (group.variance + group.covariance) / (group.anchor_variance + group.covariance)


def _synthetic(new: Moments, base: Moments, new_gamma: float, base_gamma: float, weight: float) -> Line:
    """Match the forms' moments in a population with `weight` on the new form's group."""
    shift, spread = new.anchor_mean - base.anchor_mean, new.anchor_variance - base.anchor_variance
    other = 1 - weight
    return _matching(
        new.mean - other * new_gamma * shift,
        new.variance + other * new_gamma**2 * (weight * shift**2 - spread),
        base.mean + weight * base_gamma * shift,
        base.variance + weight * base_gamma**2 * (other * shift**2 + spread),
    )


def _matching(from_mean: float, from_variance: float, to_mean: float, to_variance: float) -> Line:
    if min(from_variance, to_variance) < 1e-12:
        raise Refusal("A linear equating needs scores that vary, on each form and on the anchor.")
    slope = math.sqrt(to_variance / from_variance)
    return slope, to_mean - slope * from_mean


def _require_related(*groups: Moments) -> None:
    if any(group.covariance < 1e-12 for group in groups):
        raise Refusal("The anchor score must rise with the raw score in both groups.")
