"""A blueprint: the table of constraints that a form must meet."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, Self

from analysis.assembly.attributes import as_number, as_text
from analysis.assembly.conditions import Condition, parse_condition
from itembank.errors import Problem, Refusal

COLUMNS = ("constraint", "type", "condition", "attribute", "min", "max", "active")
MAX_CONSTRAINTS = 2000


@dataclass(frozen=True)
class ConstraintType:
    """What a row of this type means, and the columns that it must and may fill. `limits` is min or max."""

    meaning: str
    needs: tuple[str, ...] = ()
    allows: tuple[str, ...] = ("condition", "min", "max")


_EVERYTHING = ("condition", "attribute", "min", "max")
TYPES = {
    "count": ConstraintType("Number of items; with an attribute, for each of its values", ("limits",), _EVERYTHING),
    "share": ConstraintType("Share of the form; with an attribute, for each of its values", ("limits",), _EVERYTHING),
    "sum": ConstraintType("Total of an attribute, such as time or points", ("limits", "attribute"), _EVERYTHING),
    "mean": ConstraintType("Mean of an attribute, such as difficulty", ("limits", "attribute"), _EVERYTHING),
    "key_balance": ConstraintType("Share of the items that has each key", ("limits",)),
    "enemy": ConstraintType("At most one of these items", ("condition",), ("condition",)),
    "include": ConstraintType("All of these items", ("condition",), ("condition",)),
    "exclude": ConstraintType("None of these items", ("condition",), ("condition",)),
    "all_or_none": ConstraintType("All of these items, or none of them", ("condition",), ("condition",)),
    "stimuli": ConstraintType("Number of stimuli", ("limits",)),
    "set_size": ConstraintType("Items taken from each stimulus that is used; with no limits, the whole set"),
    "anchor": ConstraintType("Number of anchors, such as from `form = SPRING`", ("limits", "condition")),
    "overlap": ConstraintType("Items that any two forms of one assembly share", ("limits",), ("min", "max")),
    "reuse": ConstraintType("Most forms that may hold an item, earlier ones included", ("max",), ("condition", "max")),
    "pretest": ConstraintType("Slots for items that have no parameters yet", ("min",)),
    "order": ConstraintType("Present the items in rising order of an attribute", ("attribute",), ("attribute",)),
}
SHARE_TYPES = ("share", "key_balance")
_MEASURED_TYPES = ("sum", "mean")
_SWITCH = {"": True, "yes": True, "true": True, "on": True, "1": True}
_SWITCH |= {"no": False, "false": False, "off": False, "0": False}


@dataclass(frozen=True)
class Constraint:
    """One row. An empty `condition` covers every item; shares are proportions."""

    name: str
    type: str
    condition: str = ""
    attribute: str = ""
    min: float | None = None
    max: float | None = None
    active: bool = True

    @cached_property
    def parsed(self) -> Condition | None:
        return parse_condition(self.condition) if self.condition else None

    @property
    def limits(self) -> tuple[float, float]:
        return -math.inf if self.min is None else self.min, math.inf if self.max is None else self.max

    @property
    def attributes_used(self) -> list[str]:
        names = [comparison.attribute for comparison in self.parsed.comparisons(negated=True)] if self.parsed else []
        own = "key" if self.type == "key_balance" else self.attribute
        return list(dict.fromkeys([*names, own] if own else names))


@dataclass(frozen=True)
class Blueprint:
    constraints: tuple[Constraint, ...] = ()

    @classmethod
    def from_records(cls, records: Iterable[Mapping[str, Any]], rows: Iterable[int] | None = None) -> Self:
        """Read a table with the columns of `COLUMNS`, or refuse with every problem. `rows` numbers the records."""
        constraints: dict[str, Constraint] = {}
        problems = []
        for row, record in zip(count(2) if rows is None else rows, records, strict=False):
            cells = dict.fromkeys(COLUMNS, "") | {str(name).strip().lower(): as_text(record[name]) for name in record}
            if not any(cells.values()):
                continue
            if len(constraints) == MAX_CONSTRAINTS:
                raise Refusal(f"A blueprint can have {MAX_CONSTRAINTS:,} constraints at most.")
            constraint, faults = _read_constraint(cells)
            if not constraint.name or constraint.name in constraints:
                faults["constraint"] = "each constraint needs a name of its own"
            constraints[constraint.name] = constraint
            problems += [Problem(reason, row, column, cells[column]) for column, reason in faults.items()]
        if problems:
            raise Refusal("The blueprint has problems.", problems)
        return cls(tuple(constraints.values()))

    def to_records(self) -> list[dict[str, Any]]:
        return [
            dict(zip(COLUMNS, (c.name, c.type, c.condition, c.attribute, c.min, c.max, c.active), strict=True))
            for c in self.constraints
        ]

    @property
    def lengths(self) -> list[Constraint]:
        """The counts of all scored items."""
        return [constraint for constraint in self.of_type("count") if not constraint.attributes_used]

    def of_type(self, *types: str) -> list[Constraint]:
        """The active constraints of these types."""
        return [constraint for constraint in self.constraints if constraint.active and constraint.type in types]


def _read_constraint(cells: dict[str, str]) -> tuple[Constraint, dict[str, str]]:
    kind = cells["type"].lower()
    if kind not in TYPES:
        return Constraint(cells["constraint"], kind), {"type": f"the type must be one of {', '.join(TYPES)}"}
    if kind == "order" and not cells["attribute"]:
        cells["attribute"], cells["condition"] = cells["condition"], ""
    faults = _column_faults(kind, cells)
    limits: dict[str, float | None] = {"min": None, "max": None}
    for column in limits:
        try:
            limits[column] = _read_limit(kind, cells[column])
        except Refusal as refusal:
            faults.setdefault(column, refusal.message)
    if cells["active"].lower() not in _SWITCH:
        faults["active"] = "must be yes or no"
    active = _SWITCH.get(cells["active"].lower(), True)
    constraint = Constraint(
        cells["constraint"], kind, cells["condition"], cells["attribute"].lower(), limits["min"], limits["max"], active
    )
    if constraint.limits[0] > constraint.limits[1]:
        faults["max"] = "the maximum is below the minimum"
    try:
        _ = constraint.parsed
    except Refusal as refusal:
        faults.setdefault("condition", refusal.message)
    return constraint, faults


def _column_faults(kind: str, cells: dict[str, str]) -> dict[str, str]:
    faults = {
        column: f"the type {kind} takes no {column}"
        for column in _EVERYTHING
        if cells[column] and column not in TYPES[kind].allows
    }
    for column in TYPES[kind].needs:
        if column == "limits" and not (cells["min"] or cells["max"]):
            faults["min"] = f"the type {kind} needs a minimum, a maximum or both"
        elif column != "limits" and not cells[column]:
            faults[column] = f"the type {kind} needs this column"
    return faults


def _read_limit(kind: str, cell: str) -> float | None:
    if not cell:
        return None
    percent = kind in SHARE_TYPES and cell.endswith("%")
    limit = as_number(cell[:-1]) / 100 if percent else as_number(cell)
    if not abs(limit) <= 1e9:
        raise Refusal("must be a number, of at most a thousand million")
    if kind in SHARE_TYPES and not 0 <= limit <= 1:
        raise Refusal("a share is a proportion such as 0.25, or a percentage such as 25%")
    if kind not in (*SHARE_TYPES, *_MEASURED_TYPES) and (limit < 0 or not limit.is_integer()):
        raise Refusal("must be a whole number, 0 or more")
    return limit
