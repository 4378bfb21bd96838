"""Compiled loops over candidates. A table is items x categories x points, so a response adds one row of it."""

import math

import numpy as np

from analysis.irt.arrays import Floats, Integers
from analysis.irt.compiled import kernel
from analysis.irt.response import Curves, category_terms

# A gradient this small is rounding error in a flat tail, and has no sign.
FLAT = 1e-12
STEP_TOLERANCE = 1e-6
MAX_STEPS = 60
# exp() of anything lower adds nothing to a sum whose largest term is 1.
NEGLIGIBLE = -40.0


@kernel()
def _add_rows(total: Floats, table: Floats, items: Integers, values: Integers) -> None:
    for response in range(len(items)):
        item, value = items[response], values[response]
        for point in range(len(total)):
            total[point] += table[item, value, point]


@kernel()
def posterior_rows(starts: Integers, items: Integers, values: Integers, log_p: Floats, log_prior: Floats) -> Floats:
    """Candidates x points, each row summing to 1."""
    rows = np.empty((len(starts) - 1, len(log_prior)))
    for candidate in range(len(rows)):
        row, own = rows[candidate], slice(starts[candidate], starts[candidate + 1])
        for point in range(len(row)):
            row[point] = log_prior[point]
        _add_rows(row, log_p, items[own], values[own])
        highest, total = -math.inf, 0.0
        for point in range(len(row)):
            highest = max(highest, row[point])
        for point in range(len(row)):
            row[point] = math.exp(row[point] - highest) if row[point] - highest > NEGLIGIBLE else 0.0
            total += row[point]
        for point in range(len(row)):
            row[point] /= total
    return rows


@kernel()
def _evaluate(
    curves: Curves, items: Integers, values: Integers, theta: float, weighted: bool, with_height: bool, work: Floats
) -> tuple[float, float, float]:
    """The gradient, the information and the log-likelihood at theta, with Warm's weight if `weighted`."""
    p, first, second = work[0], work[1], work[2]
    gradient = information = skew = height = 0.0
    for response in range(len(items)):
        category_terms(curves, np.int64(items[response]), theta, p, first, second)
        gradient += first[values[response]]
        if with_height:
            height += math.log(p[values[response]])
        for k in range(curves.categories[items[response]]):
            information += p[k] * first[k] * first[k]
            skew += p[k] * first[k] * (second[k] + first[k] * first[k])
    if weighted:
        return gradient + skew / (2.0 * information), information, height + math.log(information) / 2.0
    return gradient, information, height


@kernel()
def _peaks(gradient: Floats, open_ended: bool, brackets: Integers) -> int:
    """List the pairs of points between which the gradient turns from up to down. Equal points mark an open end."""
    found, rising, signed = 0, -1, False
    for point in range(len(gradient)):
        if gradient[point] > FLAT:
            rising, signed = point, True
        elif gradient[point] < -FLAT:
            if rising >= 0 or (open_ended and not signed):
                brackets[found, 0], brackets[found, 1] = max(rising, 0), point if rising >= 0 else 0
                found += 1
            rising, signed = -1, True
    if open_ended and rising >= 0:
        brackets[found, 0] = brackets[found, 1] = len(gradient) - 1
        found += 1
    return found


@kernel()
def modes(
    starts: Integers,
    items: Integers,
    values: Integers,
    curves: Curves,
    grid: Floats,
    gradients: Floats,
    warm: Floats,
    mean: float,
    precision: float,
) -> Floats:
    """Each candidate's highest maximum and its standard error, as 2 x candidates.

    Every maximum that the grid brackets is found by secant steps, since a 3PL likelihood may have several.
    `warm` is items x (information, Warm's J) x points for the WLE and empty otherwise; ML has a `precision` of 0.
    """
    estimates = np.full((2, len(starts) - 1), np.nan)
    weighted = len(warm) > 0
    sums, work = np.empty((3, len(grid))), np.empty((3, curves.slopes.shape[1]))
    gradient, brackets = sums[0], np.empty((len(grid), 2), dtype=np.int64)
    for candidate in range(len(starts) - 1):
        own = slice(starts[candidate], starts[candidate + 1])
        seen, given = items[own], values[own]
        for point in range(len(grid)):
            gradient[point] = (mean - grid[point]) * precision
        _add_rows(gradient, gradients, seen, given)
        if weighted:
            # On a fixed form, Warm's weight is the same from one candidate to the next.
            same = candidate > 0 and len(seen) == starts[candidate] - starts[candidate - 1]
            for position in range(len(seen)):
                same = same and seen[position] == items[starts[candidate - 1] + position]
            if not same:
                for point in range(len(grid)):
                    sums[1, point] = sums[2, point] = 0.0
                for item in seen:
                    for point in range(len(grid)):
                        sums[1, point] += warm[item, 0, point]
                        sums[2, point] += warm[item, 1, point]
            for point in range(len(grid)):
                gradient[point] += sums[2, point] / (2.0 * sums[1, point])
        peaks = _peaks(gradient, precision == 0.0 and not weighted, brackets)
        best = -math.inf
        for peak in range(peaks):
            left, right = brackets[peak, 0], brackets[peak, 1]
            low, high = grid[left], grid[right]
            last, last_gradient = low, gradient[left]
            theta = low if left == right else low + (high - low) * last_gradient / (last_gradient - gradient[right])
            for _ in range(MAX_STEPS):
                slope, information, height = _evaluate(curves, seen, given, theta, weighted, peaks > 1, work)
                slope += (mean - theta) * precision
                if slope == 0.0 or left == right:
                    break
                low, high = (theta, high) if slope > 0.0 else (low, theta)
                guess = theta + slope * (theta - last) / (last_gradient - slope)
                last, last_gradient = theta, slope
                theta = guess if low <= guess <= high else (low + high) / 2.0
                if abs(theta - last) < STEP_TOLERANCE:
                    break
            height -= precision * (theta - mean) ** 2 / 2.0
            if peak == 0 or height > best:
                best = height
                estimates[0, candidate] = theta if left < right else (math.inf if left else -math.inf)
                estimates[1, candidate] = 1.0 / math.sqrt(information + precision) if left < right else math.inf
    return estimates
