"""Assembled forms, put in order and verified."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.assembly.criterion import Criterion
from analysis.assembly.rules import Check
from analysis.assembly.sharing import check_sharing
from analysis.assembly.specification import Specification
from analysis.irt.arrays import Floats
from itembank.errors import Problem, Refusal

PROVED_GAP = 2e-6


@dataclass(frozen=True)
class AssembledForm:
    """`items` are codes in the order of presentation, and `roles` say `scored`, `anchor` or `pretest` for each.

    `value` is in the objective's terms: information, the largest miss of a target, or a length.
    """

    items: list[str]
    roles: list[str]
    value: float
    checks: list[Check]


@dataclass(frozen=True)
class Assembly:
    """No set of forms has a weakest form better than `bound`; `gap` is how far this one's is from it, as a share.

    `relaxation` is the looser bound with fractions of items allowed. `steps` gives the items in the order that
    Birnbaum's filling took them.
    """

    forms: list[AssembledForm]
    bound: float
    relaxation: float
    gap: float
    timed_out: bool
    warnings: list[str]
    steps: Sequence[str] = ()

    @property
    def optimal(self) -> bool:
        return self.gap <= PROVED_GAP


def verified_forms(
    specification: Specification, criterion: Criterion, vectors: Sequence[Floats]
) -> list[AssembledForm]:
    """The forms, checked afresh from their item codes. Any fault is refused."""
    lists = [present_in_order(specification, specification.catalogue.codes_of(vector > 0.5)) for vector in vectors]
    forms = []
    for number, codes in enumerate(lists):
        exact = specification.vector(codes)
        checks = specification.verify(codes) + [rule.check(exact) for rule in criterion.rules]
        checks += check_sharing(specification, codes, lists[:number] + lists[number + 1 :])
        refuse_unmet("The solver's result breaks the blueprint.", checks)
        value = criterion.reading(criterion.merit(exact))
        forms.append(AssembledForm(codes, roles_in_form(specification, codes), value, checks))
    return forms


def refuse_unmet(message: str, checks: Sequence[Check]) -> None:
    if unmet := [check for check in checks if not check.met]:
        raise Refusal(message, (Problem(f"{c.constraint} needs {c.needs}, and has {c.has}") for c in unmet))


def roles_in_form(specification: Specification, codes: Sequence[str]) -> list[str]:
    positions = specification.catalogue.locate(codes)
    kinds = np.where(specification.covered_by("anchor")[positions], "anchor", "scored")
    return np.where(specification.catalogue.scored[positions], kinds, "pretest").tolist()


def present_in_order(specification: Specification, codes: Sequence[str]) -> list[str]:
    """Sort by the blueprint's `order` rows. Sets stay together, and pretest items are spread evenly."""
    catalogue = specification.catalogue
    positions = catalogue.locate(codes).tolist()
    for constraint in reversed(specification.blueprint.of_type("order")):
        attribute = catalogue.attribute(constraint.attribute)
        numbers = np.nan_to_num(attribute.numbers, nan=np.inf)
        positions.sort(key=lambda at: (numbers[at], not attribute.labels[at], attribute.labels[at]))
    stimuli = catalogue.attribute("stimulus").labels
    units: dict[str | int, list[int]] = {}
    for position in positions:
        units.setdefault(stimuli[position] or position, []).append(position)
    ordered = [unit for unit in units.values() if catalogue.scored[unit].any()]
    pretest = [unit for unit in units.values() if not catalogue.scored[unit].any()]
    step = len(ordered) / (len(pretest) + 1)
    for number, unit in reversed(list(enumerate(pretest, 1))):
        ordered.insert(round(number * step), unit)
    return [catalogue.codes[position] for unit in ordered for position in unit]
