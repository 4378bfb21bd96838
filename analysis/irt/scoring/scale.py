"""Reported scales and performance levels. Pages import this module, so it loads no kernels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, Field

from analysis.irt.arrays import Floats, Integers
from itembank.errors import Refusal


def performance_levels(theta: ArrayLike, cuts: Sequence[float]) -> Integers:
    """How many of the cuts each theta reaches, or -1 for NaN. A theta equal to a cut reaches it."""
    theta = np.asarray(theta, dtype=float)
    return np.where(np.isnan(theta), -1, np.searchsorted(np.sort(cuts), theta + 1e-9, side="right"))


class ReportedScale(BaseModel):
    """slope * theta + intercept, rounded half up to a multiple of `step`, then held between floor and ceiling."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    slope: float = Field(default=10.0, gt=0)
    intercept: float = 50.0
    step: float = Field(default=1.0, ge=1e-6)
    floor: float | None = None
    ceiling: float | None = None

    def report(self, theta: ArrayLike, cuts: Sequence[float] = ()) -> Floats:
        """Reported scores. Whoever is under a cut is shown a lower score than that cut's, whatever the rounding."""
        shown = self._rounded(theta)
        cuts = sorted(cuts)
        reached = performance_levels(theta, cuts)
        for level, cut_score in enumerate(self.cut_scores(cuts), 1):
            just_under = np.round((np.ceil(cut_score / self.step - 1e-9) - 1) * self.step, 9)
            if self.floor is not None:
                just_under = max(just_under, self.floor)
            shown = np.where(reached < level, np.minimum(shown, just_under), np.maximum(shown, cut_score))
        return shown

    def cut_scores(self, cuts: Sequence[float]) -> Floats:
        """The reported score of each cut, in rising order. Refuses a scale on which levels cannot be told apart."""
        if self.floor is not None and self.ceiling is not None and self.floor >= self.ceiling:
            raise Refusal(f"The scale's floor, {self.floor:g}, must be under its ceiling, {self.ceiling:g}.")
        scores = self._rounded(sorted(cuts))
        if (np.diff(scores, prepend=-np.inf if self.floor is None else self.floor) <= 0).any():
            raise Refusal(
                "Each cut needs a reported score of its own above the scale's floor, but they are "
                f"{', '.join(f'{score:g}' for score in scores)}."
            )
        return scores

    def _rounded(self, theta: ArrayLike) -> Floats:
        steps = np.floor((self.slope * np.asarray(theta, dtype=float) + self.intercept) / self.step + 0.5 + 1e-9)
        return np.clip(np.round(steps * self.step, 9), self.floor, self.ceiling)
