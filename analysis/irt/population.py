"""A distribution of ability, as weighted points."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Floats
from itembank.errors import Refusal


@dataclass(frozen=True)
class Population:
    """Points on the ability scale, with weights that sum to 1."""

    theta: Floats
    weights: Floats

    @classmethod
    def weighted(cls, theta: ArrayLike, weights: ArrayLike) -> Self:
        """From weights or counts with any total."""
        theta, weights = np.asarray(theta, dtype=float), np.asarray(weights, dtype=float)
        if theta.ndim != 1 or theta.shape != weights.shape or not np.isfinite([theta, weights]).all():
            raise Refusal("A population needs one finite weight for each finite theta.")
        if (weights < 0).any() or weights.sum() <= 0:
            raise Refusal("A population's weights cannot be negative, or all zero.")
        return cls(theta, weights / weights.sum())

    @classmethod
    def normal(cls, mean: float = 0.0, sd: float = 1.0, *, points: int = 41, width: float = 4.0) -> Self:
        """Equally spaced points over `width` standard deviations on each side of the mean."""
        if not sd > 0:
            raise Refusal(f"A population's standard deviation must be above 0, not {sd}.")
        z = np.linspace(-width, width, points)
        return cls.weighted(mean + sd * z, np.exp(-z * z / 2))

    @property
    def mean(self) -> float:
        return float(self.weights @ self.theta)

    @property
    def sd(self) -> float:
        return float(np.sqrt(self.weights @ (self.theta - self.mean) ** 2))

    def rescaled(self, slope: float, intercept: float) -> Self:
        return type(self)(slope * self.theta + intercept, self.weights)
