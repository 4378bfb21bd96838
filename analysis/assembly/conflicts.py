"""Why a blueprint cannot be met: a smallest set of conflicting constraints, and the nearest relaxation."""

import contextlib
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain, product

import numpy as np

from analysis.assembly.model import FormModel
from analysis.assembly.program import Clock, Program
from analysis.assembly.rules import Rule, stack
from analysis.assembly.sharing import Sharing
from analysis.assembly.specification import ENEMIES, Specification
from analysis.irt.arrays import Floats
from itembank.errors import Problem, Refusal, name_some

_PROOF_ROUNDS = 60
_SUSPECTS = 8
# Developers would sooner move a content count than the form's length, and that sooner than admit a barred item.
_LENGTH_COST, _FIRM_COST = 3.0, 10.0


@dataclass(frozen=True)
class Conflict:
    """`constraints` cannot all hold, though any fewer can; `smallest` says that no smaller conflict exists.

    `relaxation` lists the changes that bring the whole blueprint within reach at the least cost in items.
    """

    constraints: list[str]
    smallest: bool
    explanation: str
    relaxation: list[str]


class Infeasible(Refusal):
    """No form meets the blueprint. `conflict` says why."""

    def __init__(self, conflict: Conflict, warnings: Sequence[str] = ()) -> None:
        lines = [*(f"Nearest relaxation: {change}" for change in conflict.relaxation), *warnings]
        super().__init__(f"The blueprint cannot be met. {conflict.explanation}", map(Problem, lines))
        self.conflict = conflict


class _OutOfTimeError(Exception):
    pass


def diagnose(specification: Specification, targets: Sequence[Rule], count: int, clock: Clock) -> Infeasible:
    """Explain why `count` forms cannot be had. When time runs out, the conflict found so far is given."""
    doctor = _Diagnosis(specification, targets, count, clock)
    explanation, relaxation, smallest = "", [], False
    with contextlib.suppress(_OutOfTimeError):
        doctor.choose_model()
        doctor.shrink()
        explanation = doctor.explain()
        relaxation = doctor.nearest_relaxation()
        smallest = doctor.prove_smallest()
        explanation = doctor.explain()
    explanation = explanation or f"Time ran out while narrowing the conflict down from: {name_some(doctor.conflict)}."
    return Infeasible(Conflict(doctor.conflict, smallest, explanation, relaxation), specification.warnings)


class _Diagnosis:
    def __init__(self, specification: Specification, targets: Sequence[Rule], count: int, clock: Clock) -> None:
        self.specification, self.count, self.clock = specification, count, clock
        self.rules = [*specification.rules, *targets]
        self.sharing = Sharing.of(specification, count)
        names = [rule.name for rule in self.rules] + [constraint.name for constraint in self.sharing.constraints]
        self.names = list(dict.fromkeys(names))
        self.lengths = {constraint.name for constraint in specification.blueprint.lengths}
        self.conflict = self.names
        self.sizes, self.whole = [count], False

    def choose_model(self) -> None:
        """Settle on the quickest model that shows the fault: one form before several, fractions before wholes."""
        for forms, whole in ((1, False), (self.count, False), (1, True)):
            self.sizes, self.whole = [forms], whole
            if self._solve(self.names) is None:
                return
        self.sizes = [1] * self.count

    def _solve(
        self, firm: Collection[str], soft: Collection[str] = (), *, whole: bool = False, several: bool = False
    ) -> list[Floats] | None:
        """Forms that meet the `firm` constraints and stray least from the `soft` ones, or None."""
        sizes = [self.count] if several and self.sizes == [1] else self.sizes
        rules = [rule for rule in self.rules if rule.name in firm]
        model = FormModel(self.specification, rules, sizes, whole=[whole or self.whole] * len(sizes))
        if sum(sizes) > 1:
            self.sharing.only(firm).restrict(model.program, model.blocks, ())
        if yielding := [rule for rule in self.rules if rule.name in soft]:
            costs = np.concatenate([self._costs(rule) for rule in yielding])
            model.prefer(*stack([rule.rows for rule in yielding]), costs)
        if whole or self.whole:
            solution = model.search(self.clock, gap=0.01, share=0.25)
        else:
            solution = model.program.relax(self.clock.left)
        if solution.values is None and not solution.infeasible:
            raise _OutOfTimeError
        return model.forms(solution) or None

    def _costs(self, rule: Rule) -> Floats:
        """What a unit of straying costs in each row, so that all count in items."""
        entries = np.abs(rule.totals.data)
        forced = {constraint.name for constraint in self.specification.blueprint.of_type("include", "enemy")}
        cost = 1.0
        if rule.unit in ("barred", "together") or rule.name in (*forced, ENEMIES):
            cost = _FIRM_COST
        elif rule.name in self.lengths:
            cost = _LENGTH_COST
        elif rule.unit == "number" and entries.any():
            cost = 1 / entries.mean()
        return np.full(len(rule.rows.lower), cost)

    def shrink(self) -> None:
        """Drop blocks of constraints, then single ones, for as long as the rest still conflict."""
        size = len(self.conflict)
        while size > 1:
            size = math.ceil(size / 2)
            for block in [self.conflict[start : start + size] for start in range(0, len(self.conflict), size)]:
                rest = [name for name in self.conflict if name not in block]
                if self._solve(rest) is None:
                    self.conflict = rest

    def prove_smallest(self) -> bool:
        """Look for a smaller conflict. Any conflict holds one of the constraints that a given form breaks."""
        broken_sets: list[set[str]] = []
        for _ in range(_PROOF_ROUNDS):
            candidate = self._smallest_hitting(broken_sets)
            if len(candidate) >= len(self.conflict):
                return True
            forms = self._solve(candidate, set(self.names) - set(candidate))
            if forms is None:
                self.conflict = candidate
                return True
            between = {limit.name for limit in self.sharing.constraints if sum(self.sizes) > 1}
            broken_sets.append((self._broken(forms) | between) - set(candidate))
        return False

    def _smallest_hitting(self, sets: Sequence[set[str]]) -> list[str]:
        if not sets:
            return []
        program = Program()
        picks = program.add_columns(len(self.names), upper=1, gain=-1, integer=True)
        program.add_rows([(picks, np.array([[name in names for name in self.names] for names in sets]))], lower=1)
        values = program.solve(self.clock.left).values
        if values is None:
            raise _OutOfTimeError
        return [name for name, picked in zip(self.names, values, strict=True) if picked]

    def explain(self) -> str:
        """Blame the most particular constraint, and say how near to it the others let a form come."""
        rules = [rule for rule in self.rules if rule.name in self.conflict]
        if not rules:
            return f"{name_some(self.conflict)} cannot hold for {self.count} forms."
        blamed = min(rules, key=self._generality).name
        others = [name for name in self.conflict if name != blamed]
        counting = all(rule.unit == "barred" for rule in rules if rule.name != blamed)

        given, forms = self._nearest(blamed, others)
        misses = [(rule, form) for form in forms for rule in rules if rule.name == blamed and rule.broken(form).any()]
        together = f"{name_some(self.conflict)} cannot {'all' if len(others) > 1 else 'both'} hold"
        together += f" in {self.count} forms." if sum(self.sizes) > 1 else "."
        if not misses:
            return together
        rule, form = misses[0]
        row = int(rule.broken(form).argmax())
        if rule.unit in ("barred", "together"):
            return f"{together} {blamed} needs {rule.needs(row)}, but gets {rule.check(form).has}."
        subject = f"{blamed} ({rule.labels[row]})" if rule.labels[row] else blamed
        value, under = rule.values(form)[row], f" under {name_some(given)}" if given else ""
        if counting and rule.unit == "items" and rule.bases is None and value < rule.lower[row]:
            eligible = int((rule.totals @ self.specification.allowed(rules))[row])
            needs = rule.needs(row) + (f" in each of {self.count} forms" if sum(self.sizes) > 1 else "")
            bars = [other.name for other in rules if other.name in others]
            after = f" after {name_some(bars)}" if bars else ""
            return f"{subject} needs {needs}; {eligible:,} {'is' if eligible == 1 else 'are'} eligible{after}."
        nearest = f"{subject} needs {rule.needs(row)}; the nearest possible{under} is {_reachable(rule, row, value)}."
        return f"{together} {nearest}" if others else nearest

    def _nearest(self, blamed: str, others: list[str]) -> tuple[list[str], list[Floats]]:
        """The constraints held, and the forms that then come nearest to the blamed one.

        A share or a mean strays least in items on a form of one item, so the length is held too, where it can be.
        """
        if any(rule.name == blamed and rule.bases is not None for rule in self.rules):
            given = list(dict.fromkeys([*others, *sorted(self.lengths)]))
            if forms := self._solve(given, [blamed], whole=True):
                return given, forms
        return others, self._solve(others, [blamed], whole=True) or []

    def _generality(self, rule: Rule) -> tuple[bool, bool, bool, int]:
        demands = rule.bases is not None or bool((rule.lower > 0).any())
        return rule.unit in ("barred", "together"), not demands, rule.name in self.lengths, rule.totals.nnz

    def nearest_relaxation(self) -> list[str]:
        """The least change to one constraint, if one will do; otherwise to a set of which none can be spared."""
        suspects = sorted((rule for rule in self.rules if rule.name in self.conflict), key=self._generality)
        singles = [self._relaxing({name}) for name in list(dict.fromkeys(r.name for r in suspects))[:_SUSPECTS]]
        forms = min(filter(None, singles), key=self._straying, default=None)
        if forms is None:
            forms = self._relaxing({rule.name for rule in self.rules})
            if forms is None:
                limits = name_some([limit.name for limit in self.sharing.constraints])
                return [f"ask for fewer forms, or loosen {limits}."]
            for name in sorted(self._broken(forms), key=lambda name: (name in self.conflict, name)):
                forms = self._relaxing(self._broken(forms) - {name}) or forms
        types = {constraint.name: constraint.type for constraint in self.specification.blueprint.constraints}
        changes = (_changes(rule, types.get(rule.name, ""), form) for form, rule in product(forms, self.rules))
        return list(dict.fromkeys(chain.from_iterable(changes)))

    def _relaxing(self, names: set[str]) -> list[Floats] | None:
        return self._solve(set(self.names) - names, names, whole=True, several=True)

    def _broken(self, forms: Sequence[Floats]) -> set[str]:
        return {rule.name for rule in self.rules if any(rule.broken(form).any() for form in forms)}

    def _straying(self, forms: Sequence[Floats]) -> float:
        total = 0.0
        for rule, form in product(self.rules, forms):
            matrix, lower, upper = rule.rows
            total += self._costs(rule) @ np.abs(matrix @ form - np.clip(matrix @ form, lower, upper))
        return round(total, 6)


def _reachable(rule: Rule, row: int, value: float) -> str:
    """A limit that a form with this value meets: the value, rounded away from the limit that it breaks."""
    steps = 1 if rule.unit in ("items", "stimuli") else 1000
    rounded = math.floor(value * steps + 1e-6) if value < rule.lower[row] else math.ceil(value * steps - 1e-6)
    return rule.show(rounded / steps)


def _changes(rule: Rule, kind: str, form: Floats) -> list[str]:
    """What to edit so that `form` meets a rule. Some types of constraint have no limit to move."""
    broken, values = np.flatnonzero(rule.broken(form)).tolist(), rule.values(form)
    if broken and rule.unit == "barred":
        return [f"let {rule.name} admit {rule.check(form).has}."]
    if broken and (rule.unit == "together" or kind == "enemy"):
        return [f"switch off {rule.name}."]
    if broken and kind == "include":
        return [f"let {rule.name} force in {rule.show(values[0])} of its items, not {rule.show(rule.lower[0])}."]
    if rule.name == ENEMIES and not kind:
        return [f"let the enemies {rule.labels[row]} share a form." for row in broken]
    changes = []
    for row in broken:
        subject = f"{rule.name} ({rule.labels[row]})" if rule.labels[row] else rule.name
        verb, side, limit = (
            ("lower", "minimum", rule.lower[row])
            if values[row] < rule.lower[row]
            else ("raise", "maximum", rule.upper[row])
        )
        changes.append(
            f"{verb} the {side} of {subject} from {rule.show(limit)} to {_reachable(rule, row, values[row])}."
        )
    return changes
