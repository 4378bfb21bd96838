"""A report as a file."""

import json
from base64 import b64encode
from collections.abc import Callable
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string

from itembank.actors import Actor
from itembank.errors import Refusal
from itembank.models import Run
from itembank.plain import plain
from itembank.reports.description import Block, Chart, Facts, Heatmap, Report, Table
from itembank.reports.html import columns_of, render_content, render_summary
from itembank.reports.runs import provenance, reading_permission, run_report
from itembank.reports.workbook import report_workbook, unlinked

_STATIC = Path(__file__).parents[1] / "static" / "itembank"


def report_html(report: Report) -> bytes:
    """One page that needs no other file. Its policy lets only its own scripts run, and lets nothing be fetched."""
    has_charts = any(isinstance(block, Chart | Heatmap) for section in report.sections for block in section.blocks)
    paths = [settings.PLOTLY_SCRIPT, _STATIC / "charts.js"] if has_charts else []
    scripts = [path.read_text("utf-8") for path in [*paths, _STATIC / "reports.js"]]
    context = {
        "report": report,
        "summary": render_summary(report.summary),
        "body": render_content(report.sections, links=False),
        "style": (_STATIC / "reports.css").read_text("utf-8"),
        "scripts": scripts,
        "hashes": [b64encode(sha256(script.encode()).digest()).decode() for script in scripts],
    }
    return render_to_string("reports/file.html", context).encode()


def report_json(report: Report) -> bytes:
    sections = [{"title": each.title, "blocks": list(map(_block_json, each.blocks))} for each in report.sections]
    document = plain({"title": report.title, "summary": report.summary, "sections": sections})
    return json.dumps(document, ensure_ascii=False).encode()


def _block_json(block: Block) -> dict[str, Any]:
    fields = {"type": type(block).__name__.lower(), **vars(block)}
    if isinstance(block, Table):
        fields |= {"columns": columns_of(block), "rows": unlinked(block.rows)}
    elif isinstance(block, Facts):
        fields["values"] = unlinked(block.values)
    return fields


FORMATS: dict[str, Callable[[Report], bytes]] = {"html": report_html, "xlsx": report_workbook, "json": report_json}


def export_report(actor: Actor, run: Run, file_format: str) -> bytes:
    actor.require(reading_permission(run.kind), run.bank)
    if file_format not in FORMATS:
        raise Refusal(f"A report is saved as .html, .xlsx or .json, not as {'.' + file_format!r}.")
    report = run_report(run)
    content = FORMATS[file_format](replace(report, sections=[*report.sections, provenance(run)]))
    actor.record(run.bank, "export report", run, after={"format": file_format})
    return content


def save_report(actor: Actor, run: Run, path: Path, file_format: str) -> None:
    path.write_bytes(export_report(actor, run, file_format))
