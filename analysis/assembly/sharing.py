"""Limits that hold between the forms of one assembly: overlap and reuse."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from analysis.assembly.blueprint import Constraint
from analysis.assembly.program import Program
from analysis.assembly.rules import Check
from analysis.assembly.specification import Specification
from analysis.irt.arrays import Flags, Floats, Integers
from itembank.errors import name_some

NO_OVERLAP = Constraint("No overlap between the forms", "overlap", max=0)


class Block(NamedTuple):
    """The columns of one form, or of the sum of several."""

    columns: Integers
    forms: int


@dataclass(frozen=True)
class Sharing:
    """Anchors and items that the blueprint forces in never count as overlap."""

    specification: Specification
    constraints: Sequence[Constraint]

    @classmethod
    def of(cls, specification: Specification, forms: int) -> Self:
        """With no word on overlap or reuse, forms share nothing."""
        stated = specification.blueprint.of_type("overlap", "reuse")
        return cls(specification, (stated or [NO_OVERLAP]) if forms > 1 else [])

    def only(self, names: Collection[str]) -> Self:
        return type(self)(self.specification, [limit for limit in self.constraints if limit.name in names])

    @property
    def _counted(self) -> Integers:
        return self._existing(~self.specification.covered_by("anchor", "include"))

    def _existing(self, items: Flags) -> Integers:
        return np.flatnonzero(items & ~self.specification.unwritten[: len(items)])

    def _capacity(self, reuse: Constraint) -> tuple[Integers, Floats]:
        covered = self._existing(self.specification.covered[reuse.name])
        uses = self.specification.catalogue.attribute("uses").numbers[covered]
        return covered, np.maximum(reuse.limits[1] - uses, 0)

    def restrict(self, program: Program, blocks: Sequence[Block], earlier: Sequence[Floats]) -> None:
        """Hold the limits among `blocks` and the finished forms in `earlier`."""
        for limit in self.constraints:
            if limit.type == "reuse":
                self._cap(program, blocks, earlier, *self._capacity(limit))
            elif limit.max == 0:
                self._cap(program, blocks, earlier, self._counted, np.ones(1))
            else:
                self._limit_overlap(program, blocks, earlier, *limit.limits)

    def _cap(
        self, program: Program, blocks: Sequence[Block], earlier: Sequence[Floats], items: Integers, capacity: Floats
    ) -> None:
        left = np.maximum(capacity - sum((form[items] for form in earlier), np.zeros(len(items))), 0)
        for block in blocks:
            program.upper[block.columns[items]] = np.minimum(program.upper[block.columns[items]], left)
        if len(blocks) > 1:
            program.add_rows([(block.columns[items], 1.0) for block in blocks], upper=left)

    def _limit_overlap(
        self, program: Program, blocks: Sequence[Block], earlier: Sequence[Floats], lower: float, upper: float
    ) -> None:
        items = self._counted
        ones = np.ones((1, len(items)))
        for form in earlier:
            for block in blocks:
                program.add_rows([(block.columns[items], form[None, items])], block.forms * lower, block.forms * upper)
        forms = sum(block.forms for block in blocks)
        if forms == len(blocks):
            for first, second in combinations([block.columns[items] for block in blocks], 2):
                both = program.add_columns(len(items), integer=False)
                program.add_rows([(both, 1.0), (first, -1.0), (second, -1.0)], lower=-1)
                for one in (first, second) if lower > 0 else ():
                    program.add_rows([(both, 1.0), (one, -1.0)], upper=0)
                program.add_rows([(both, ones)], lower, upper)
        elif np.isfinite(upper):
            # An item in u forms is shared by u(u - 1)/2 pairs, which these lines bound from below.
            pairs = program.add_columns(len(items), integer=False)
            for uses in range(1, forms):
                terms = [(block.columns[items], float(uses)) for block in blocks]
                program.add_rows([*terms, (pairs, -1.0)], upper=uses * (uses + 1) / 2)
            program.add_rows([(pairs, ones)], upper=upper * forms * (forms - 1) / 2)

    def verify(self, form: Floats, others: Sequence[Floats]) -> list[Check]:
        """How one form stands beside the others."""
        checks = []
        for limit in self.constraints:
            lower, upper = limit.limits
            if limit.type == "reuse":
                items, capacity = self._capacity(limit)
                over = items[(form[items] > 0) & (np.sum([form, *others], axis=0)[items] > capacity)]
                names = name_some([self.specification.catalogue.codes[item] for item in over], 8)
                has = f"in more: {names}" if names else "none in more"
                checks.append(Check(limit.name, not names, f"each item in at most {upper:g} forms", has))
            else:
                counted = self._counted
                shared = [form[counted] @ other[counted] for other in others]
                amount = f"{max(lower, 0):g} to {upper:g}" if np.isfinite(upper) else f"at least {lower:g}"
                needs = f"{amount if upper else 'no'} items shared with each other form"
                met = bool(lower <= min(shared) and max(shared) <= upper)
                checks.append(Check(limit.name, met, needs, ", ".join(f"{count:g}" for count in shared)))
        return checks


def check_sharing(specification: Specification, form: Sequence[str], others: Sequence[Sequence[str]]) -> list[Check]:
    """How a form stands against the limits on overlap and reuse, beside the other forms of its assembly."""
    vectors = [specification.vector(other) for other in others]
    return Sharing.of(specification, 1 + len(others)).verify(specification.vector(form), vectors)
