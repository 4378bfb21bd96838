"""The one writer of tables. Text never becomes a formula, and `read_table` gives back what was written."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

from itembank.errors import Refusal

Rows = Iterable[Sequence[Any]]

# Apostrophes count too, so that text which already begins with one survives the way back.
_FORMULA = re.compile(r"\s*'*[=+\-@]|[\t\r]")
_GUARDED = re.compile(r"'+[=+\-@]")
_HARMLESS = re.compile(r"-|[+-]?\d*\.?\d+")
_SHEET_TITLE_LENGTH = 31


def guarded(text: str) -> str:
    """Text for a CSV cell, behind an apostrophe if a spreadsheet would run it."""
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def unguarded(text: str) -> str:
    return text[1:] if _GUARDED.match(text) else text


def csv_text(columns: Sequence[str], rows: Rows) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    for row in (columns, *rows):
        writer.writerow(guarded(cell) if isinstance(cell, str) else cell for cell in map(_cell, row))
    return output.getvalue()


def csv_bytes(columns: Sequence[str], rows: Rows) -> bytes:
    """Excel needs a byte-order mark to read UTF-8. Other programs trip on one, so plain ASCII goes without."""
    text = csv_text(columns, rows)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def workbook_bytes(sheets: Iterable[tuple[str, Sequence[str], Rows]]) -> bytes:
    """An xlsx file from each sheet's title, columns and rows. Titles are made legal and distinct."""
    # Imported here, since every command that reads a table loads this module.
    from xlsxwriter import Workbook

    output = io.BytesIO()
    with Workbook(output, {"in_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        for title, columns, rows in sheets:
            sheet = workbook.add_worksheet(_sheet_title(title, [each.name for each in workbook.worksheets()]))
            sheet.freeze_panes(1, 0)
            sheet.set_row(0, None, bold)
            for number, row in enumerate((columns, *rows)):
                for position, cell in enumerate(map(_cell, row)):
                    write = sheet.write_string if isinstance(cell, str) else sheet.write
                    if cell != "" and write(number, position, cell):
                        raise Refusal(f"Row {number + 1} of {title} does not fit in a workbook. Save it as CSV.")
            sheet.autofit(400)
    return output.getvalue()


def table_bytes(name: str | Path, columns: Sequence[str], rows: Rows) -> bytes:
    """One table, in the format that the file's name asks for."""
    return (
        workbook_bytes([(Path(name).stem, columns, rows)])
        if table_format(name) == ".xlsx"
        else csv_bytes(columns, rows)
    )


def table_format(name: str | Path) -> str:
    if (suffix := Path(name).suffix.lower()) not in (".csv", ".xlsx"):
        raise Refusal(f"{Path(name).name} must end in .csv or .xlsx.")
    return suffix


def _cell(value: Any) -> str | float:
    if isinstance(value, int):
        return value
    if isinstance(value, Real):
        number = value.item() if hasattr(value, "item") else float(value)
        return number if math.isfinite(number) else "" if math.isnan(number) else str(number)
    return "" if value is None else str(value)


def _sheet_title(title: str, taken: Sequence[str]) -> str:
    legal = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", title).strip()[:_SHEET_TITLE_LENGTH] or "Table"
    if legal.lower() not in {"history", *map(str.lower, taken)}:
        return legal
    suffix = f" ({len(taken) + 1})"
    return legal[: _SHEET_TITLE_LENGTH - len(suffix)] + suffix
