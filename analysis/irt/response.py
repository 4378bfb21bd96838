"""The one definition of each response model, compiled so that every kernel can call it.

All models are logistic with D=1, and fall into three families:

- BINARY (Rasch, 2PL, 3PL): P(1) = c + (1 - c) * logistic(slope * theta + intercept), from column 1.
- DIVIDED (partial credit, generalised partial credit, nominal): P(k) is proportional to
  exp(slopes[k] * theta + intercepts[k]).
- GRADED: P(k or more) = logistic(slopes[k] * theta + intercepts[k]), for k from 1.
"""

import math
from typing import NamedTuple

import numpy as np

from analysis.irt.arrays import Floats, Integers
from analysis.irt.compiled import kernel

BINARY, DIVIDED, GRADED = 0, 1, 2


class Curves(NamedTuple):
    """Items packed for kernels. The matrices are items x categories, padded with zeros."""

    family: Integers
    categories: Integers
    slopes: Floats
    intercepts: Floats
    guessing: Floats


@kernel()
def logistic_pair(z: float) -> tuple[float, float]:
    """logistic(z) and its complement, each accurate in its own tail."""
    small = math.exp(-abs(z))
    large = 1.0 / (1.0 + small)
    return (large, small * large) if z >= 0.0 else (small * large, large)


# Counting references to the arrays would cost eight times the arithmetic.
@kernel(_nrt=False, forceinline=True)
def category_terms(
    curves: Curves, item: int | np.int64, theta: float, p: Floats, first: Floats, second: Floats
) -> None:
    """Fill each category's probability, and the first two derivatives of its logarithm in theta."""
    count = curves.categories[item]
    if curves.family[item] == BINARY:
        slope, guessing = curves.slopes[item, 1], curves.guessing[item]
        knows, misses = logistic_pair(slope * theta + curves.intercepts[item, 1])
        p[0] = (1.0 - guessing) * misses
        p[1] = guessing + (1.0 - guessing) * knows
        first[0] = -slope * knows
        first[1] = slope * misses * ((1.0 - guessing) * knows / p[1] if guessing > 0.0 else 1.0)
        second[0] = -slope * slope * knows * misses
        second[1] = first[1] * (slope * (misses - knows) - first[1])
    elif curves.family[item] == DIVIDED:
        largest = -math.inf
        for k in range(count):
            p[k] = curves.slopes[item, k] * theta + curves.intercepts[item, k]
            largest = max(largest, p[k])
        total = mean = variance = 0.0
        for k in range(count):
            p[k] = math.exp(p[k] - largest)
            total += p[k]
        for k in range(count):
            p[k] /= total
            mean += p[k] * curves.slopes[item, k]
        for k in range(count):
            first[k] = curves.slopes[item, k] - mean
            variance += p[k] * first[k] * first[k]
        for k in range(count):
            second[k] = -variance
    else:
        slope = curves.slopes[item, 1]
        reaches, falls_short = 1.0, 0.0
        for k in range(count):
            exceeds, stays, gap = 0.0, 1.0, 1.0
            if k + 1 < count:
                exceeds, stays = logistic_pair(slope * theta + curves.intercepts[item, k + 1])
                if k > 0:
                    gap = -math.expm1(curves.intercepts[item, k + 1] - curves.intercepts[item, k])
            # Equal to reaches - exceeds, without the cancellation.
            p[k] = reaches * stays * gap
            first[k] = slope * (falls_short - exceeds)
            second[k] = -slope * slope * (reaches * falls_short + exceeds * stays)
            reaches, falls_short = exceeds, stays


@kernel()
def tabulate(curves: Curves, theta: Floats) -> tuple[Floats, Floats, Floats]:
    """`category_terms` for every theta and item, as three arrays of theta x items x categories."""
    shape = (len(theta), curves.slopes.shape[0], curves.slopes.shape[1])
    p, first, second = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    for point in range(shape[0]):
        for item in range(shape[1]):
            category_terms(curves, item, theta[point], p[point, item], first[point, item], second[point, item])
    return p, first, second
