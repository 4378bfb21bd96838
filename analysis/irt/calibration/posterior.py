"""The E-step, which knows nothing of response models.

A table holds a row of log probabilities over the grid for each category of each item, and a row of log weights for
each group. A candidate's log posterior is a sum of rows, taken only where that posterior has any weight.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from analysis.irt.arrays import Floats, Integers
from analysis.irt.calibration.lanes import LANES, add_to_rows, aligned_zeros, sum_rows
from analysis.irt.compiled import kernel, map_threads
from analysis.irt.scores import Scores

NEGLIGIBLE = 18.0  # in log units below a posterior's peak: six standard deviations of a normal
_RESPONSES_PER_ROW = 150  # a share of the work must be worth the table of counts that it fills
_RESPONSES_PER_CANDIDATE = 30  # what a candidate costs beyond their responses
_MIN_SHARE = 150_000
_MAX_SHARES = 8


class Responses(NamedTuple):
    """Candidate i, of the group in row `groups[i]`, gave the responses in `rows[starts[i]:starts[i + 1]]`."""

    starts: Integers
    rows: Integers
    groups: Integers
    peaks: Integers  # the grid point where each posterior last peaked; -1 asks for a search of the whole grid


class Expectation(NamedTuple):
    log_likelihood: float
    counts: Floats  # expected candidates, rows x points
    sharpest: float  # the largest second difference of a log posterior at its peak


def pack(scores: Scores, first_rows: Integers, group_rows: Integers) -> Responses:
    """Turn scores into table rows, leaving out items whose first row is -1 and candidates with nothing left."""
    rows: np.ndarray = np.empty(len(scores.items), dtype=np.uint32)  # unsigned indices need no check of their sign
    ends = np.zeros(scores.candidate_count + 1, dtype=np.int64)
    _fill_rows(scores.starts, scores.items, scores.values, first_rows, rows, ends)
    answered = np.diff(ends) > 0
    return Responses(ends[np.append(True, answered)], rows, group_rows[answered], np.full(answered.sum(), -1))


@kernel()
def _fill_rows(
    starts: Integers, items: Integers, values: Integers, first_rows: Integers, rows: Integers, ends: Integers
) -> None:
    kept = 0
    for candidate in range(len(starts) - 1):
        for response in range(np.uint64(starts[candidate]), np.uint64(starts[candidate + 1])):
            first_row = first_rows[np.uint32(items[response])]
            rows[np.uint64(kept)] = first_row + values[response]
            kept += first_row >= 0
        ends[candidate + 1] = kept


def shares(responses: Responses, row_count: int) -> list[tuple[int, int]]:
    """Ranges of candidates with about equal numbers of responses. They depend on the data alone."""
    total = int(responses.starts[-1])
    work = total + _RESPONSES_PER_CANDIDATE * len(responses.groups)
    wanted = min(max(work // max(row_count * _RESPONSES_PER_ROW, _MIN_SHARE), 1), _MAX_SHARES)
    edges = np.searchsorted(responses.starts, np.linspace(0, total, 2 ** int(math.log2(wanted)) + 1))
    return list(pairwise(edges.tolist()))


def expect(responses: Responses, table: Floats, threads: int | None) -> Expectation:
    def expect_share(share: tuple[int, int]) -> Expectation:
        counts = aligned_zeros(*table.shape)
        log_likelihood, sharpest = _accumulate(responses, *share, table, aligned_zeros(table.shape[1]), counts)
        return Expectation(log_likelihood, counts, sharpest)

    parts = map_threads(expect_share, shares(responses, len(table)), threads)
    counts = parts[0].counts
    for part in parts[1:]:
        counts += part.counts
    return Expectation(sum(part.log_likelihood for part in parts), counts, max(part.sharpest for part in parts))


@kernel(_nrt=False)
def _accumulate(
    responses: Responses, first: int, last: int, table: Floats, weights: Floats, counts: Floats
) -> tuple[float, float]:
    log_likelihood = sharpest = 0.0
    for candidate in range(first, last):
        rows = responses.rows[responses.starts[candidate] : responses.starts[candidate + 1]]
        group = responses.groups[candidate]
        low, high, peak, log_marginal, bend = posterior(table, group, rows, responses.peaks[candidate], weights)
        responses.peaks[candidate] = peak
        log_likelihood += log_marginal
        sharpest = max(sharpest, bend)
        for point in range(low, high, LANES):
            add_to_rows(counts, group, rows, point, weights)
    return log_likelihood, sharpest


@kernel(inline="always")
def _relative_weight(gap: float) -> float:
    """exp(gap) to within 1e-10 for any gap up to 0, or 0 where it is tiny. Unlike the library's, it vectorises."""
    x = gap / 32
    weight = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720 + x * (1 / 5040)))))))
    for _ in range(5):
        weight *= weight
    return weight if gap > -NEGLIGIBLE - 6 else 0.0


@kernel(fastmath={"contract", "reassoc", "nnan"}, _nrt=False, forceinline=True)
def posterior(
    table: Floats, group: int, rows: Integers, peak: int, weights: Floats
) -> tuple[int, int, int, float, float]:
    """Fill `weights[low:high]`, growing outwards from the last peak until both ends are negligible.

    Returns low, high, the new peak, the log marginal likelihood and the second difference at the peak.
    """
    points = table.shape[1]
    everywhere = peak < 0
    peak = max(peak, 0)
    low = high = point = peak - peak % LANES
    top = -1e300
    while True:
        sum_rows(table, group, rows, point, weights)
        for lane in range(LANES):
            value = weights[np.uint64(point + lane)]
            peak = point + lane if value > top else peak
            top = max(top, value)
        low, high = min(low, point), max(high, point + LANES)
        if high < points and (everywhere or weights[high - 1] > top - NEGLIGIBLE):
            point = high
        elif low > 0 and weights[low] > top - NEGLIGIBLE:
            point = low - LANES
        else:
            break
    bend = 2 * top - weights[peak - 1] - weights[peak + 1] if low < peak < high - 1 else 0.0
    while low + LANES <= peak and weights[low + LANES - 1] < top - NEGLIGIBLE and not everywhere:
        low += LANES
    while high - LANES > peak and weights[high - LANES] < top - NEGLIGIBLE and not everywhere:
        high -= LANES
    total = 0.0
    for index in range(np.uint64(low), np.uint64(high)):
        weights[index] = _relative_weight(weights[index] - top)
        total += weights[index]
    share = 1 / total
    for index in range(np.uint64(low), np.uint64(high)):
        weights[index] *= share
    return low, high, peak, top + math.log(total), bend
