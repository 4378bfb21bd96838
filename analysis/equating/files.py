"""A conversion table as a file."""

from pathlib import Path

from itembank.actors import Actor, Permission
from itembank.exchange.writing import table_bytes
from itembank.models import ConversionTable

HEADINGS = {
    "raw": "raw_score",
    "equated": "equated_score",
    "equating_se": "equating_se",
    "theta": "theta",
    "se": "se",
    "reported": "reported_score",
    "reported_se": "reported_se",
    "level": "level",
    "passed": "decision",
}


def export_conversion_table(actor: Actor, table: ConversionTable, name: str | Path) -> bytes:
    """As CSV or xlsx, by the name's ending. Every table has the same columns, and some may be empty."""
    actor.require(Permission.VIEW, table.form.bank)
    rows = [row | {"passed": {True: "pass", False: "fail"}.get(row["passed"])} for row in table.rows]
    content = table_bytes(name, list(HEADINGS.values()), [[row[key] for key in HEADINGS] for row in rows])
    actor.record(table.form.bank, "export conversion table", table)
    return content
