"""The program for some forms, and the search that solves it on a small core of promising items."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from analysis.assembly.criterion import Criterion
from analysis.assembly.program import Clock, Program, Solution
from analysis.assembly.rules import Rule
from analysis.assembly.sharing import Block
from analysis.assembly.specification import Specification
from analysis.irt.arrays import Flags, Floats, Integers

PROOF_GAP = 1e-6
SMALLEST_CORE = 400
NODES = 2000
LONGEST_FORM = 10_000


class FormModel:
    """A block of columns for each of `sizes`: 1 is a form, and n is the sum of n forms, with its limits times n.

    A sum is fractional unless `whole`. It relaxes its n forms, since whatever they can do, it can.
    """

    def __init__(
        self, specification: Specification, rules: Sequence[Rule], sizes: Sequence[int], *, whole: Sequence[bool]
    ) -> None:
        self.specification = specification
        self.program = Program()
        self.blocks: list[Block] = []
        matrix, lower, upper = specification.rows(rules)
        copies = specification.allowed(rules) * np.where(specification.unwritten, LONGEST_FORM, 1)
        for forms, integer in zip(sizes, whole, strict=True):
            columns = self.program.add_columns(specification.width, upper=forms * copies, integer=integer)
            self.program.add_rows([(columns, matrix)], forms * lower, forms * upper)
            self.blocks.append(Block(columns, forms))

    def pursue(self, criterion: Criterion) -> None:
        """Maximise the merit of the weakest block."""
        whole = criterion.goal.objective == "shortest"
        merit = self.program.add_columns(1, lower=-np.inf, gain=1.0, integer=whole)
        for columns, forms in self.blocks:
            terms = [(columns, criterion.rows), (merit, -forms * criterion.scales[:, None])]
            self.program.add_rows(terms, lower=forms * criterion.offsets)

    def prefer(self, matrix: sparse.csr_array | Floats, lower: Floats, upper: Floats, costs: Floats | float) -> None:
        """Charge each form `costs` for each unit by which a row strays past its limits."""
        for columns, forms in self.blocks:
            self.program.add_soft_rows(columns, matrix, forms * lower, forms * upper, costs / forms)

    def forms(self, solution: Solution) -> list[Floats]:
        """Each block's mean form."""
        return [] if solution.values is None else [solution.values[columns] / forms for columns, forms in self.blocks]

    def search(self, clock: Clock, *, gap: float, prove: bool = False, share: float = 1.0) -> Solution:
        """The best solution found, within `gap` of the best there is unless time runs out.

        Taking an item costs at least its reduced cost in the relaxation, so a core of the cheapest items is tried
        first, and the bound allows for those left out. With `prove`, a fixed number of nodes goes into closing the
        gap altogether. Only `share` of the time left goes into bettering a solution.
        """
        spare = clock.left * (1 - share)
        relaxed = self.program.relax(clock.left)
        if relaxed.values is None:
            return relaxed
        costs, ranks = self._ranked(relaxed)
        best, bound = Solution(None), relaxed.bound
        size = max(SMALLEST_CORE, int(1.75 * relaxed.values[self._item_columns].sum()))
        target_gap, nodes = PROOF_GAP if prove else gap, NODES
        while True:
            outside = (ranks >= size) | (costs > relaxed.bound - best.objective + PROOF_GAP) | np.isinf(costs)
            beyond = relaxed.bound - costs[outside].min(initial=np.inf)
            seconds = clock.left - spare if best.values is not None else clock.left
            found = self.program.solve(seconds, gap=target_gap, nodes=nodes, omit=self._columns_of(outside))
            if found.infeasible and np.isinf(beyond):
                return found
            bound = min(bound, max(-np.inf if found.infeasible else found.bound, beyond))
            best = max(best, found, key=lambda solution: solution.objective)
            left = (bound - best.objective) / max(abs(bound), 1e-9)
            stalled = found.bound - found.objective > 2 * target_gap * abs(found.objective)
            if left <= target_gap or (left <= gap and (stalled or size >= 4 * SMALLEST_CORE)):
                break
            if clock.left <= (spare if best.values is not None else 0):
                break
            if stalled:
                target_gap, nodes = gap, nodes * 4
            elif found.values is not None and beyond <= found.bound:
                break
            size *= 4 if not stalled or beyond > found.bound else 1
            size *= 4 if found.values is None and not found.infeasible else 1
        return replace(best, bound=bound)

    @property
    def _item_columns(self) -> Integers:
        return np.array([block.columns[: len(self.specification.catalogue)] for block in self.blocks])

    def _ranked(self, relaxed: Solution) -> tuple[Floats, Integers]:
        """Each item's reduced cost, and its rank by that among the scored items or among the pretest items."""
        assert relaxed.values is not None
        assert relaxed.reduced_costs is not None
        costs = relaxed.reduced_costs[self._item_columns].min(axis=0)
        taken = relaxed.values[self._item_columns].sum(axis=0)
        # A fixed shuffle breaks ties, since a bank's own order often runs through one content area at a time.
        order = np.lexsort((np.random.default_rng(0).random(len(costs)), costs.round(9), taken <= 1e-9))
        scored = self.specification.catalogue.scored[order]
        ranks = np.empty(len(costs), dtype=np.int64)
        ranks[order] = np.where(scored, scored.cumsum(), (~scored).cumsum()) - 1
        return costs, np.where(taken > 1e-9, 0, ranks)

    def _columns_of(self, items: Flags) -> Flags:
        columns = np.zeros(len(self.program.gains), dtype=bool)
        columns[self._item_columns[:, items]] = True
        return columns
