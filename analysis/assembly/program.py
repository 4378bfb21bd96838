"""A mixed-integer program, built block by block and solved by HiGHS."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, sparse

from analysis.assembly.rules import Rows, stack
from analysis.irt.arrays import Flags, Floats, Integers
from itembank.errors import Refusal

MAX_TIME_LIMIT = 3600.0
_INFEASIBLE = 2


class Clock:
    """The time left for a whole job."""

    def __init__(self, time_limit: float) -> None:
        if not 0 < time_limit <= MAX_TIME_LIMIT:
            raise Refusal(f"The time limit must be above 0 and at most {MAX_TIME_LIMIT:,.0f} seconds.")
        self.time_limit = time_limit
        self._end = time.monotonic() + time_limit

    @property
    def left(self) -> float:
        return max(self._end - time.monotonic(), 0.0)

    def expired(self) -> Refusal:
        return Refusal(
            f"The solver stopped at its time limit of {self.time_limit:g} s before it found a result that meets the "
            "blueprint. Allow more time, or loosen the blueprint."
        )


@dataclass(frozen=True)
class Solution:
    """`values` is None when nothing was found: for good if `infeasible`, otherwise for lack of time or nodes.

    No solution is better than `bound`. A relaxation's `reduced_costs` say how far taking each column lowers it.
    """

    values: Floats | None
    infeasible: bool = False
    objective: float = -np.inf
    bound: float = np.inf
    reduced_costs: Floats | None = None


class Program:
    """Maximises `gains` @ x. Add every column and row before the first solve; bounds and gains may change later."""

    def __init__(self) -> None:
        self.lower, self.upper, self.gains = np.zeros(0), np.zeros(0), np.zeros(0)
        self.integer: Flags = np.zeros(0, dtype=bool)
        self._blocks: list[tuple[Sequence[tuple[Integers, Any]], ArrayLike, ArrayLike]] = []

    def add_columns(
        self, count: int, *, lower: ArrayLike = 0.0, upper: ArrayLike = np.inf, gain: ArrayLike = 0.0, integer: bool
    ) -> Integers:
        columns = np.arange(count) + len(self.gains)
        self.lower = np.append(self.lower, np.broadcast_to(lower, count))
        self.upper = np.append(self.upper, np.broadcast_to(upper, count))
        self.gains = np.append(self.gains, np.broadcast_to(gain, count))
        self.integer = np.append(self.integer, np.full(count, integer))
        return columns

    def add_rows(
        self, terms: Sequence[tuple[Integers, Any]], lower: ArrayLike = -np.inf, upper: ArrayLike = np.inf
    ) -> None:
        """lower <= sum of matrix @ x[columns] <= upper. A number in place of a matrix is that multiple of identity."""
        self._blocks.append((terms, lower, upper))

    def add_soft_rows(self, columns: Integers, matrix: Any, lower: Any, upper: Any, costs: ArrayLike) -> None:
        """Rows that may stray past their limits, at `costs` for each unit."""
        under, over = (self.add_columns(len(lower), gain=np.negative(costs), integer=False) for _ in range(2))
        self.add_rows([(columns, matrix), (under, 1.0), (over, -1.0)], lower, upper)

    @cached_property
    def _rows(self) -> Rows:
        parts = []
        for terms, lower, upper in self._blocks:
            matrix: Any = sum(self._placed(columns, block) for columns, block in terms)
            parts.append(Rows(matrix, *(np.broadcast_to(limit, matrix.shape[0]) for limit in (lower, upper))))
        return stack(parts)

    def _placed(self, columns: Integers, block: Any) -> Any:
        entries = sparse.coo_array(block * sparse.eye_array(len(columns)) if np.ndim(block) == 0 else block)
        shape = entries.shape[0], len(self.gains)
        return sparse.csr_array((entries.data.astype(float), (entries.row, columns[entries.col])), shape=shape)

    def _without_unused(self, omit: Flags | None) -> tuple[Flags, Rows]:
        used = (self.upper != 0) | (self.lower != 0)
        if omit is not None:
            used &= ~omit
        used[0] = True  # HiGHS needs one column
        matrix, lower, upper = self._rows
        return used, Rows(matrix[:, used], lower, upper)

    def solve(
        self, seconds: float, *, gap: float = 0.0, nodes: int | None = None, omit: Flags | None = None
    ) -> Solution:
        """Stop within a relative `gap` of the best, or after `nodes`. Columns in `omit` stay at 0."""
        if seconds <= 0:
            return Solution(None)
        used, rows = self._without_unused(omit)
        options: Any = {"time_limit": seconds, "mip_rel_gap": gap, "node_limit": nodes}
        upper = self.upper if omit is None else np.where(omit, 0.0, self.upper)
        result = optimize.milp(
            -self.gains[used],
            integrality=self.integer[used].astype(int),
            bounds=optimize.Bounds(self.lower[used], upper[used]),
            constraints=optimize.LinearConstraint(*rows),
            options=options,
        )
        if result.x is None:
            return Solution(None, infeasible=result.status == _INFEASIBLE)
        values = _spread(result.x, used)
        values[self.integer] = values[self.integer].round()
        bound = result.fun if result.mip_dual_bound is None else result.mip_dual_bound
        return Solution(values, objective=-result.fun, bound=-bound)

    def relax(self, seconds: float) -> Solution:
        """Solve with fractions allowed."""
        if seconds <= 0:
            return Solution(None)
        used, (matrix, lower, upper) = self._without_unused(None)
        fixed = lower == upper
        capped, floored = np.isfinite(upper) & ~fixed, np.isfinite(lower) & ~fixed
        limits: Any = sparse.vstack([matrix[capped], -matrix[floored]])
        options: Any = {"time_limit": seconds, "presolve": False}
        bounds: Any = np.column_stack([self.lower[used], self.upper[used]])
        result = optimize.linprog(
            -self.gains[used],
            A_ub=limits,
            b_ub=np.concatenate([upper[capped], -lower[floored]]),
            A_eq=matrix[fixed],
            b_eq=lower[fixed],
            bounds=bounds,
            options=options,
        )
        if not result.success or result.x is None or result.fun is None:
            return Solution(None, infeasible=result.status == _INFEASIBLE)
        costs = np.where(used, _spread(result.lower.marginals, used), np.inf)
        return Solution(_spread(result.x, used), objective=-result.fun, bound=-result.fun, reduced_costs=costs)


def _spread(values: Floats, used: Flags) -> Floats:
    spread = np.zeros(len(used))
    spread[used] = values
    return spread
