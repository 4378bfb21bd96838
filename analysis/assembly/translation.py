"""From each type of constraint to its rule."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from analysis.assembly.blueprint import Constraint
from analysis.assembly.catalogue import Catalogue
from analysis.assembly.conditions import Comparison, Junction
from analysis.assembly.rules import Rule, Unit, membership
from analysis.irt.arrays import Flags


def coverage(constraint: Constraint, catalogue: Catalogue) -> tuple[Flags, Flags]:
    """The items that a constraint covers, and those that lack an attribute which it needs of them."""
    everything = np.ones(len(catalogue), dtype=bool)
    covered, spared = constraint.parsed.evaluate(catalogue.attribute) if constraint.parsed else (everything, False)
    lacking = ~(covered | spared)
    if constraint.type in ("sum", "mean"):
        lacking |= covered & np.isnan(catalogue.attribute(constraint.attribute).numbers)
    elif constraint.type == "key_balance":
        lacking |= covered & ~catalogue.attribute("key").known
    elif constraint.attribute:
        lacking |= covered & ~catalogue.attribute(constraint.attribute).known
    if constraint.type == "pretest":
        return covered & ~catalogue.scored, lacking & ~catalogue.scored
    if constraint.type in ("enemy", "include", "exclude", "all_or_none", "reuse"):
        # Pretest items have no statistics yet, so a rule about statistics cannot be held against them.
        return covered, lacking & catalogue.scored
    return covered & ~lacking & catalogue.scored, lacking & catalogue.scored


class Translator:
    """Makes rules over a catalogue's items followed by `sets`, the positions of each stimulus's items."""

    def __init__(self, catalogue: Catalogue, sets: dict[str, list[int]]) -> None:
        self.catalogue, self.sets = catalogue, sets
        self.width = len(catalogue) + len(sets)

    def translate(self, constraint: Constraint, covered: Flags) -> Rule | None:
        """None where the constraint sets no limit on a single form."""
        name, everyone = constraint.name, {"": np.flatnonzero(covered).tolist()}
        lower, upper = constraint.limits
        match constraint.type:
            case "count" | "anchor":
                return self.rule(name, "items", self._groups(constraint.attribute, covered), lower, upper)
            case "pretest":
                return self.rule(name, "items", everyone, lower, lower if math.isinf(upper) else upper)
            case "share":
                groups = self._groups(constraint.attribute, covered)
                return self._shares(constraint, groups, self.catalogue.scored)
            case "key_balance":
                keys = {key: members for key, members in self._groups("key", covered).items() if "|" not in key}
                return self._shares(constraint, keys, self.catalogue.attribute("key").equals_any(keys) & covered)
            case "sum" | "mean":
                return self._measure(constraint, covered)
            case "enemy":
                return self.rule(name, "items", everyone, -math.inf, 1)
            case "include":
                wanted = max(int(covered.sum()) + len(self.absent_items(constraint)), 1)
                return self.rule(name, "items", everyone, wanted, wanted)
            case "exclude":
                return self.barring(name, covered)
            case "reuse":
                return self.barring(name, covered & (self.catalogue.attribute("uses").numbers >= upper))
            case "all_or_none":
                size = covered.sum() + len(self.absent_items(constraint))
                return self.rule(name, "together", everyone, size, size, bases=[everyone[""][:1]])
            case "stimuli":
                return self.rule(name, "stimuli", {"": list(self._stimulus_columns(covered).values())}, lower, upper)
            case "set_size":
                return self._set_sizes(constraint, covered)
        return None

    def rule(
        self,
        name: str,
        unit: Unit,
        groups: dict[str, list[int]],
        lower: ArrayLike,
        upper: ArrayLike,
        bases: Sequence[Sequence[int]] | None = None,
    ) -> Rule:
        groups = groups or {"": []}
        lowers, uppers = (np.broadcast_to(np.asarray(limit, dtype=float), len(groups)) for limit in (lower, upper))
        divisors = None if bases is None else membership(bases or [[]], self.width)
        return Rule(name, unit, list(groups), membership(list(groups.values()), self.width), lowers, uppers, divisors)

    def barring(self, name: str, barred: Flags, reason: str = "") -> Rule:
        groups = {self.catalogue.codes[position] + reason: [position] for position in np.flatnonzero(barred).tolist()}
        return self.rule(name, "barred", groups, -math.inf, 0)

    def absent_items(self, constraint: Constraint) -> list[str]:
        """Items that the condition asks for by code, and that the catalogue does not have."""
        parsed = constraint.parsed
        parts = parsed.parts if isinstance(parsed, Junction) and parsed.word == "or" else (parsed,)
        lists = (part.values for part in parts if isinstance(part, Comparison) and part.attribute == "item")
        return sorted({code for codes in lists for code in codes} - self.catalogue.positions.keys())

    def _groups(self, attribute: str, covered: Flags) -> dict[str, list[int]]:
        if not attribute:
            return {"": np.flatnonzero(covered).tolist()}
        holders = self.catalogue.attribute(attribute).holders
        groups = {value: [member for member in holders[value] if covered[member]] for value in sorted(holders)}
        return {value: members for value, members in groups.items() if members}

    def _shares(self, constraint: Constraint, groups: dict[str, list[int]], whole: Flags) -> Rule:
        bases = [np.flatnonzero(whole).tolist()] * len(groups)
        return self.rule(constraint.name, "share", groups, *constraint.limits, bases=bases)

    def _measure(self, constraint: Constraint, covered: Flags) -> Rule:
        values = np.where(covered, self.catalogue.attribute(constraint.attribute).numbers, 0.0)
        totals = sparse.csr_array(np.pad(values, (0, len(self.sets)))[None])
        bases = membership([np.flatnonzero(covered).tolist()], self.width) if constraint.type == "mean" else None
        lower, upper = np.array(constraint.limits)[:, None]
        return Rule(constraint.name, "number", [""], totals, lower, upper, bases)

    def _stimulus_columns(self, covered: Flags) -> dict[str, int]:
        numbered = enumerate(self.sets.items(), len(self.catalogue))
        return {stimulus: column for column, (stimulus, members) in numbered if covered[members].any()}

    def _set_sizes(self, constraint: Constraint, covered: Flags) -> Rule | None:
        columns = self._stimulus_columns(covered)
        if not columns:
            return None
        groups = {stimulus: self.sets[stimulus] for stimulus in columns}
        sizes = [len(members) for members in groups.values()]
        lower, upper = (sizes, sizes) if constraint.min is None and constraint.max is None else constraint.limits
        return self.rule(constraint.name, "items", groups, lower, upper, bases=[[c] for c in columns.values()])
