"""Covariances of the estimates, from the observed information.

By Louis's identity, that is the complete-data information less the sum of each candidate's posterior covariance of
scores. Scores are smooth in theta, so each such covariance is the sum of a few outer products: the scores' projections
on the posterior's own orthonormal polynomials.
"""

import math
from typing import NamedTuple

import numpy as np

from analysis.irt.arrays import Flags, Floats, Integers
from analysis.irt.calibration.likelihood import Likelihood, Point, joined
from analysis.irt.calibration.posterior import Responses, posterior, shares
from analysis.irt.calibration.slow_directions import FLAT, with_slow_directions
from analysis.irt.compiled import kernel, map_threads

MAX_FULL_PARAMETERS = 1200
MAX_FULL_WORK = 3e10  # candidates x parameters squared
_MAX_DEGREE = 24
_CANDIDATES_AT_ONCE = 128
_NUDGE = 1e-5


class ScoreTable(NamedTuple):
    """For each row of the table, its member's free parameters and their scores over the grid."""

    scores: Floats  # a line for each free parameter of each row
    first_lines: Integers  # by row, with one more at the end
    first_columns: Integers  # by row: where the member's parameters begin among all the free ones
    theta: Floats
    steepest: float


def covariances(likelihood: Likelihood, point: Point, free: Flags) -> list[Floats]:
    """For each batch, members x parameters x parameters; NaN for a member that the data do not determine."""
    count = int(free.sum())
    masks = likelihood.split(free)
    columns = likelihood.split(np.where(free, np.cumsum(free) - 1, -1))
    complete = likelihood.map_batches(lambda index: _complete_information(likelihood, point, index, masks[index]))
    full = count <= MAX_FULL_PARAMETERS and len(likelihood.responses.groups) * count**2 <= MAX_FULL_WORK
    width = count if full else max(mask.shape[1] for mask in masks)
    missing = _missing_information(likelihood, point, _score_table(likelihood, point, masks), (count, width), full)
    if full:
        return _full_inverse(complete, missing, columns)
    blocks = []
    for block, own in zip(complete, columns, strict=True):
        within = np.cumsum(own >= 0, axis=1) - 1
        blocks.append(_own_inverse(block - missing[own[:, :, None], within[:, None, :]], block, own >= 0))
    return with_slow_directions(likelihood, point, blocks)


def _complete_information(likelihood: Likelihood, point: Point, index: int, free: Flags) -> Floats:
    """Central differences of the analytic gradient, which serve every model and prior alike."""
    batch, x = likelihood.batches[index], likelihood.split(point.x)[index]
    counts, blocks = likelihood.counts(point.expectation, index), np.zeros((*x.shape, x.shape[1]))
    for parameter in np.flatnonzero(free.any(axis=0)):
        nudge = _NUDGE * (np.arange(x.shape[1]) == parameter)
        below, above = (batch.gradient(x + sign * nudge, point.grid.theta, counts) for sign in (-1, 1))
        blocks[:, parameter] = (below - above) / (2 * _NUDGE)
    return np.nan_to_num(blocks + blocks.transpose(0, 2, 1)) / 2


def _score_table(likelihood: Likelihood, point: Point, masks: list[Flags]) -> ScoreTable:
    theta, parts = point.grid.theta, likelihood.split(point.x)
    sizes = joined([mask.sum(axis=1) for mask in masks])
    categories = joined([np.full(len(batch.start), batch.categories) for batch in likelihood.batches])
    first_lines = np.append(0, np.cumsum(np.repeat(sizes, categories)))
    lines = np.empty((first_lines[-1], len(theta)))

    def fill(index: int) -> None:
        batch, x, rows = likelihood.batches[index], parts[index], likelihood.rows[index]
        if masks[index].any():
            scores = batch.scores(x, theta, batch.probabilities(x, theta)).transpose(0, 2, 1, 3)
            wanted = np.broadcast_to(masks[index][:, None], scores.shape[:3])
            lines[first_lines[rows.start] : first_lines[rows.stop]] = scores[wanted]

    likelihood.map_batches(fill)
    first_columns = np.repeat(np.cumsum(sizes) - sizes, categories)
    return ScoreTable(lines, first_lines, first_columns, theta, likelihood.steepest(point.x))


def _missing_information(
    likelihood: Likelihood, point: Point, table: ScoreTable, shape: tuple[int, int], full: bool
) -> Floats:
    """The whole matrix if `full`; otherwise each parameter's row within its own member's block."""

    def sum_share(share: tuple[int, int]) -> Floats:
        total = np.zeros(shape)
        projections = np.zeros((_CANDIDATES_AT_ONCE * _MAX_DEGREE if full else 0, shape[0]))
        for first in range(*share, _CANDIDATES_AT_ONCE):
            last = min(first + _CANDIDATES_AT_ONCE, share[1])
            used = projections[: _project(likelihood.responses, first, last, point.table, table, projections, total)]
            if full:
                total += used.T @ used
                used[:] = 0
        return total

    return np.sum(map_threads(sum_share, shares(likelihood.responses, len(point.table)), likelihood.threads), axis=0)


@kernel(fastmath={"contract", "reassoc"})
def _project(
    responses: Responses, first: int, last: int, logs: Floats, table: ScoreTable, projections: Floats, blocks: Floats
) -> int:
    """Write the projections as rows and count them; or, given no rows, add each member's own products to `blocks`."""
    scores, first_lines, first_columns = table.scores, table.first_lines, table.first_columns
    weights, basis = np.zeros(logs.shape[1]), np.zeros((_MAX_DEGREE + 1, logs.shape[1]))
    own, used = np.zeros(blocks.shape[1]), 0
    for candidate in range(first, last):
        rows = responses.rows[responses.starts[candidate] : responses.starts[candidate + 1]]
        group = responses.groups[candidate]
        low, high, _, _, _ = posterior(logs, group, rows, responses.peaks[candidate], weights)
        while weights[low] < 1e-9:
            low += 1
        while weights[high - 1] < 1e-9:
            high -= 1
        for degree in range(1, _fill_basis(weights, table.theta, low, high, table.steepest, basis) + 1):
            for response in range(len(rows) + 1):
                row = rows[response] if response < len(rows) else group
                line, column = first_lines[row], first_columns[row]
                size = first_lines[row + 1] - line
                for parameter in range(size):
                    total = 0.0
                    for point in range(np.uint64(low), np.uint64(high)):
                        total += basis[degree, point] * scores[line + parameter, point]
                    own[parameter] = total
                for parameter in range(size):
                    if len(projections):
                        projections[used, column + parameter] = own[parameter]
                    else:
                        for other in range(size):
                            blocks[column + parameter, other] += own[parameter] * own[other]
            used += 1
    return used


@kernel()
def _fill_basis(weights: Floats, theta: Floats, low: int, high: int, steepest: float, basis: Floats) -> int:
    """Fill rows with the weights times their orthonormal polynomials, by Stieltjes's recurrence.

    Returns the degree that the posterior needs, which grows with the range of logits that it spans.
    """
    for point in range(low, high):
        basis[0, point] = 1.0
    degree, needed, norm = 0, 1, 0.0
    while degree < min(needed, high - low - 1):
        centre = 0.0
        for point in range(low, high):
            centre += weights[point] * theta[point] * basis[degree, point] ** 2
        square = 0.0
        for point in range(low, high):
            value = (theta[point] - centre) * basis[degree, point] - norm * basis[max(degree - 1, 0), point]
            basis[degree + 1, point] = value
            square += weights[point] * value * value
        degree, norm = degree + 1, math.sqrt(square)
        for point in range(low, high):
            basis[degree, point] /= norm
        if degree == 1:
            needed = min(max(int(1 + 9 * (steepest * norm) ** 2), 3), _MAX_DEGREE)
    for row in range(1, degree + 1):
        for point in range(low, high):
            basis[row, point] *= weights[point]
    return degree


def _inverse(observed: Floats, complete_diagonal: Floats) -> tuple[Floats, Flags]:
    """Invert symmetric matrices where they are determined, and flag the parameters that lie along flat directions."""
    scale = 1 / np.sqrt(np.maximum(complete_diagonal, 1e-12))
    scales = scale[..., :, None] * scale[..., None, :]
    values, vectors = np.linalg.eigh(observed * scales)
    flat = (values < FLAT)[..., None, :]
    inverse = (vectors * np.where(flat, 0, 1 / values[..., None, :])) @ np.swapaxes(vectors, -1, -2)
    return inverse * scales, (vectors**2 * flat).sum(axis=-1) > 1e-3


def _full_inverse(complete: list[Floats], missing: Floats, columns: list[Integers]) -> list[Floats]:
    # Fixed parameters have column -1, so they fall in a spare row and column.
    observed = np.zeros((len(missing) + 1,) * 2)
    for block, own in zip(complete, columns, strict=True):
        observed[own[:, :, None], own[:, None, :]] = block
    inverse, undetermined = _inverse(observed[:-1, :-1] - missing, observed.diagonal()[:-1])
    inverse[undetermined] = np.nan
    inverse = np.pad(inverse, (0, 1))
    return [inverse[own[:, :, None], own[:, None, :]] for own in columns]


def _own_inverse(observed: Floats, complete: Floats, free: Flags) -> Floats:
    both = free[:, :, None] & free[:, None, :]
    diagonal = np.where(free, np.einsum("npp->np", complete), 1)
    inverse, undetermined = _inverse(np.where(both, observed, np.eye(free.shape[1])), diagonal)
    inverse[undetermined.any(axis=1)] = np.nan
    return inverse * both
