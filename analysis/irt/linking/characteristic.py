"""Methods that match characteristic curves: each item's (Haebara) or their sum (Stocking-Lord)."""

from dataclasses import dataclass

import numpy as np

from analysis.irt.arrays import Flags, Floats
from analysis.irt.linking.anchors import Anchors, Estimates, Solution
from analysis.irt.population import Population
from itembank.errors import Refusal

_TOLERANCE = 1e-9
_MAX_STEPS = 200
_MAX_HALVINGS = 30


@dataclass(frozen=True)
class _Loss:
    """A sum of squared gaps between curves. Arrays are points x anchors x curves until they are pooled.

    `counted` is anchors x categories: the weight of each category's probability. When the loss is
    `symmetric`, the points of the new scale follow those of the base scale.
    """

    population: Population
    counted: Floats
    summed: bool
    symmetric: bool

    def gaps(self, new: Estimates, base: Estimates, constants: Floats) -> tuple[Floats, Floats]:
        """The weighted gaps, and their derivatives in (slope, intercept) along a first axis."""
        (slope, intercept), theta = constants, self.population.theta
        moved = (theta - intercept) / slope
        height, rise = self._curves(new, moved)
        gaps = self._curves(base, theta)[0] - height
        derivatives = np.array([rise * moved[:, None, None], rise]) / slope
        if self.symmetric:
            height, rise = self._curves(base, slope * theta + intercept)
            gaps = np.concatenate([gaps, height - self._curves(new, theta)[0]])
            derivatives = np.concatenate([derivatives, [rise * theta[:, None, None], rise]], axis=1)
        return gaps, derivatives

    def pooled(self, values: Floats) -> Floats:
        return values.sum(axis=-2, keepdims=True) if self.summed else values

    def _curves(self, estimates: Estimates, theta: Floats) -> tuple[Floats, Floats]:
        probabilities, log_derivatives, _ = estimates.items.terms(theta)
        probabilities *= np.sqrt(self.population.weights)[:, None, None]
        if self.summed:
            height = np.einsum("tik,ik->ti", probabilities, self.counted)
            rise = np.einsum("tik,tik,ik->ti", probabilities, log_derivatives, self.counted)
            return height[..., None], rise[..., None]
        probabilities *= self.counted
        return probabilities, probabilities * log_derivatives


def match_curves(anchors: Anchors, kept: Flags, method: str, population: Population) -> Solution:
    """Gauss-Newton steps, halved until the loss falls."""
    summed = method.startswith("stocking-lord")
    loss = _Loss(population, _counted(anchors.base, summed) * kept[:, None], summed, method.endswith("symmetric"))
    free = np.array([not anchors.same_unit, True])

    def evaluate(constants: Floats) -> tuple[Floats, Floats]:
        gaps, derivatives = loss.gaps(anchors.new, anchors.base, constants)
        return loss.pooled(gaps).ravel(), loss.pooled(derivatives)[free]

    constants = _start(anchors, kept)
    gaps, derivatives = evaluate(constants)
    for _ in range(_MAX_STEPS):
        jacobian = derivatives.reshape(len(derivatives), -1)
        inverse = np.zeros((len(jacobian), 2))
        inverse[:, free] = np.linalg.pinv(jacobian @ jacobian.T)
        step = -(jacobian @ gaps) @ inverse
        if np.abs(step).max() < _TOLERANCE:
            break
        step /= max(1.0, 2 * abs(step[0]) / constants[0])
        for _ in range(_MAX_HALVINGS):
            tried, tried_derivatives = evaluate(constants + step)
            if tried @ tried <= (gaps @ gaps) * (1 + 1e-12):
                break
            step /= 2
        constants, gaps, derivatives = constants + step, tried, tried_derivatives
    # Curves that cannot be matched are best approached by a flat line, at an ever more extreme slope or intercept.
    if np.abs(step).max() > 1e-5 or np.linalg.matrix_rank(jacobian, tol=1e-7) < len(jacobian):
        raise Refusal(f"The {method} method found no link: the anchors' curves are too unlike in the two calibrations.")

    def pull(new: Estimates, base: Estimates) -> Floats:
        return -(derivatives * loss.gaps(new, base, constants)[0]).sum(axis=(1, 3)).T @ inverse

    return Solution(float(constants[0]), float(constants[1]), pull)


def _counted(base: Estimates, summed: bool) -> Floats:
    if summed:
        return base.items.category_scores
    counted = np.ones_like(base.items.category_scores)
    counted[base.items.curves.categories == 2, 0] = 0  # A binary item's wrong answer repeats its right one.
    return counted


def _start(anchors: Anchors, kept: Flags) -> Floats:
    """Medians, because a nearly flat item's difficulty can be anywhere."""
    new, base = anchors.new, anchors.base
    slope = 1.0 if anchors.same_unit else np.median(np.abs(new.slopes[kept])) / np.median(np.abs(base.slopes[kept]))
    return np.array([slope, np.median((base.difficulty - slope * new.difficulty)[kept])])
