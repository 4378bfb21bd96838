"""Methods that match the means and spreads of the anchors' parameters. Each b, step or threshold counts once."""

import numpy as np

from analysis.irt.arrays import Flags, Floats
from analysis.irt.linking.anchors import Anchors, Estimates, Solution
from itembank.errors import Refusal

_TOLERANCE = 1e-10
_MAX_ROUNDS = 500
_STEP = 1e-7


def match_moments(anchors: Anchors, kept: Flags, method: str) -> Solution:
    x, y = np.nan_to_num(anchors.new.locations), np.nan_to_num(anchors.base.locations)
    weights = (np.isfinite(anchors.new.locations) & kept[:, None]).astype(float)
    notes: list[str] = []
    if method in ("robust-mean-sigma", "iterative-mean-sigma"):
        weights = _precisions(anchors, weights, notes)

    def line(weights: Floats) -> tuple[float, float]:
        mean_x, mean_y = np.average(x, weights=weights), np.average(y, weights=weights)
        slope = _slope(anchors, kept, method, x - mean_x, y - mean_y, weights / weights.sum())
        return slope, float(mean_y - slope * mean_x)

    slope, intercept = line(weights)
    reach = np.inf
    if method == "iterative-mean-sigma":
        for _ in range(_MAX_ROUNDS):
            # Perpendicular distances share the factor sqrt(1 + slope^2), which cancels against their median.
            distances = y - slope * x - intercept
            reach = max(6 * float(np.median(np.abs(distances[weights > 0]))), 1e-4)
            previous, (slope, intercept) = (slope, intercept), line(weights * _tukey(distances, reach))
            if np.allclose(previous, (slope, intercept), rtol=0, atol=_TOLERANCE):
                break
        else:
            notes.append(f"Tukey's weights had not settled after {_MAX_ROUNDS} rounds.")

    def conditions(new: Estimates, base: Estimates, unknowns: Floats) -> Floats:
        """Anchors x 3: terms that sum to zero at the slope, the intercept and the mean new location."""
        slope, intercept, centre = unknowns
        x, y = np.nan_to_num(new.locations), np.nan_to_num(base.locations)
        distances, deviations = y - slope * x - intercept, x - centre
        shares = weights * _tukey(distances, reach)
        if anchors.same_unit:
            spread = kept * (slope - 1.0)
        elif method == "mean-mean":
            spread = kept * (new.slopes - slope * base.slopes)
        elif method == "regression":
            spread = (shares * deviations * distances).sum(axis=1)
        else:
            spread = (shares * distances * (distances + 2 * slope * deviations)).sum(axis=1)
        return np.column_stack([spread, (shares * distances).sum(axis=1), (shares * deviations).sum(axis=1)])

    solved = np.array([slope, intercept, np.average(x, weights=weights * _tukey(y - slope * x - intercept, reach))])
    totals = [conditions(anchors.new, anchors.base, solved + step).sum(axis=0) for step in _STEP * np.eye(4, 3)]
    inverse = np.linalg.pinv((np.array(totals[:3]) - totals[3]) / _STEP)[:, :2]
    return Solution(slope, intercept, lambda new, base: -conditions(new, base, solved) @ inverse, tuple(notes))


def _slope(anchors: Anchors, kept: Flags, method: str, x: Floats, y: Floats, weights: Floats) -> float:
    """From centred locations, with weights that sum to 1."""
    if anchors.same_unit:
        return 1.0
    if method == "mean-mean":
        above, below = anchors.new.slopes[kept].sum(), anchors.base.slopes[kept].sum()
    else:
        variance_x, variance_y = (weights * x * x).sum(), (weights * y * y).sum()
        if min(variance_x, variance_y) < 1e-16:
            raise Refusal(f"The {method} method needs at least two anchors that differ in difficulty.")
        regression = (weights * x * y).sum(), variance_x
        above, below = regression if method == "regression" else np.sqrt([variance_y, variance_x])
    if above * below <= 0:
        raise Refusal(f"The {method} method gives no positive slope: the anchors run in opposite directions.")
    return float(above / below)


def _precisions(anchors: Anchors, used: Floats, notes: list[str]) -> Floats:
    """The inverse of each location's larger variance. One that has neither takes the median of the others."""
    variances = np.maximum(anchors.new.location_variances, anchors.base.location_variances)
    known = (variances > 0) & (used > 0)
    if not known.any():
        notes.append("The anchors have no standard errors, so they start with equal weights.")
        return used
    typical = np.median(variances[known])
    return used * typical / np.where(known, variances, typical)


def _tukey(distances: Floats, reach: float) -> Floats:
    return np.maximum(1 - (distances / reach) ** 2, 0) ** 2
