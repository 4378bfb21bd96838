"""An item's declarations of responses and outcomes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from lxml.etree import _Element as Element

from itembank.exchange.qti.spelling import is_true
from itembank.exchange.questions.keys import number

NUMBERS = ("float", "integer")


@dataclass
class Variable:
    name: str
    base_type: str
    cardinality: str
    correct: list[Any] = field(default_factory=list)
    default: Any = None
    mapped: dict[Any, Decimal] = field(default_factory=dict)
    in_any_case: dict[str, Decimal] = field(default_factory=dict)
    unmapped: Decimal = Decimal(0)
    lowest: Decimal = Decimal("-Infinity")
    highest: Decimal = Decimal("Infinity")

    def shaped(self, values: Iterable[Any]) -> Any:
        """The values as the rules see them."""
        listed = tuple(sorted(values) if self.cardinality == "multiple" else values)
        return None if not listed else listed[0] if self.cardinality == "single" else listed

    def is_right(self, response: Any) -> bool:
        if response is None:
            return False
        # Some tools list each accepted answer of a single response as correct.
        return response in self.correct if self.cardinality == "single" else response == self.shaped(self.correct)

    def worth(self, value: Any) -> Decimal:
        return self.mapped.get(value, self.in_any_case.get(str(value).casefold(), self.unmapped))

    def map(self, response: Any) -> Decimal:
        if response is None:
            return Decimal(0)
        total = sum(map(self.worth, set(response) if isinstance(response, tuple) else [response]), Decimal(0))
        return max(self.lowest, min(total, self.highest))


def read_value(text: str | None, base_type: str) -> Any:
    if base_type in NUMBERS:
        return number(text, "0")
    value = " ".join((text or "").split())
    return value in ("true", "1") if base_type == "boolean" and not value.istitle() else value


def read_variables(item: Element, *, case_sensitive: bool) -> dict[str, Variable]:
    """`case_sensitive` is what this version of QTI takes for a map's entry that does not say."""
    variables = {}
    for declaration in item.iterchildren("responsedeclaration", "outcomedeclaration"):
        base_type = declaration.get("basetype", "")
        variable = Variable(declaration.get("identifier", ""), base_type, declaration.get("cardinality", "single"))
        variables[variable.name] = variable
        for part in declaration:
            values = [read_value(value.text, base_type) for value in part.iterchildren("value")]
            if part.tag == "correctresponse":
                variable.correct = values
            elif part.tag == "defaultvalue" and declaration.tag == "outcomedeclaration":
                variable.default = variable.shaped(values)
            elif part.tag == "mapping":
                _read_mapping(variable, part, case_sensitive)
        if declaration.tag == "outcomedeclaration" and variable.default is None and base_type in NUMBERS:
            variable.default = Decimal(0)
    return variables


def _read_mapping(variable: Variable, mapping: Element, case_sensitive: bool) -> None:
    entries = [
        (read_value(entry.get("mapkey"), variable.base_type), number(entry.get("mappedvalue"), "0"), entry)
        for entry in mapping.iterchildren("mapentry")
    ]
    # A map that gives York and york different scores means their case to count.
    tells_cases = len({(str(key).casefold(), value) for key, value, _ in entries}) > len(
        {str(key).casefold() for key, *_ in entries}
    )
    for key, value, entry in entries:
        variable.mapped.setdefault(key, value)
        if variable.base_type == "string" and not is_true(entry, "casesensitive", case_sensitive or tells_cases):
            variable.in_any_case.setdefault(key.casefold(), value)
    variable.unmapped = number(mapping.get("defaultvalue"), "0")
    for name, attribute in (("lowest", "lowerbound"), ("highest", "upperbound")):
        if mapping.get(attribute):
            setattr(variable, name, number(mapping.get(attribute)))
