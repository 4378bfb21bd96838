"""A report as a workbook: a summary sheet, then a sheet for each table and for each chart's values."""

import re
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import count, zip_longest
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from itembank.plain import plain
from itembank.reports.description import Chart, Column, Facts, Heatmap, Link, Report, Table, Text
from itembank.reports.html import columns_of

_LONGEST_SHEET_NAME = 31


def report_workbook(report: Report) -> bytes:
    output = BytesIO()
    with Workbook(output, {"in_memory": True}) as book:
        bold, wrapped = book.add_format({"bold": True}), book.add_format({"text_wrap": True, "align": "left"})
        summary = book.add_worksheet("Summary")
        summary.set_column(0, 0, 45, bold)
        summary.set_column(1, 1, 100, wrapped)
        _write_rows(summary, _summary_rows(report, book))
    return output.getvalue()


def _summary_rows(report: Report, book: Workbook) -> Iterator[Sequence[Any]]:
    yield [report.title, report.summary.text]
    for section in report.sections:
        yield from ([], [section.title.upper()])
        for block in section.blocks:
            if isinstance(block, Text):
                yield [None, block.text]
            elif isinstance(block, Facts):
                yield from block.values
            else:
                sheet = _add_sheet(book, _as_table(block))
                yield [block.title, f"See the sheet “{sheet.name}”. {block.note}".strip()]


def _as_table(block: Table | Chart | Heatmap) -> Table:
    if isinstance(block, Table):
        return block
    if isinstance(block, Heatmap):
        rows = [[name, *values] for name, values in zip(block.rows, plain(block.values), strict=True)]
        return Table(block.title, [block.value_title, *block.columns], rows)
    points = [
        [series["name"], *point]
        for series in plain(block.series)
        for point in zip_longest(series["x"], series["y"], series["errors"] or (), series["labels"])
    ]
    return Table(block.title, ["Series", block.x_title, block.y_title, "Error", "Label"], points)


def _add_sheet(book: Workbook, table: Table) -> Worksheet:
    sheet = book.add_worksheet(_free_name(book, table.title))
    columns: list[Column] = columns_of(table)
    for index, column in enumerate(columns):
        has_fractions = any(isinstance(row[index], float) for row in table.rows)
        style = book.add_format({"num_format": f"{0:.{column.decimals}f}"}) if has_fractions else None
        sheet.set_column(index, index, max(12, min(40, len(column.title) + 4)), style)
    sheet.set_row(0, None, book.add_format({"bold": True, "bottom": 1}))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table.rows), len(columns) - 1)
    _write_rows(sheet, [[column.title for column in columns], *table.rows])
    return sheet


def _free_name(book: Workbook, title: str) -> str:
    taken = {"history", *(sheet.name.lower() for sheet in book.worksheets())}
    stem = re.sub(r"[\[\]:*?/\\'\s]+", " ", title).strip() or "Table"
    endings = ("" if number == 1 else f" {number}" for number in count(1))
    names = (stem[: _LONGEST_SHEET_NAME - len(ending)].strip() + ending for ending in endings)
    return next(name for name in names if name.lower() not in taken)


def _write_rows(sheet: Worksheet, rows: Iterable[Sequence[Any]]) -> None:
    for number, row in enumerate(rows):
        for column, value in enumerate(plain([cell.text if isinstance(cell, Link) else cell for cell in row])):
            if isinstance(value, int | float):
                sheet.write(number, column, value)
            elif value:
                # `write` would read some text as a formula or a link.
                sheet.write_string(number, column, str(value))
