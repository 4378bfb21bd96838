"""The score frequencies that classical equating starts from. Position i along an axis counts raw score i."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Floats
from itembank.errors import Refusal


@dataclass(frozen=True)
class EquatingDesign:
    """Two groups' tables of raw score x anchor score, which have one column where there is no anchor.

    Build one with `random_groups`, `single_group` or `anchor_groups`. `pairs` is a single group's joint table.
    """

    new: Floats
    base: Floats
    internal: bool = False
    pairs: Floats | None = None

    @classmethod
    def random_groups(cls, new: ArrayLike, base: ArrayLike) -> Self:
        """From each form's counts of candidates at raw scores 0, 1, ... up to its maximum."""
        return cls(_checked(new, 1, "new form's")[:, None], _checked(base, 1, "base form's")[:, None])

    @classmethod
    def single_group(cls, pairs: ArrayLike) -> Self:
        """From counts of new score x base score, for candidates who took both forms."""
        pairs = _checked(pairs, 2, "single group's")
        return cls(pairs.sum(axis=1)[:, None], pairs.sum(axis=0)[:, None], pairs=pairs)

    @classmethod
    def anchor_groups(cls, new: ArrayLike, base: ArrayLike, *, internal: bool = True) -> Self:
        """From each group's counts of raw score x anchor score. An `internal` anchor counts toward the raw score."""
        design = cls(_checked(new, 2, "new form's"), _checked(base, 2, "base form's"), internal)
        if design.new.shape[1] != design.base.shape[1]:
            raise Refusal("Both groups' tables need the same anchor scores.")
        if any(table[~design.possible(table)].any() for table in (design.new, design.base)):
            raise Refusal("Some candidates' scores are impossible if the anchor counts toward the raw score.")
        return design

    @property
    def has_anchor(self) -> bool:
        return self.new.shape[1] > 1

    @property
    def name(self) -> str:
        if self.has_anchor:
            return "internal anchor" if self.internal else "external anchor"
        return "random groups" if self.pairs is None else "single group"

    @property
    def anchor_gap(self) -> float:
        """The new group's mean anchor score less the base group's, in pooled standard deviations."""
        scores, means, variances = np.arange(self.new.shape[1]), [], []
        for counts in (self.new.sum(axis=0), self.base.sum(axis=0)):
            means.append(np.average(scores, weights=counts))
            variances.append(np.average((scores - means[-1]) ** 2, weights=counts))
        return float((means[0] - means[1]) / np.sqrt(max(np.mean(variances), 1e-12)))

    def possible(self, table: Floats) -> np.ndarray:
        """Which cells of a table can hold anyone."""
        rest = np.subtract.outer(np.arange(table.shape[0]), np.arange(table.shape[1]))
        return (rest >= 0) & (rest <= table.shape[0] - table.shape[1]) | (not self.internal)

    def reversed(self) -> Self:
        """The design for equating the base form to the new one."""
        return type(self)(self.base, self.new, self.internal, None if self.pairs is None else self.pairs.T)

    def resampled(self, rng: np.random.Generator) -> Self:
        """Draw the same number of candidates from each group, with replacement."""
        if self.pairs is None:
            return type(self)(_redrawn(self.new, rng), _redrawn(self.base, rng), self.internal)
        pairs = _redrawn(self.pairs, rng)
        return type(self)(pairs.sum(axis=1)[:, None], pairs.sum(axis=0)[:, None], pairs=pairs)


def tally(scores: ArrayLike, maxima: ArrayLike) -> Floats:
    """Count candidates by their scores. `scores` has one row for each score, whose maximum is in `maxima`."""
    rows, shape = np.atleast_2d(scores), np.atleast_1d(maxima).astype(int) + 1
    if len(rows) != len(shape) or not all(np.isin(rows[i], np.arange(size)).all() for i, size in enumerate(shape)):
        raise Refusal("Each score must be a whole number from 0 to its maximum.")
    cells = np.ravel_multi_index(tuple(rows.astype(int)), tuple(shape))
    return np.bincount(cells, minlength=shape.prod()).reshape(shape).astype(float)


def _checked(counts: ArrayLike, axes: int, whose: str) -> Floats:
    counts = np.asarray(counts, dtype=float)
    if counts.ndim != axes or min(counts.shape) < 2 or not np.isfinite(counts).all() or (counts < 0).any():
        raise Refusal(
            f"The {whose} frequencies must be a {axes}-way table of counts, with two or more scores each way."
        )
    if counts.sum() < 2:
        raise Refusal(f"The {whose} frequencies must count at least two candidates.")
    return counts


def _redrawn(counts: Floats, rng: np.random.Generator) -> Floats:
    occupied, drawn = np.flatnonzero(counts > 0), np.zeros(counts.size)
    weights = counts.take(occupied)
    drawn[occupied] = rng.multinomial(round(weights.sum()), weights / weights.sum())
    return drawn.reshape(counts.shape)
