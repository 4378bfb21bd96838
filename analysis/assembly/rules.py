"""Constraints as arithmetic on a form's 0/1 vector. The solver and the verifier read the same rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from analysis.irt.arrays import Flags, Floats
from itembank.errors import name_some

SLACK = 1e-6

# How a rule's value reads. `barred` and `together` have no number worth showing.
Unit = Literal["items", "stimuli", "share", "number", "barred", "together"]


class Rows(NamedTuple):
    """lower <= matrix @ x <= upper."""

    matrix: sparse.csr_array
    lower: Floats
    upper: Floats


@dataclass(frozen=True)
class Check:
    """How a form stands against one constraint."""

    constraint: str
    met: bool
    needs: str
    has: str


@dataclass(frozen=True)
class Rule:
    """For each of `labels`: lower <= (totals @ x) / (bases @ x) <= upper. With no `bases` the divisor is 1.

    The vector x has an entry for each item of the catalogue, then one for each stimulus. A ratio of nothing to
    nothing meets its rule.
    """

    name: str
    unit: Unit
    labels: Sequence[str]
    totals: sparse.csr_array
    lower: Floats
    upper: Floats
    bases: sparse.csr_array | None = None

    @cached_property
    def rows(self) -> Rows:
        """A ratio becomes two blocks of rows, one for its lower limits and one for its upper."""
        if self.bases is None:
            return Rows(self.totals, self.lower, self.upper)
        limits = np.concatenate([self.lower, self.upper])
        finite, is_lower = np.isfinite(limits), np.arange(len(limits)) < len(self.lower)
        scaled_bases = sparse.diags_array(np.where(finite, limits, 0.0)) @ sparse.vstack([self.bases] * 2)
        matrix = sparse.csr_array(sparse.vstack([self.totals] * 2) - scaled_bases)
        return Rows(matrix, np.where(finite & is_lower, 0.0, -np.inf), np.where(finite & ~is_lower, 0.0, np.inf))

    def broken(self, form: Floats) -> Flags:
        matrix, lower, upper = self.rows
        values = matrix @ form
        outside = (values < lower - SLACK) | (values > upper + SLACK)
        return outside if self.bases is None else outside.reshape(2, -1).any(axis=0)

    def values(self, form: Floats) -> Floats:
        """NaN for a ratio with no divisor."""
        if self.bases is None:
            return self.totals @ form
        divisors = self.bases @ form
        return self.totals @ form / np.where(divisors > 0, divisors, np.nan)

    def show(self, value: float) -> str:
        return f"{100 * value:.4g}%" if self.unit == "share" else f"{round(value, 3) + 0:,.10g}"

    def needs(self, row: int) -> str:
        """One row's limits in words, such as "10 to 12 items"."""
        if self.unit in ("barred", "together"):
            return "none of its items" if self.unit == "barred" else "all of its items or none"
        lower, upper = self.lower[row], self.upper[row]
        if np.isinf(lower) or np.isinf(upper):
            words = f"at most {self.show(upper)}" if np.isinf(lower) else f"at least {self.show(lower)}"
        else:
            words = self.show(lower) if lower == upper else f"{self.show(lower)} to {self.show(upper)}"
        if self.unit not in ("items", "stimuli"):
            return words
        single = (lower if np.isinf(upper) else upper) == 1
        return f"{words} { ({'items': 'item', 'stimuli': 'stimulus'}[self.unit] if single else self.unit) }"

    def check(self, form: Floats) -> Check:
        broken, values = np.flatnonzero(self.broken(form)), self.values(form)
        alike = len(set(zip(self.lower, self.upper, strict=True))) == 1
        needs = self.needs(broken[0] if len(broken) else 0) if alike or len(broken) else "whole sets"
        if self.unit == "barred":
            has = name_some([self.labels[row] for row in broken.tolist()], 8) or "none"
        elif self.unit == "together":
            has = self.show((self.totals @ form)[0])
        elif self.labels[0]:
            needs += " each" if alike else ""
            shown = broken if len(broken) else np.flatnonzero(values > 0)
            has = name_some([f"{self.labels[row]}: {self.show(values[row])}" for row in shown.tolist()], 8) or "none"
        else:
            has = "none" if np.isnan(values[0]) else self.show(values[0])
        return Check(self.name, not len(broken), needs, has)


def stack(parts: Sequence[Rows]) -> Rows:
    matrices, lowers, uppers = zip(*parts, strict=True)
    return Rows(sparse.csr_array(sparse.vstack(matrices)), np.concatenate(lowers), np.concatenate(uppers))


def membership(groups: Sequence[Sequence[int]], width: int) -> sparse.csr_array:
    """A row for each group, with ones at its positions."""
    starts = np.cumsum([0, *map(len, groups)])
    columns = np.concatenate([np.zeros(0, dtype=np.int64), *(np.asarray(group, dtype=np.int64) for group in groups)])
    return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(groups), width))
