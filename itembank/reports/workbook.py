"""A report as a workbook: a summary sheet, then a sheet for each table and for each chart's values."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from textwrap import wrap
from typing import Any

from itembank.exchange.writing import Rows, workbook_bytes
from itembank.plain import plain
from itembank.reports.description import Chart, Facts, Heatmap, Link, Report, Table, Text
from itembank.reports.html import columns_of

_LINE_LENGTH = 130


def report_workbook(report: Report) -> bytes:
    blocks = [(section, block) for section in report.sections for block in section.blocks]
    sheets = [
        (block.title or section.title, *_values(block))
        for section, block in blocks
        if isinstance(block, Table | Chart | Heatmap)
    ]
    return workbook_bytes([("Summary", [report.title], unlinked(_summary(report))), *sheets])


def unlinked(rows: Rows) -> list[list[Any]]:
    return [[cell.text if isinstance(cell, Link) else cell for cell in row] for row in rows]


def _summary(report: Report) -> Iterator[Sequence[Any]]:
    def lines(text: str) -> list[list[str]]:
        return [[line] for line in wrap(text, _LINE_LENGTH)]

    yield from lines(report.summary.text)
    for section in report.sections:
        yield from ([], [section.title.upper()])
        for block in section.blocks:
            if isinstance(block, Text):
                yield from lines(block.text)
            elif isinstance(block, Facts):
                yield from block.values
            else:
                yield from lines(f"{block.title or section.title}: see its sheet. {block.note}")


def _values(block: Table | Chart | Heatmap) -> tuple[Sequence[str], Rows]:
    if isinstance(block, Table):
        return [column.title for column in columns_of(block)], unlinked(block.rows)
    if isinstance(block, Heatmap):
        rows = [[name, *values] for name, values in zip(block.rows, plain(block.values), strict=True)]
        return [block.value_title, *block.columns], rows
    points = [
        [series["name"], *point]
        for series in plain(block.series)
        for point in zip_longest(series["x"], series["y"], series["errors"] or (), series["labels"])
    ]
    return ["Series", block.x_title, block.y_title, "Error", "Label"], points
