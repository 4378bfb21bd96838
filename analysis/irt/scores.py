"""Item scores, stored by candidate with only the items that each one was given."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Flags, Integers
from itembank.errors import Refusal

NOT_PRESENTED = -1
MAX_SCORE = 100


@dataclass(frozen=True)
class Scores:
    """Candidate i scored `values[starts[i]:starts[i + 1]]` on the same slice of `items`, in any item order."""

    starts: Integers  # int64, one more than the candidates
    items: Integers  # int32 column numbers
    values: Integers  # int8
    item_count: int

    @classmethod
    def of(cls, scores: Scores | ArrayLike) -> Scores:
        """Accept a candidates x items matrix, in which -1 or NaN is an item not presented."""
        if isinstance(scores, Scores):
            return scores
        matrix = _checked_matrix(scores)
        present = matrix >= 0
        columns = np.broadcast_to(np.arange(matrix.shape[1], dtype=np.int32), matrix.shape)
        starts = np.concatenate([[0], np.cumsum(np.count_nonzero(present, axis=1))])
        return cls(starts, columns[present], matrix[present], matrix.shape[1])

    @property
    def candidate_count(self) -> int:
        return len(self.starts) - 1

    def candidates(self) -> Integers:
        """The row number of each response."""
        return np.repeat(np.arange(self.candidate_count, dtype=np.int32), np.diff(self.starts))

    def matrix(self) -> Integers:
        """Candidates x items, with -1 for an item not presented."""
        matrix = np.full((self.candidate_count, self.item_count), NOT_PRESENTED, dtype=np.int8)
        matrix[self.candidates(), self.items] = self.values
        return matrix

    def keep_responses(self, keep: Flags) -> Self:
        """The same rows and columns, with only the responses marked."""
        starts = np.concatenate([[0], np.cumsum(keep)])[self.starts]
        return type(self)(starts, self.items[keep], self.values[keep], self.item_count)

    def keep_candidates(self, keep: Flags) -> Self:
        lengths = np.diff(self.starts)
        responses = np.repeat(keep, lengths)
        starts = np.concatenate([[0], np.cumsum(lengths[keep])])
        return type(self)(starts, self.items[responses], self.values[responses], self.item_count)

    def keep_items(self, keep: Flags) -> Self:
        """Only the columns marked, renumbered in their order."""
        if keep.all():
            return self
        kept = self.keep_responses(keep[self.items])
        columns = (np.cumsum(keep) - 1).astype(np.int32)
        return type(self)(kept.starts, columns[kept.items], kept.values, int(keep.sum()))


def _checked_matrix(scores: ArrayLike) -> Integers:
    matrix = np.asarray(scores)
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise Refusal("Scores must be a matrix of numbers, with a row per candidate and a column per item.")
    if matrix.dtype.kind == "f":
        matrix = np.where(np.isnan(matrix), NOT_PRESENTED, matrix)
    whole = matrix.dtype.kind != "f" or np.array_equal(matrix, np.rint(matrix))
    if matrix.size and not (whole and matrix.min() >= NOT_PRESENTED and matrix.max() <= MAX_SCORE):
        row, column = np.argwhere(~np.isin(matrix, np.arange(NOT_PRESENTED, MAX_SCORE + 1)))[0]
        raise Refusal(
            f"scores[{row}, {column}] is {matrix[row, column]}. A score is a whole number from 0 to "
            f"{MAX_SCORE}, or -1 or NaN for an item not presented."
        )
    return matrix.astype(np.int8, copy=False)
