"""Items to and from the rows of a parameter table: `item,model,a,b,c,b1,...`, with `se_` columns and `n`."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import count, pairwise
from typing import Any

from analysis.irt.item import BINARY_MODELS, MODELS, UNIT_SLOPE_MODELS, Item
from itembank.errors import Problem, Refusal

_PARAMETER = re.compile(r"(se_)?([abc]|(?:b|slope|intercept|score)[1-9]\d*)")
_BLANKS = ("", "na", "nan")


def read_records(records: Iterable[Mapping[str, Any]], rows: Iterable[int] | None = None) -> list[Item]:
    """Read every record, or refuse with every problem. `rows` numbers them; by default a header is row 1."""
    items: list[Item] = []
    problems: list[Problem] = []
    for row, record in zip(count(2) if rows is None else rows, records, strict=False):
        cells = {str(name).strip().lower(): "" if cell is None else str(cell).strip() for name, cell in record.items()}
        item, faults = _read_item(cells)
        items.append(item)
        problems += [Problem(reason, row, column, cells.get(column, "")) for column, reason in faults.items()]
    if problems:
        raise Refusal("The parameter table has problems.", problems)
    return items


def write_records(items: Sequence[Item]) -> list[dict[str, Any]]:
    """Rows with the same columns throughout; a cell that does not apply is empty."""
    names = list(dict.fromkeys(["a", "b", "c", *(name for item in items for name in item.values)]))
    names.sort(key=lambda name: (name not in "abc", name.rstrip("0123456789"), len(name), name))
    with_errors = [name for name in names if any(name in item.errors for item in items)]
    return [
        {
            "item": item.code,
            "model": item.model,
            **{name: item.values.get(name, "") for name in names},
            **{f"se_{name}": item.errors.get(name, "") for name in with_errors},
            "n": "" if item.responses is None else item.responses,
        }
        for item in items
    ]


def _read_item(cells: dict[str, str]) -> tuple[Item, dict[str, str]]:
    faults: dict[str, str] = {}
    numbers: dict[str, float] = {}
    for column, cell in cells.items():
        if (_PARAMETER.fullmatch(column) or column == "n") and cell.lower() not in _BLANKS:
            try:
                numbers[column] = float(cell)
            except ValueError:
                numbers[column] = math.nan
            if not math.isfinite(numbers[column]):
                faults[column] = "not a number"
            elif numbers[column] < 0 and (column == "n" or column.startswith("se_")):
                faults[column] = "cannot be negative"
    responses = numbers.pop("n", math.nan)
    values = {name: number for name, number in numbers.items() if not name.startswith("se_")}
    model = cells.get("model", "").lower()
    if model in UNIT_SLOPE_MODELS:
        values.setdefault("a", 1.0)
    if model in ("rasch", "2pl"):
        values.setdefault("c", 0.0)
    elif model != "3pl" and values.get("c") == 0:
        del values["c"]
    errors = {name: numbers[f"se_{name}"] for name in values if f"se_{name}" in numbers}
    item = Item(cells.get("item", ""), model, values, errors, {}, int(responses) if math.isfinite(responses) else None)
    return item, _model_faults(item) | faults


def _model_faults(item: Item) -> dict[str, str]:
    faults = {} if item.code else {"item": "an item needs a code"}
    if item.model not in MODELS:
        return faults | {"model": f"the model must be one of {', '.join(MODELS)}"}
    needed = _needed_columns(item)
    faults |= {name: f"a {item.model} item needs this value" for name in needed if name not in item.values}
    faults |= {name: f"a {item.model} item has no such parameter" for name in item.values if name not in needed}
    a, c = item.values.get("a", 1.0), item.values.get("c", 0.0)
    if item.model in UNIT_SLOPE_MODELS and a != 1:
        faults["a"] = f"a {item.model} item has a slope of 1"
    elif a == 0:
        faults["a"] = "a slope cannot be 0"
    if item.model in ("rasch", "2pl") and c != 0:
        faults["c"] = f"a {item.model} item has no guessing parameter"
    elif not 0 <= c < 1:
        faults["c"] = "guessing must be at least 0 and under 1"
    if item.model == "grm":
        for number, (lower, upper) in enumerate(pairwise(item.locations), 2):
            if a * (upper - lower) <= 0:
                faults[f"b{number}"] = "graded thresholds must rise"
    return faults


def _needed_columns(item: Item) -> list[str]:
    if item.model in BINARY_MODELS:
        return ["a", "b", "c"]
    if item.model != "nominal":
        return ["a", *(f"b{number}" for number in range(1, max(len(item.locations), 1) + 1))]
    prefixes = ["slope", "intercept", "score"] if "score1" in item.values else ["slope", "intercept"]
    categories = max(len(item.numbered("slope")), 2)
    return [f"{prefix}{number}" for prefix in prefixes for number in range(1, categories + 1)]
