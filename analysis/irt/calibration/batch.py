"""What the likelihood needs from a set of like things with parameters: items of one shape, or the groups."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from analysis.irt.arrays import Flags, Floats

SMALLEST_PROBABILITY = 1e-150


class Scale(NamedTuple):
    """Reported theta is `centre + unit * theta` of the working scale, on which abilities are roughly standard."""

    centre: float = 0.0
    unit: float = 1.0


class PriorTerms(NamedTuple):
    log_density: Floats  # members
    gradient: Floats  # members x parameters
    curvature: Floats  # members x parameters x parameters


class Batch(ABC):
    """Each member has one row of parameters in `x`, and `categories` rows in the table of log probabilities."""

    categories: int
    start: Floats  # members x parameters
    free: Flags  # members x parameters
    lower: Floats  # this and the next two have one value for each parameter
    upper: Floats
    longest_step: Floats

    @abstractmethod
    def probabilities(self, x: Floats, theta: Floats) -> Floats:
        """Members x categories x points."""

    @abstractmethod
    def scores(self, x: Floats, theta: Floats, p: Floats) -> Floats:
        """Derivatives of log `p` in the parameters: members x parameters x categories x points."""

    @abstractmethod
    def prior(self, x: Floats) -> PriorTerms: ...

    @abstractmethod
    def drifts(self, x: Floats) -> Floats:
        """How the parameters change as the scale shifts and as it stretches: members x parameters x 2."""

    @abstractmethod
    def mirrored(self, x: Floats) -> Floats:
        """The same model with theta reversed."""

    def feasible(self, x: Floats) -> Flags:
        return np.isfinite(self.prior(x).log_density)

    def gradient(self, x: Floats, theta: Floats, counts: Floats) -> Floats:
        """The gradient of the complete-data log posterior, for fixed expected `counts`."""
        scores = self.scores(x, theta, self.probabilities(x, theta))
        return np.einsum("npkq,nkq->np", scores, counts) + self.prior(x).gradient
