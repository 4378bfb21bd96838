"""A parameter table as a batch of items on the logistic metric."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from analysis.irt.item import Item
from analysis.irt.parameter_table import column_name, is_number_column, read_records
from itembank.errors import Problem, Refusal, name_some
from itembank.exchange.grids import Source
from itembank.exchange.tables import Row, Table, column_key, read_table
from itembank.models import ParameterStatus

MAX_SCALING_CONSTANT = 10
_STATED_CONSTANT = re.compile(r"\bD\s*=\s*(1(?:[.,]\d+)?)\b")
_NEVER_IN_FORCE = (ParameterStatus.HELD_BACK, ParameterStatus.OBSERVED)


@dataclass(frozen=True)
class ParameterBatch:
    """Items on D=1, whatever the file's format. `content` and `rows` go by item code."""

    items: Sequence[Item] = ()
    content: Mapping[str, str] = field(default_factory=dict)
    source: str = ""
    scaling_constant: float | None = None
    rows: Mapping[str, int] = field(default_factory=dict)
    problems: Sequence[Problem] = ()
    warnings: Sequence[str] = ()


def read_parameters(source: Source, *, scaling_constant: float | None = None) -> ParameterBatch:
    if scaling_constant is not None and not 0 < scaling_constant <= MAX_SCALING_CONSTANT:
        raise Refusal(
            f"The scaling constant is usually 1 or 1.7, and must be above 0 and at most {MAX_SCALING_CONSTANT}."
        )
    table = read_table(source, ["item"])
    constant = _scaling_constant(table, scaling_constant)
    rows = table.keyed("item")
    left_out = [code for code, row in rows.items() if column_key(row["status"]).replace("_", "-") in _NEVER_IN_FORCE]
    for code in left_out:
        del rows[code]
    numeric = [column for column in table.columns if is_number_column(column_name(column))]
    items = []
    for row in rows.values():
        noted = len(table.problems)
        record = {"item": row["item"], **{column: _number(row, column) for column in numeric}}
        try:
            items += read_records(
                [record | ({"model": row["model"]} if "model" in table else {})], scaling_constant=constant
            )
        except Refusal as refusal:
            already = {problem.column for problem in table.problems[noted:]}
            for problem in refusal.problems:
                if problem.column not in already:
                    row.fault(str(problem.column), problem.reason)

    warnings = [f"Left out, as their status is held-back or observed: {name_some(left_out)}."] if left_out else []
    read = {"item", "model", "content", "status", *map(column_key, numeric)}
    if ignored := [column for column in table.columns if column_key(column) not in read]:
        warnings.append(f"These columns were not read: {name_some(ignored)}.")
    content = {code: row["content"] for code, row in rows.items() if row["content"]}
    lines = {code: row.line for code, row in rows.items()}
    return ParameterBatch(items, content, table.name, constant, lines, table.problems, warnings)


def _scaling_constant(table: Table, asked: float | None) -> float | None:
    """A title above the header may state it, as in "Slopes on D = 1.7"."""
    stated = {float(text.replace(",", ".")) for text in _STATED_CONSTANT.findall(table.title)}
    if asked is None and len(stated) > 1:
        raise Refusal(f"The title of {table.name} names more than one scaling constant. Say which one applies.")
    if asked is not None and stated and asked not in stated:
        raise Refusal(f"The title of {table.name} says D = {stated.pop():g}, but the import was told {asked:g}.")
    return stated.pop() if asked is None and stated else asked


def _number(row: Row, column: str) -> float | str | None:
    """A bad cell is noted, and stays bad so that its item is not read without it."""
    noted = len(row.table.problems)
    number = row.optional_number(column, whole=column_name(column) == "n")
    return number if len(row.table.problems) == noted else "bad"
