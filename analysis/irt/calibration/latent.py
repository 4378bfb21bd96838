"""The groups' ability distributions, and the grid on which they are integrated."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np

from analysis.irt.arrays import Floats
from analysis.irt.calibration.batch import SMALLEST_PROBABILITY, Batch, PriorTerms
from analysis.irt.calibration.lanes import LANES

MAX_POINTS = 2048
_WIDTH = 6.0  # standard deviations that the grid must cover on each side of every group's mean
_SLACK = 0.9  # a new grid is this much finer than it need be, so that it lasts
_SMALLEST_SD, _LARGEST_SD, _FURTHEST_MEAN = 0.05, 12.0, 25.0
_BIN_WIDTH = 0.5
_BIN_CENTRES = np.arange(-4, 4.1, _BIN_WIDTH)
_SHAPE_SD = 2.0  # of the normal prior that keeps the log heights of empty bins finite


@dataclass(frozen=True)
class Grid:
    """Equally spaced points. On smooth integrands their error falls exponentially as the spacing narrows."""

    low: float
    high: float
    points: int

    @classmethod
    def covering(cls, low: float, high: float, spacing: float, min_points: int) -> Self:
        points = min(max((high - low) / spacing + 1, min_points), MAX_POINTS)
        return cls(low, high, LANES * math.ceil(points / LANES))

    @cached_property
    def theta(self) -> Floats:
        return np.linspace(self.low, self.high, self.points)

    @property
    def spacing(self) -> float:
        return (self.high - self.low) / (self.points - 1)

    def refined(self, means: Floats, sds: Floats, candidates: Floats, spacing: float, min_points: int) -> Self:
        """This grid if it is as fine as `spacing` and covers every group and candidate; otherwise one that does."""
        occupied = self.theta[candidates > 1e-6]
        low = min((means - _WIDTH * sds).min(), occupied[0] - self.spacing / 2)
        high = max((means + _WIDTH * sds).max(), occupied[-1] + self.spacing / 2)
        if self.low <= low and high <= self.high and (self.spacing <= spacing or self.points == MAX_POINTS):
            return self
        return self.covering(float(low - sds.max()), float(high + sds.max()), _SLACK * spacing, min_points)


class GroupBatch(Batch):
    """Each group has a centre and a log spread, and under a histogram the heights that bend it away from normal."""

    categories = 1

    def __init__(self, count: int, *, histogram: bool, free_mean: bool, free_variance: bool) -> None:
        """`free_mean` and `free_variance` concern the first group."""
        self.histogram = histogram
        shapes = _shape_basis().shape[1] if histogram else 0
        self.start = np.zeros((count, 2 + shapes))
        self.free = np.ones(self.start.shape, dtype=bool)
        self.free[0, :2] = free_mean, free_variance
        self.lower = np.array([-_FURTHEST_MEAN, math.log(_SMALLEST_SD)] + [-np.inf] * shapes)
        self.upper = np.array([_FURTHEST_MEAN, math.log(_LARGEST_SD)] + [np.inf] * shapes)
        self.longest_step = np.array([1.0, 0.5] + [2.0] * shapes)

    def _standardised(self, x: Floats, theta: Floats) -> Floats:
        return (theta - x[:, :1]) * np.exp(-x[:, 1:2])

    def probabilities(self, x: Floats, theta: Floats) -> Floats:
        z = self._standardised(x, theta)
        logs = -z * z / 2
        if self.histogram:
            logs += np.einsum("gqb,gb->gq", _bins(z), x[:, 2:] @ _shape_basis().T)
        weights = np.exp(logs - logs.max(axis=1, keepdims=True))
        return np.maximum(weights / weights.sum(axis=1, keepdims=True), SMALLEST_PROBABILITY)[:, None]

    def scores(self, x: Floats, theta: Floats, p: Floats) -> Floats:
        z = self._standardised(x, theta)
        fall, shapes = z, np.empty((len(x), 0, len(theta)))
        if self.histogram:
            bins = _bins(z)
            rates = bins * (z[:, :, None] - _BIN_CENTRES) / _BIN_WIDTH**2
            fall = z + np.einsum("gqb,gb->gq", rates, x[:, 2:] @ _shape_basis().T)
            shapes = (bins @ _shape_basis()).transpose(0, 2, 1)
        scores = np.concatenate([np.stack([fall * np.exp(-x[:, 1:2]), fall * z], axis=1), shapes], axis=1)
        return (scores - (scores * p).sum(axis=2, keepdims=True))[:, :, None]

    def prior(self, x: Floats) -> PriorTerms:
        precision = (np.arange(x.shape[1]) >= 2) / _SHAPE_SD**2
        return PriorTerms(-(x * x) @ precision / 2, -x * precision, np.tile(np.diag(precision), (len(x), 1, 1)))

    def drifts(self, x: Floats) -> Floats:
        drifts = np.zeros((*x.shape, 2))
        drifts[:, 0, 0], drifts[:, 0, 1], drifts[:, 1, 1] = 1, x[:, 0], 1
        return drifts

    def mirrored(self, x: Floats) -> Floats:
        mirrored = np.column_stack([-x[:, 0], x[:, 1:]])
        if self.histogram:
            mirrored[:, 2:] = (x[:, 2:] @ _shape_basis().T)[:, ::-1] @ _shape_basis()
        return mirrored


def _bins(z: Floats) -> Floats:
    """How far each z belongs to each bin. Soft edges keep the density smooth, and so the quadrature exact."""
    return np.exp(-(((z[..., None] - _BIN_CENTRES) / _BIN_WIDTH) ** 2) / 2)


@cache
def _shape_basis() -> Floats:
    """Bins x shapes: the patterns of log heights that, to first order, change neither the mean nor the variance."""
    z = np.linspace(-8, 8, 161)
    moments = (np.stack([z, z * z - 1]) * np.exp(-z * z / 2)) @ _bins(z)
    return np.linalg.svd(moments)[2][2:].T
