"""A linear change of scale, with its uncertainty."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from analysis.irt.arrays import Floats

if TYPE_CHECKING:
    from analysis.irt.items import Items


@dataclass(frozen=True)
class Link:
    """theta_base = slope * theta_new + intercept.

    `covariance` is that of (slope, intercept), or None when nothing that the link rests on has standard
    errors. `anchors` are the codes of the common items used, and `notes` say what weakens the link.
    """

    method: str
    slope: float
    intercept: float
    covariance: list[list[float]] | None = None
    anchors: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def slope_error(self) -> float | None:
        return self._error_of(1.0, 0.0)

    @property
    def intercept_error(self) -> float | None:
        return self._error_of(0.0, 1.0)

    def error_at(self, theta: float) -> float | None:
        """The standard error of the link at a point of the base scale, such as the cut score."""
        return self._error_of((theta - self.intercept) / self.slope, 1.0)

    def apply(self, items: Items) -> Items:
        """The same curves on the base scale."""
        return items.rescaled(self.slope, self.intercept)

    def inverse(self) -> Self:
        slope, intercept = 1 / self.slope, -self.intercept / self.slope
        covariance = self._propagated(np.array([[-slope * slope, 0.0], [-intercept * slope, -slope]]))
        return replace(
            self, slope=slope, intercept=intercept, covariance=None if covariance is None else covariance.tolist()
        )

    def then(self, onward: Link) -> Link:
        """This link followed by `onward`, taking their errors as independent."""
        parts = [
            self._propagated(onward.slope * np.eye(2)),
            onward._propagated(np.array([[self.slope, 0.0], [self.intercept, 1.0]])),
        ]
        known = [part for part in parts if part is not None]
        return Link(
            "chain",
            onward.slope * self.slope,
            onward.slope * self.intercept + onward.intercept,
            np.sum(known, axis=0).tolist() if known else None,
        )

    def _propagated(self, jacobian: Floats) -> Floats | None:
        return None if self.covariance is None else jacobian @ np.array(self.covariance) @ jacobian.T

    def _error_of(self, slope_weight: float, intercept_weight: float) -> float | None:
        variance = self._propagated(np.array([[slope_weight, intercept_weight]]))
        return None if variance is None else float(np.sqrt(max(variance[0, 0], 0.0)))
