"""Storing blueprints, and moving them in and out as tables."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from django.db import transaction

from analysis.assembly import blueprint as table_of_constraints
from analysis.assembly.attributes import as_text
from analysis.assembly.blueprint import COLUMNS
from itembank.actions.banks import lock
from itembank.actors import Actor, Permission
from itembank.errors import Refusal
from itembank.exchange.grids import Source
from itembank.exchange.tables import Row, Table, column_key, read_table
from itembank.exchange.writing import table_bytes
from itembank.models import Bank, Blueprint
from itembank.validation import check_fields


@transaction.atomic
def save_blueprint(
    actor: Actor, bank: Bank, code: str, records: Iterable[Mapping[str, Any]], *, lines: Iterable[int] | None = None
) -> tuple[Blueprint, bool]:
    """Create the blueprint or replace its table, and say whether anything changed. `lines` number the records."""
    actor.require(Permission.ASSEMBLE, bank)
    check_fields(Blueprint(code=code), "code")
    rows = table_of_constraints.Blueprint.from_records(records, lines).to_records()
    if not rows:
        raise Refusal("A blueprint needs at least one constraint.")
    lock(bank)
    blueprint = bank.blueprints.filter(code=code).first() or Blueprint(bank=bank, code=code)
    before, blueprint.rows = blueprint.rows, rows
    if before != rows:
        blueprint.save()
        action = "change blueprint" if before else "create blueprint"
        actor.record(bank, action, blueprint, before={"rows": before}, after={"rows": rows})
    return blueprint, before != rows


def import_blueprint(actor: Actor, bank: Bank, code: str, source: Source) -> tuple[Blueprint, bool]:
    actor.require(Permission.ASSEMBLE, bank)
    table = read_table(source, required=["constraint", "type"])
    _refuse_misspelt_columns(table)
    records = [row.record() for row in table]
    for row, record in zip(table, records, strict=True):
        record |= {name: _limit(row, name) for name in ("min", "max")}
    table.check()
    return save_blueprint(actor, bank, code, records, lines=[row.line for row in table])


def _limit(row: Row, column: str) -> str:
    """With a decimal point, whatever the table's own mark. A percentage has no thousands, so its comma is decimal."""
    return row[column].replace(",", ".") if "%" in row[column] else as_text(row.optional_number(column))


def _refuse_misspelt_columns(table: Table) -> None:
    """Other columns are ignored, so a misspelt one would silently drop its conditions or limits."""
    absent = [name for name in COLUMNS if name not in table]
    for heading in table.columns:
        if column_key(heading) not in COLUMNS and (close := get_close_matches(column_key(heading), absent, n=1)):
            raise Refusal(f"A blueprint has no column {heading!r}. Did you mean {close[0]}?")


def export_blueprint(actor: Actor, blueprint: Blueprint, file_name: str) -> bytes:
    actor.require(Permission.VIEW, blueprint.bank)
    contents = table_bytes(file_name, COLUMNS, cells_of(blueprint))
    actor.record(blueprint.bank, "export blueprint", blueprint)
    return contents


def cells_of(blueprint: Blueprint) -> list[list[str]]:
    """The table as a person would type it."""
    rows = (row | {"active": "yes" if row["active"] else "no"} for row in blueprint.rows)
    return [[as_text(row[column]) for column in COLUMNS] for row in rows]


def constraints_of(blueprint: Blueprint) -> table_of_constraints.Blueprint:
    return table_of_constraints.Blueprint.from_records(blueprint.rows)
