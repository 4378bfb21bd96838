"""The list of runs, and a run's page: its progress, then its report."""

from collections.abc import Iterator

from django.contrib import admin
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse

from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button, Content
from itembank.admin.filters import ChoiceFilter, RowFilter
from itembank.admin.pages import link_to, run_link, start_buttons
from itembank.admin.records import Badge, ListColumn, RecordAdmin, table_of
from itembank.models import Administration, Exam, Run, RunStatus
from itembank.models.runs import UNFINISHED
from itembank.reports.description import Section, Text
from itembank.reports.html import render_summary
from itembank.reports.runs import kind_title, provenance, reading_permission, run_report
from itembank.runs.kinds import RUN_KINDS

_DOWNLOADS = {"html": "Save as HTML", "xlsx": "Workbook", "json": "JSON"}


def _proposes(kind: str) -> bool:
    return kind in RUN_KINDS and RUN_KINDS[kind].runner.can_approve


def _replaced() -> Exists:
    """An approval can make a new run, such as a relinked one, and approve that in its parent's place."""
    return Exists(Run.objects.filter(parent=OuterRef("pk"), kind=OuterRef("kind"), approved_at__isnull=False))


def awaiting_approval(runs: QuerySet[Run]) -> QuerySet[Run]:
    unapproved = runs.filter(~_replaced(), status=RunStatus.DONE, approved_at=None)
    # Only the kinds that occur are asked, since asking loads their mathematics.
    return unapproved.filter(kind__in=list(filter(_proposes, unapproved.values_list("kind", flat=True).distinct())))


def _awaits(run: Run) -> bool:
    return run.status == RunStatus.DONE and not run.approved_at and not run.replaced and _proposes(run.kind)  # type: ignore[attr-defined]


def _state(run: Run) -> Badge:
    if run.approved_at:
        return Badge("Approved", "good")
    if run.replaced:  # type: ignore[attr-defined]
        return Badge("Replaced")
    if _awaits(run):
        return Badge("Awaits approval", "caution")
    return Badge(run.get_status_display(), "bad" if run.status == RunStatus.FAILED else "neutral")


def _with_state(runs: QuerySet[Run], state: str) -> QuerySet[Run]:
    if state == "awaiting":
        return awaiting_approval(runs)
    return runs.exclude(approved_at=None) if state == "approved" else runs.filter(status=state)


@admin.register(Run)
class RunAdmin(RecordAdmin[Run]):
    intro = "Every analysis, with what it was asked, what it read and what it found. Start one from the home page."
    columns = [
        ListColumn("Run", str, "pk"),
        ListColumn("Kind", lambda run: kind_title(run.kind), "kind"),
        ListColumn("Subject", lambda run: run.subject, "subject"),
        ListColumn("Bank", lambda run: run.bank),
        ListColumn("State", _state),
        ListColumn("Started (UTC)", lambda run: run.created_at, "created_at"),
        ListColumn("By", lambda run: Actor(run.started_by).name),
    ]
    filters = [
        ChoiceFilter("kind", lambda request: [(name, kind.title) for name, kind in RUN_KINDS.items()]),
        ChoiceFilter(
            "state", [("awaiting", "Awaits approval"), ("approved", "Approved"), *RunStatus.choices], _with_state
        ),
        RowFilter("exam", Exam, listed=False),
        RowFilter("administration", Administration, "administrations", listed=False),
    ]
    search_fields = ["subject"]

    def loaded(self, rows: QuerySet[Run]) -> QuerySet[Run]:
        return rows.select_related("bank", "started_by").defer("result", "warnings").annotate(replaced=_replaced())

    def heading(self, run: Run) -> str:
        return " · ".join(filter(None, [kind_title(run.kind), run.subject]))

    def badge(self, run: Run) -> Badge:
        return _state(run)

    def describe(self, request: HttpRequest, run: Run) -> Iterator[Content]:
        if not _may_read(request, run):
            yield Text("This run's report names candidates, whom your roles do not let you view.", "caution")
        elif run.status in UNFINISHED:
            yield render_to_string("pages/progress.html", {"run": run})
        elif run.status == RunStatus.FAILED:
            yield render_summary(Text(run.message, "bad"))
        elif run.status == RunStatus.CANCELLED:
            yield Text("This run was cancelled, and stored nothing.")
        elif run.kind in RUN_KINDS:
            report = run_report(run)
            yield render_summary(report.summary)
            if run.message:
                yield Text(f"Approval waits. {run.message}", "caution")
            yield from report.sections

    def describe_last(self, request: HttpRequest, run: Run) -> Iterator[Content]:
        if _may_read(request, run):
            about = [
                ("Exam", link_to(run.exam)),
                ("Made from", run_link(run.parent_id)),
            ]
            related = [
                *table_of("Administrations", run.administrations.all()),
                *table_of("Runs made from this one", run.children.all()),
            ]
            section = provenance(run, about)
            yield Section(section.title, [*section.blocks, *related])

    def buttons(self, request: HttpRequest, run: Run) -> Iterator[Button]:
        if run.kind not in RUN_KINDS:
            return
        actor, kind = Actor.of(request), RUN_KINDS[run.kind]
        if run.status in UNFINISHED:
            if actor.can(kind.permission, run.bank):
                yield Button("Cancel this run", reverse("admin:cancel_run", args=[run.pk]), post=True)
        elif run.status != RunStatus.DONE:
            if kind.start_form_path:
                simple = {name: value for name, value in run.settings.items() if value and not isinstance(value, dict)}
                yield from start_buttons(request, run.bank, run.kind, "Start another", **simple)
        elif _may_read(request, run):
            if _awaits(run) and actor.can(Permission.APPROVE, run.bank):
                yield Button("Approve…", reverse("admin:approve_run", args=[run.pk]), primary=True)
            for file_format, label in _DOWNLOADS.items():
                yield Button(label, reverse("admin:download_report", args=[run.pk, file_format]))


def _may_read(request: HttpRequest, run: Run) -> bool:
    return Actor.of(request).can(reading_permission(run.kind), run.bank)
