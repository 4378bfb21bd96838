"""The passes over every response from which the diagnostics are computed."""

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Floats, Integers
from analysis.irt.compiled import kernel
from analysis.irt.scores import Scores


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """top / bottom, with NaN where the bottom is not above 0."""
    bottom = np.asarray(bottom, dtype=float)
    return np.asarray(top) / np.where(bottom > 0, bottom, np.nan)


def root(value: ArrayLike) -> Floats:
    """The square root of a variance that rounding may have left just under 0."""
    return np.sqrt(np.maximum(value, 0.0))


def category_count(scores: Scores) -> int:
    return int(scores.values.max(initial=1)) + 1


def per_response(scores: Scores, by_candidate: np.ndarray) -> np.ndarray:
    return np.repeat(by_candidate, np.diff(scores.starts))


def candidate_sums(scores: Scores, by_category: Floats) -> Floats:
    """Look each response up in an items x categories table, and add up each candidate's entries."""
    return _candidate_sums(scores.starts, scores.items, scores.values, np.ascontiguousarray(by_category, dtype=float))


def count_in_cells(scores: Scores, cells: Integers, cell_count: int) -> Floats:
    """Responses by item x cell x category, given each candidate's cell. A negative cell is left out."""
    counts = np.zeros((scores.item_count, cell_count, category_count(scores)))
    _count_in_cells(scores.starts, scores.items, scores.values, cells.astype(np.int64), counts)
    return counts


def category_counts(scores: Scores) -> Floats:
    """Responses by item x category."""
    return count_in_cells(scores, np.zeros(scores.candidate_count, dtype=np.int64), 1)[:, 0]


def sum_rows(scores: Scores, rows: Floats, candidates: Integers, categories: int) -> Floats:
    """Add the row of each of `candidates` to every answer that they gave: item x category x column of `rows`."""
    sums = np.zeros((scores.item_count, categories, rows.shape[1]))
    _sum_rows(scores.starts, scores.items, scores.values, np.ascontiguousarray(rows), candidates, sums)
    return sums


def category_moments(scores: Scores, measure: Floats) -> Floats:
    """The count, sum and sum of squares of a measure of each response, as 3 x items x categories. NaN is left out."""
    moments = np.zeros((3, scores.item_count, category_count(scores)))
    _category_moments(scores.items, scores.values, measure, moments)
    return moments


@kernel()
def _candidate_sums(starts: Integers, items: Integers, values: Integers, table: Floats) -> Floats:
    sums = np.zeros(len(starts) - 1)
    for candidate in range(len(sums)):
        for response in range(starts[candidate], starts[candidate + 1]):
            sums[candidate] += table[items[response], values[response]]
    return sums


@kernel()
def _count_in_cells(starts: Integers, items: Integers, values: Integers, cells: Integers, counts: Floats) -> None:
    for candidate in range(len(cells)):
        if cells[candidate] >= 0:
            for response in range(starts[candidate], starts[candidate + 1]):
                counts[items[response], cells[candidate], values[response]] += 1.0


@kernel()
def _sum_rows(
    starts: Integers, items: Integers, values: Integers, rows: Floats, candidates: Integers, sums: Floats
) -> None:
    for row in range(len(candidates)):
        for response in range(starts[candidates[row]], starts[candidates[row] + 1]):
            item, value = items[response], values[response]
            for column in range(rows.shape[1]):
                sums[item, value, column] += rows[row, column]


@kernel()
def _category_moments(items: Integers, values: Integers, measure: Floats, moments: Floats) -> None:
    for response in range(len(items)):
        item, value, x = items[response], values[response], measure[response]
        if not np.isnan(x):
            moments[0, item, value] += 1.0
            moments[1, item, value] += x
            moments[2, item, value] += x * x
