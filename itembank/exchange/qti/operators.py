"""The operators of QTI's expressions. NULL is None, and a container is a tuple."""

import operator
from collections.abc import Callable
from decimal import ROUND_FLOOR, ROUND_HALF_UP, Decimal
from math import prod
from typing import Any

from lxml.etree import _Element as Element

from itembank.errors import Refusal
from itembank.exchange.qti.spelling import is_true
from itembank.exchange.questions.keys import number

MAX_RULES = 2000
_HALF = Decimal("0.5")
COMPARISONS = {"lt": operator.lt, "gt": operator.gt, "lte": operator.le, "gte": operator.ge}
# Each gives NULL if any of its operands is.
_OPERATORS: dict[str, Callable[..., Any]] = COMPARISONS | {
    "match": operator.eq,
    "not": operator.not_,
    "subtract": operator.sub,
    "divide": lambda first, second: first / second if second else None,
    "sum": lambda *numbers: sum(numbers),
    "product": lambda *numbers: prod(numbers),
    "max": lambda *numbers: max(numbers),
    "min": lambda *numbers: min(numbers),
    "round": lambda value: (value + _HALF).to_integral_value(ROUND_FLOOR),
    "truncate": lambda value: Decimal(int(value)),
    "integertofloat": lambda value: value,
    "member": lambda value, values: value in values if isinstance(values, tuple) else values in value,
    "contains": lambda whole, part: set(part) <= set(whole),
    "delete": lambda value, values: tuple(each for each in values if each != value) or None,
}


def read_operator(element: Element) -> Callable[[list[Any]], Any]:
    tag = str(element.tag)
    if tag in ("and", "or"):
        decisive = tag == "or"
        return lambda values: decisive if decisive in values else None if None in values else not decisive
    if tag in ("multiple", "ordered"):
        arrange = sorted if tag == "multiple" else list
        return lambda values: tuple(arrange(_flat(values))) or None
    if tag in ("isnull", "containersize"):
        return lambda values: values in ([None], [""]) if tag == "isnull" else Decimal(len(_flat(values)))
    function = _OPERATORS.get(tag) or _with_attributes(element)
    return lambda values: None if None in values else function(*values)


def _with_attributes(element: Element) -> Callable[..., Any]:
    if element.tag == "index":
        place = int(number(element.get("n")))
        return lambda values: values[place - 1] if 0 < place <= len(values) else None
    if element.tag == "stringmatch" and not is_true(element, "substring"):
        fold = str if is_true(element, "casesensitive", True) else str.casefold
        return lambda first, second: fold(first) == fold(second)
    if element.tag not in ("equal", "equalrounded"):
        raise unknown(element)
    # The tolerance is taken around the constant, on whichever side that stands.
    swapped = len(element) > 1 and element[1].tag == "variable"
    low_in, high_in = (is_true(element, f"include{end}bound", True) for end in ("lower", "upper"))

    def equal(first: Decimal, second: Decimal) -> bool:
        given, wanted = (second, first) if swapped else (first, second)
        low, high = equal_range(element, wanted)
        if element.tag == "equalrounded":
            return low < given < high or given == (low if wanted > 0 else high)
        return low < given < high or (given == low and low_in) or (given == high and high_in)

    return equal


def _flat(values: list[Any]) -> list[Any]:
    flat = [each for value in values if value is not None for each in (value if isinstance(value, tuple) else [value])]
    if len(flat) > MAX_RULES:
        raise Refusal(f"its scoring rules build a list of over {MAX_RULES:,} values")
    return flat


def equal_range(comparison: Element, value: Decimal) -> tuple[Decimal, Decimal]:
    """The numbers that a comparison takes as equal to `value`."""
    if comparison.tag == "equalrounded":
        unit = _unit(comparison, value)
        middle = value.quantize(unit, ROUND_HALF_UP)
        return middle - unit / 2, middle + unit / 2
    mode = comparison.get("tolerancemode", "exact")
    margins = [number(each) for each in comparison.get("tolerance", "").split() if mode != "exact"] or [Decimal(0)]
    scale = abs(value) / 100 if mode == "relative" else 1
    return value - margins[0] * scale, value + margins[-1] * scale


def _unit(comparison: Element, value: Decimal) -> Decimal:
    figures = int(number(comparison.get("figures")))
    places = figures if comparison.get("roundingmode") == "decimalPlaces" else figures - 1 - value.adjusted()
    if not -20 < places < 20 - value.adjusted():
        raise Refusal("its scoring rules round to too many figures")
    return Decimal(1).scaleb(-places)


def unknown(element: Element) -> Refusal:
    return Refusal(f"its scoring rules use {element.tag!s}, which cannot be written as a key")
