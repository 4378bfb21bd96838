"""Downloads, buttons and panels for scores and passing standards."""

from collections.abc import Iterator

from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse

from analysis.scoring.reporting import Standard
from analysis.scoring.results import was_scored_at_delivery
from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button
from itembank.admin.pages import download, find_or_404, link_to, run_link, start_buttons
from itembank.models import Administration, Bank, Exam, Form, Result, Run, Sitting
from itembank.reports.description import Section, Table

FILE_TYPES = {"csv": "CSV", "xlsx": "Excel"}


def download_scores(request: HttpRequest, pk: int, suffix: str) -> HttpResponseBase:
    # Imported on use, here and below, so that loading the site loads no mathematics.
    from analysis.scoring.files import export_scores

    administration = find_or_404(request, Administration.objects.all(), Permission.VIEW_CANDIDATES, pk=pk)
    name = f"{administration.code}-scores.{suffix}"
    return download(name, export_scores(Actor.of(request), administration, name)[0])


def download_booklet(request: HttpRequest, pk: int) -> HttpResponseBase:
    from analysis.scoring.files import export_booklet

    form = find_or_404(request, Form.objects.all(), Permission.ANALYSE, pk=pk)
    name = f"{form.code}-booklet.csv"
    return download(name, export_booklet(Actor.of(request), form, name))


def administration_buttons(request: HttpRequest, administration: Administration) -> Iterator[Button]:
    if not was_scored_at_delivery(administration):
        yield from start_buttons(request, administration.bank, "scoring", "Score", administration=administration.code)
    yield from _score_file_buttons(request, administration)


def run_buttons(request: HttpRequest, run: Run) -> Iterator[Button]:
    if run.kind == "scoring":
        yield from _score_file_buttons(request, run.administrations.get())


def _score_file_buttons(request: HttpRequest, administration: Administration) -> Iterator[Button]:
    may_see = Actor.of(request).can(Permission.VIEW_CANDIDATES, administration.bank)
    if may_see and Result.objects.filter(sitting__administration=administration).exists():
        for suffix, title in FILE_TYPES.items():
            yield Button(f"Score file ({title})", reverse("admin:score_file", args=[administration.pk, suffix]))


def form_buttons(request: HttpRequest, form: Form) -> Iterator[Button]:
    if form.frozen_at and (start := start_buttons(request, form.bank, "standard", "Set a standard", form=form.code)):
        yield from start
        yield Button("Bookmark booklet", reverse("admin:ordered_booklet", args=[form.pk]))


def exam_buttons(request: HttpRequest, exam: Exam) -> list[Button]:
    return start_buttons(request, exam.bank, "standard", "Set a standard", exam=exam.code)


def results_panel(request: HttpRequest, sitting: Sitting) -> Iterator[Section]:
    results = sitting.results.select_related("standard", "conversion_table__form").order_by("-pk")
    rows = [
        [
            {True: "Pass", False: "Fail", None: "None"}[result.passed],
            None if result.reported_score is None else f"{result.reported_score:g}",
            result.raw_score,
            result.theta,
            result.se,
            result.details.get("level"),
            str(result.standard or ""),
            str(result.conversion_table or ""),
            run_link(result.run_id),
        ]
        for result in results
    ]
    if rows:
        columns = ["Decision", "Reported", "Raw", "Theta", "Error", "Level", "Passing standard", "Table", "Scored by"]
        yield Section("Results", [Table("", columns, rows, "The first row counts. Earlier results are kept below it.")])


def standards_panel(request: HttpRequest, owner: Bank | Exam) -> Iterator[Section]:
    standards = owner.standards.select_related("exam")
    rows = [
        [
            stored.effective_from.isoformat(),
            link_to(stored.exam) or "Fixed forms",
            stored.cut,
            f"{Standard.of(stored).passing_score:g}",
            ", ".join(Standard.of(stored).level_names[1:]),
            run_link(stored.run_id),
        ]
        for stored in standards.order_by("-effective_from", "-pk")
    ]
    if rows:
        columns = ["From", "Applies to", "Cut", "Reported as", "Levels", "Set by"]
        yield Section("Passing standards", [Table("Newest first", columns, rows)])
