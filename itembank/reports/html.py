"""A report's parts as HTML, which the site and the saved file share. `reports.js` brings it to life."""

from collections.abc import Iterable
from datetime import date, datetime
from html import escape
from math import isnan
from numbers import Integral, Real
from typing import Any

import numpy as np
from django.template.loader import render_to_string
from django.utils.html import conditional_escape, format_html, json_script
from django.utils.safestring import SafeString, mark_safe

from itembank.plain import plain
from itembank.reports.description import Block, Chart, Column, Facts, Heatmap, Link, Section, Table, Text

# Later rows are in the page too, but hidden, so that the browser need not lay them out.
ROWS_SHOWN = 20


def render_content(content: Iterable[Section | Block | str], *, links: bool = True) -> SafeString:
    return mark_safe("".join(_render(part, links) for part in content))


def render_summary(summary: Text) -> SafeString:
    return format_html('<div class="ib-summary">{}</div>', render_content([summary]))


def _render(part: Section | Block | str, links: bool) -> str:
    match part:
        case Section():
            body = render_content(part.blocks, links=links)
            return render_to_string("reports/section.html", {"section": part, "body": body})
        case Text():
            return format_html('<p class="ib-text ib-{}">{}</p>', part.tone, part.text)
        case Facts():
            values = [(label, mark_safe(value_html(value, part.decimals, links))) for label, value in part.values]
            return render_to_string("reports/facts.html", {"values": values})
        case Table():
            return _table(part, links)
        case Chart() | Heatmap():
            return render_to_string("reports/chart.html", {"chart": part, "data": json_script(plain(part))})
    return conditional_escape(part)


def columns_of(table: Table) -> list[Column]:
    return [Column(column) if isinstance(column, str) else column for column in table.columns]


def _table(table: Table, links: bool) -> str:
    columns = columns_of(table)
    numeric = [is_numeric(row[index] for row in table.rows) for index in range(len(columns))]
    layout = [
        ('<td class="n">' if right else "<td>", column.decimals) for column, right in zip(columns, numeric, strict=True)
    ]
    # Joined here because a template takes a hundred times as long over each cell.
    rows = [
        ("<tr>" if tone == "neutral" else f'<tr class="ib-{escape(tone)}">')
        + "".join([start + value_html(cell, places, links) for (start, places), cell in zip(layout, row, strict=True)])
        for row, tone in zip(table.rows, table.tones or ["neutral"] * len(table.rows), strict=True)
    ]
    shown = len(rows) if len(rows) <= 1.5 * ROWS_SHOWN else ROWS_SHOWN
    context = {
        "table": table,
        "columns": zip(columns, numeric, strict=True),
        "count": f"{len(rows):,}",
        "first": mark_safe("".join(rows[:shown])),
        "rest": mark_safe("".join(rows[shown:])),
    }
    return render_to_string("reports/table.html", context)


def is_numeric(cells: Iterable[Any]) -> bool:
    first = next((cell for cell in cells if cell is not None and cell != ""), None)
    return isinstance(first, Real) and not isinstance(first, bool)


def value_html(value: Any, decimals: int = 3, links: bool = True) -> str:
    if isinstance(value, float | np.floating):
        return "" if isnan(value) else f"{value:z,.{decimals}f}".replace("inf", "∞")
    if isinstance(value, str):
        return escape(value)
    if value is None:
        return ""
    if isinstance(value, Link):
        return f'<a href="{escape(value.url)}">{escape(value.text)}</a>' if links else escape(value.text)
    if isinstance(value, bool | np.bool_):
        return "Yes" if value else "No"
    if isinstance(value, Integral):
        return f"{value:,}"
    if isinstance(value, date):
        return f"{value:%Y-%m-%d %H:%M}" if isinstance(value, datetime) else value.isoformat()
    return conditional_escape(value)
