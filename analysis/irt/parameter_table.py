"""Items to and from the rows of a parameter table: `item,model,a,b,c,b1,...`, with `se_` columns and `n`."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count, pairwise
from typing import Any

from analysis.irt.item import BINARY_MODELS, MODELS, UNIT_SLOPE_MODELS, Item
from itembank.errors import Problem, Refusal

NORMAL_METRIC = (1.7, 1.702)

_PARAMETER = re.compile(r"(se_)?([abc]|(?:b|slope|intercept|score)[1-9]\d*)")
# Columns that only other programs write. `_convert` turns them into ours.
_FOREIGN = re.compile(r"(se_)?(a[2-9]|d\d*)|ak\d+|u|scaling_constant")
_SYNONYMS = {
    **dict.fromkeys(["a1", "slope", "discrimination"], "a"),
    **dict.fromkeys(["g", "guessing"], "c"),
    "difficulty": "b",
    "intercept": "d",
}
_MODEL_SYNONYMS = {"1pl": "rasch", "graded": "grm"}
_BLANKS = ("", "na", "nan")
# How far an intercept that is given beside b may be from -a * b, for rounding.
_INTERCEPT_TOLERANCE = 0.05
_LARGEST_VALUE = 1e12
_MOST_RESPONSES = 2e9


def read_records(
    records: Iterable[Mapping[str, Any]], rows: Iterable[int] | None = None, *, scaling_constant: float | None = None
) -> list[Item]:
    """Read every record, or refuse with every problem. `rows` numbers them; by default a header is row 1.

    Intercepts (`d`, or `d1`, `d2`, ... as mirt writes them) become locations. Slopes are multiplied by the
    `scaling_constant`, which a record may also give in a column of that name or `D`.
    """
    items: list[Item] = []
    problems: list[Problem] = []
    for row, record in zip(count(2) if rows is None else rows, records, strict=False):
        cells, headings = _by_name(record)
        item, faults = _read_item(cells, headings, scaling_constant)
        items.append(item)
        problems += [Problem(why, row, headings.get(name, name), cells.get(name, "")) for name, why in faults.items()]
    if problems:
        raise Refusal("The parameter table has problems.", problems)
    return items


@lru_cache(maxsize=1024)
def column_name(heading: str) -> str:
    """Our name for a column."""
    error, name = re.findall(r"(se_)?(.*)", re.sub(r"[\s_.-]+", "_", heading.strip().lower()))[0]
    return error + _SYNONYMS.get(name, name)


@lru_cache(maxsize=1024)
def is_number_column(name: str) -> bool:
    return bool(name == "n" or _PARAMETER.fullmatch(name) or _FOREIGN.fullmatch(name))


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


def _by_name(record: Mapping[str, Any]) -> tuple[dict[str, str], dict[str, str]]:
    """The cells and their headings. Of two columns for one value, the one with our own name counts."""
    headings: dict[str, str] = {}
    for heading in record:
        name = column_name(str(heading))
        if name not in headings or str(heading).strip().lower() == name:
            headings[name] = heading
    cells = {
        name: "" if record[heading] is None else str(record[heading]).strip() for name, heading in headings.items()
    }
    return cells, headings


def _read_item(
    cells: dict[str, str], headings: dict[str, str], scaling_constant: float | None
) -> tuple[Item, dict[str, str]]:
    faults: dict[str, str] = {}
    numbers = _read_numbers(cells, faults)
    # Beside a location, a capital D can only be the scaling constant.
    is_constant = headings.get("d", "").strip() == "D" and ("b" in numbers or "b1" in numbers)
    stated_in = "d" if is_constant and numbers.get("d") in (1, *NORMAL_METRIC) else "scaling_constant"
    constant = numbers.pop(stated_in, scaling_constant or 1.0)
    if constant <= 0 or scaling_constant not in (None, constant):
        faults[stated_in] = "must be above 0" if constant <= 0 else f"the import was told {scaling_constant}"

    model = _model(cells, numbers)
    if model in UNIT_SLOPE_MODELS:
        numbers.setdefault("a", 1.0)
    faults |= _convert(numbers, model)
    responses = numbers.pop("n", math.nan)
    values = {name: number for name, number in numbers.items() if not name.startswith("se_")}
    if model in ("rasch", "2pl"):
        values.setdefault("c", 0.0)
    elif model != "3pl" and values.get("c") == 0:
        del values["c"]
    errors = {name: numbers[f"se_{name}"] for name in values if f"se_{name}" in numbers}
    item = Item(cells.get("item", ""), model, values, errors, {}, int(responses) if math.isfinite(responses) else None)
    return _on_logistic_metric(item, constant), _model_faults(item) | faults


def _read_numbers(cells: dict[str, str], faults: dict[str, str]) -> dict[str, float]:
    numbers: dict[str, float] = {}
    for column, cell in cells.items():
        if is_number_column(column) and cell.lower() not in _BLANKS:
            try:
                numbers[column] = float(cell)
            except ValueError:
                numbers[column] = math.nan
            if not math.isfinite(numbers[column]):
                faults[column] = "not a number"
            elif numbers[column] < 0 and (column == "n" or column.startswith("se_")):
                faults[column] = "cannot be negative"
            elif abs(numbers[column]) > (_MOST_RESPONSES if column == "n" else _LARGEST_VALUE):
                faults[column] = "too large"
    return numbers


def _model(cells: dict[str, str], numbers: dict[str, float]) -> str:
    """A table with no such column can still tell the binary models apart, provided that it gives slopes."""
    if "model" in cells or "a" not in numbers or not numbers.keys() & {"b", "d"}:
        named = cells.get("model", "").lower()
        return _MODEL_SYNONYMS.get(named, named)
    return "3pl" if numbers.get("c") else "rasch" if numbers["a"] == 1 else "2pl"


def _convert(numbers: dict[str, float], model: str) -> dict[str, str]:
    """Replace other programs' columns with ours, and return the faults of those that cannot be."""
    foreign = {name: numbers.pop(name) for name in list(numbers) if _FOREIGN.fullmatch(name)}
    faults = {}
    a = numbers.get("a") or math.nan
    for name, value in foreign.items():
        if name == "u" and value != 1:
            faults[name] = "an upper asymptote other than 1 is not supported"
        elif name.startswith("ak") and value != int(name[2:]):
            faults[name] = "categories must score 0, 1, 2 and so on"
        elif re.fullmatch(r"a\d", name) and value != 0:
            faults[name] = "a slope on a second dimension is not supported"
        elif name == "d" and "b" not in numbers:
            numbers["b"] = 0 - value / a
        elif name == "d" and value != 1 and abs(value + a * numbers["b"]) > _INTERCEPT_TOLERANCE * max(abs(value), 1):
            faults[name] = "beside b, this must be the intercept -a * b or an upper asymptote of 1"
        elif re.fullmatch(r"d[1-9]\d*", name):
            step = int(name[1:])
            if "b" in numbers:
                faults[name] = "a location with offsets is not read; give each step as b1, b2 and so on"
            # A graded model's intercepts stand alone, while a partial credit model's add up.
            before = 0.0 if model == "grm" else foreign.get(f"d{step - 1}", 0.0)
            location = (before - value) / a
            if abs(a * (numbers.setdefault(f"b{step}", location) - location)) > _INTERCEPT_TOLERANCE:
                faults[name] = f"as an intercept, this does not agree with b{step}"
            elif model != "grm" and "d0" not in foreign:
                faults[name] = "steps or intercepts? Name steps b1, b2, ..., or add the intercept d0 as mirt does"
    return faults


def _on_logistic_metric(item: Item, constant: float) -> Item:
    if constant == 1:
        return item

    def scaled(numbers: Mapping[str, float]) -> dict[str, float]:
        on_logit = {name for name in numbers if name == "a" or name.startswith(("slope", "intercept"))}
        return {name: number * constant if name in on_logit else number for name, number in numbers.items()}

    model = {"rasch": "2pl", "pcm": "gpcm"}.get(item.model, item.model)
    return replace(item, model=model, values=scaled(item.values), errors=scaled(item.errors))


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
