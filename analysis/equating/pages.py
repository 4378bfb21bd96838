"""A form's conversion tables on its page."""

from collections.abc import Iterator

from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse

from analysis.equating.files import export_conversion_table
from analysis.equating.report import conversion_table
from analysis.scoring.pages import FILE_TYPES
from itembank.actors import Actor
from itembank.admin.extensions import Button
from itembank.admin.pages import download, find_or_404, link_to, start_buttons
from itembank.models import ConversionTable, Form, Run
from itembank.reports.description import Link, Section, Table


def download_table(request: HttpRequest, pk: int, suffix: str) -> HttpResponseBase:
    table = find_or_404(request, ConversionTable.objects.all(), pk=pk)
    name = f"{table.form.code}-table-{table.number}.{suffix}"
    return download(name, export_conversion_table(Actor.of(request), table, name))


def form_buttons(request: HttpRequest, form: Form) -> list[Button]:
    return start_buttons(request, form.bank, "equating", "Equate", form=form.code) if form.frozen_at else []


def run_buttons(request: HttpRequest, run: Run) -> list[Button]:
    tables = run.conversion_tables.all() if run.kind == "equating" else []
    return [Button(f"Conversion table ({link.text})", link.url) for table in tables for link in _file_links(table)]


def tables_panel(request: HttpRequest, form: Form) -> Iterator[Section]:
    tables = list(form.conversion_tables.select_related("run", "standard").order_by("-number"))
    rows = [
        [
            table.number,
            table.run.result["method"],
            table.run.result["base"],
            str(table.standard or "None"),
            table.run.result["raw_cut"],
            link_to(table.run),
            *_file_links(table),
        ]
        for table in tables
    ]
    if rows:
        columns = ["Table", "Method", "Base", "Passing standard", "Raw cut", "Made by", *FILE_TYPES.values()]
        note = "An administration is scored by the newest table for the passing standard in force on its day."
        newest = conversion_table(f"Table {tables[0].number}", tables[0].rows)
        yield Section("Conversion tables", [Table("Versions", columns, rows, note), newest])


def _file_links(table: ConversionTable) -> list[Link]:
    return [Link(title, reverse("admin:table_file", args=[table.pk, suffix])) for suffix, title in FILE_TYPES.items()]
