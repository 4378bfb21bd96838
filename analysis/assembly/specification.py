"""A blueprint applied to a catalogue: the rows that a solver needs, and the verdict on any form."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from analysis.assembly.blueprint import TYPES, Blueprint, Constraint
from analysis.assembly.catalogue import Catalogue
from analysis.assembly.rules import Check, Rows, Rule, membership, stack
from analysis.assembly.translation import Translator, coverage
from analysis.irt.arrays import Flags, Floats
from itembank.errors import Refusal, name_some

ENEMIES = "Enemy items"
PRETEST_ITEMS = "Pretest items outside the slots"


class Specification:
    """`rules` hold for each form alone. An item that lacks an attribute which a constraint uses is barred from forms,
    and named in `warnings`. The last `unwritten` calibrated items each stand for any number of items to be written.
    """

    def __init__(self, blueprint: Blueprint, catalogue: Catalogue, *, unwritten: int = 0) -> None:
        self.blueprint, self.catalogue = blueprint, catalogue
        self.sets = _stimulus_sets(catalogue) if blueprint.of_type("stimuli", "set_size") else {}
        self._translator = Translator(catalogue, self.sets)
        self.width = self._translator.width
        self.unwritten = np.zeros(self.width, dtype=bool)
        self.unwritten[len(catalogue.items) - unwritten : len(catalogue.items)] = True
        self.rules: list[Rule] = []
        self.warnings: list[str] = []
        self.covered: dict[str, Flags] = {}
        for constraint in blueprint.of_type(*TYPES):
            try:
                self._add(constraint)
            except Refusal as refusal:
                raise Refusal(f"{constraint.name}: {refusal.message}") from None
        self._add_standing_rules()

    def _add(self, constraint: Constraint) -> None:
        covered, lacking = coverage(constraint, self.catalogue)
        self.covered[constraint.name] = covered
        if rule := self._translator.translate(constraint, covered):
            self.rules.append(rule)
        if lacking.any() and constraint.type != "order":
            used = " or ".join(constraint.attributes_used)
            self.rules.append(self._translator.barring(constraint.name, lacking, f" (no {used})"))
            left_out = name_some(self.catalogue.codes_of(lacking))
            self.warnings.append(f"{constraint.name} uses {used}. These items lack it and are left out: {left_out}.")
        if absent := self._translator.absent_items(constraint):
            self.warnings.append(f"{constraint.name} names items that are not eligible: {name_some(absent)}.")
        elif constraint.condition and not covered.any():
            self.warnings.append(f"No eligible item meets the condition of {constraint.name}: {constraint.condition}.")

    def _add_standing_rules(self) -> None:
        catalogue = self.catalogue
        if catalogue.enemies:
            groups = {" and ".join(catalogue.codes[member] for member in group): group for group in catalogue.enemies}
            self.rules.append(self._translator.rule(ENEMIES, "items", groups, -math.inf, 1))
        if (unplaced := ~catalogue.scored & ~self.covered_by("pretest", "include")).any():
            self.rules.append(self._translator.barring(PRETEST_ITEMS, unplaced))

    def covered_by(self, *types: str) -> Flags:
        """The items that any constraint of these types covers."""
        covered = [self.covered[constraint.name] for constraint in self.blueprint.of_type(*types)]
        return np.any([np.zeros(len(self.catalogue), dtype=bool), *covered], axis=0)

    @cached_property
    def structure(self) -> Rows:
        """What is true of any form: it has a scored item, and uses a stimulus just when it has one of its items."""
        sets, first = list(self.sets.values()), len(self.catalogue)
        scored = membership([np.flatnonzero(self.catalogue.scored).tolist()], self.width)
        members = membership([[member] for members in sets for member in members], self.width)
        owners = membership([[column] for column, members in enumerate(sets, first) for _ in members], self.width)
        stimuli = membership([[column] for column in range(first, self.width)], self.width)
        matrix = sparse.csr_array(sparse.vstack([scored, owners - members, membership(sets, self.width) - stimuli]))
        lower = (np.arange(matrix.shape[0]) == 0).astype(float)
        return Rows(matrix, lower, np.full(len(lower), np.inf))

    def rows(self, rules: Iterable[Rule]) -> Rows:
        """The structure and these rules, except those that only bar items: `allowed` stands for them."""
        return stack([self.structure, *(rule.rows for rule in rules if rule.unit != "barred")])

    def allowed(self, rules: Iterable[Rule]) -> Flags:
        """The entries of a form's vector that none of these rules bars."""
        allowed = np.ones(self.width, dtype=bool)
        for rule in rules:
            if rule.unit == "barred":
                allowed[rule.totals.indices] = False
        return allowed

    def widened(self, values: Floats) -> Floats:
        """Rows x calibrated items, with zeros for the rest of a form's vector."""
        return np.pad(values, ((0, 0), (0, self.width - values.shape[1])))

    def vector(self, codes: Iterable[str]) -> Floats:
        form = np.zeros(self.width)
        np.add.at(form, self.catalogue.locate(codes), 1.0)
        if (form > 1).any():
            raise Refusal(f"A form cannot hold an item twice: {name_some(self.catalogue.codes_of(form > 1))}.")
        form[len(self.catalogue) :] = [form[members].any() for members in self.sets.values()]
        return form

    def verify(self, codes: Sequence[str]) -> list[Check]:
        """How a form stands against each constraint that one form can meet or break."""
        form = self.vector(codes)
        checks: dict[str, Check] = {}
        for rule in self.rules:
            if rule.name in checks and not rule.broken(form).any():
                continue
            check = rule.check(form)
            if first := checks.get(rule.name):
                check = Check(rule.name, False, first.needs, f"{first.has}, and holds {check.has}")
            checks[rule.name] = check
        return [check for check in checks.values() if not (check.constraint == PRETEST_ITEMS and check.met)]


def _stimulus_sets(catalogue: Catalogue) -> dict[str, list[int]]:
    holders = catalogue.attribute("stimulus").holders
    sets = {stimulus: [member for member in holders[stimulus] if catalogue.scored[member]] for stimulus in holders}
    return {stimulus: members for stimulus, members in sets.items() if members}
