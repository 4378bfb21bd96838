"""The audit trail."""

import json
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from functools import partial

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.http import FileResponse, HttpRequest
from django.urls import reverse
from django.utils.text import Truncator

from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button, Content, register_page
from itembank.admin.filters import ChoiceFilter, Options, RangeFilter
from itembank.admin.pages import download, list_url
from itembank.admin.records import ListColumn, RecordAdmin
from itembank.errors import Refusal
from itembank.exchange.writing import csv_bytes
from itembank.models import AuditEvent, Bank
from itembank.reports.description import Facts, Link, Table
from itembank.reports.runs import flattened

MOST_EXPORTED = 200_000


def history_buttons(request: HttpRequest, bank: Bank, row: Model) -> list[Button]:
    url = list_url(AuditEvent, subject=f"{row._meta.model_name} {row.pk}")
    return [Button("Audit trail", url)] if Actor.of(request).can(Permission.VIEW_AUDIT, bank) else []


def _subject(event: AuditEvent) -> Link | str:
    if event.subject_type not in {model._meta.model_name for model in admin.site._registry if model is not User}:
        return event.subject
    return Link(event.subject, reverse(f"admin:itembank_{event.subject_type}_change", args=[event.subject_id]))


def _about(events: QuerySet[AuditEvent], subject: str) -> QuerySet[AuditEvent]:
    subject_type, _, subject_id = subject.partition(" ")
    return events.filter(subject_type=subject_type, subject_id=subject_id)


def _chosen_subject(request: HttpRequest) -> Options:
    return [(subject, subject) for subject in request.GET.getlist("subject") if subject]


def _values(field: str, request: HttpRequest) -> Options:
    events = Actor.of(request).restrict(AuditEvent.objects.all(), Permission.VIEW_AUDIT)
    return [(value, value) for value in events.order_by(field).values_list(field, flat=True).distinct()]


def _between(events: QuerySet[AuditEvent], days: dict[str, date]) -> QuerySet[AuditEvent]:
    times = {"gte": time.min, "lte": time.max}
    return events.filter(**{f"at__{end}": datetime.combine(day, times[end], UTC) for end, day in days.items()})


@admin.register(AuditEvent)
class AuditEventAdmin(RecordAdmin[AuditEvent]):
    permission = Permission.VIEW_AUDIT
    intro = "Who changed, exported or viewed what. Events are never altered or removed."
    columns = [
        ListColumn("When (UTC)", lambda event: f"{event.at:%Y-%m-%d %H:%M:%S}", "pk"),
        ListColumn("Who", lambda event: event.actor),
        ListColumn("Action", lambda event: event.action),
        ListColumn("Subject", _subject),
        ListColumn("Bank", lambda event: event.bank),
        ListColumn("Reason", lambda event: Truncator(event.reason).chars(80)),
    ]
    filters = [
        ChoiceFilter("person", partial(_values, "actor"), lambda events, name: events.filter(actor=name)),
        ChoiceFilter("action", partial(_values, "action")),
        RangeFilter("date", "Date", _between, dates=True),
        ChoiceFilter("subject", _chosen_subject, _about),
    ]
    search_fields = ["actor", "action", "subject", "reason"]

    def list_buttons(self, request: HttpRequest) -> list[Button]:
        return [Button("Export", reverse("admin:export_audit", query=request.GET))]

    def loaded(self, rows: QuerySet[AuditEvent]) -> QuerySet[AuditEvent]:
        return rows.select_related("bank").defer("before", "after")

    def describe(self, request: HttpRequest, event: AuditEvent) -> Iterator[Content]:
        yield Facts([*((column.title, column.cell(event)) for column in self.columns[:-1]), ("Reason", event.reason)])
        before, after = dict(flattened(event.before)), dict(flattened(event.after))
        if rows := [(name, before.get(name), after.get(name)) for name in before | after]:
            yield Table("Details", ["Name", "Before", "After"], rows)


def export(request: HttpRequest) -> FileResponse:
    """The events that the list's search and filters leave, oldest first."""
    events = AuditEventAdmin(AuditEvent, admin.site).matching(request)
    if events.count() > MOST_EXPORTED:
        raise Refusal(f"An export is limited to {MOST_EXPORTED:,} events. Choose a shorter period.")
    columns = ["at", "bank", "actor", "action", "subject_type", "subject_id", "subject", "reason", "before", "after"]
    stored = events.order_by("pk").values_list("at", "bank__code", *columns[2:])
    rows = [(at.isoformat(), *plain, json.dumps(before), json.dumps(after)) for at, *plain, before, after in stored]
    for bank in Bank.objects.filter(code__in={row[1] for row in rows}):
        Actor.of(request).record(bank, "export audit trail", bank, after={"search": request.GET.urlencode()})
    return download("audit-trail.csv", csv_bytes(columns, rows))


register_page("audit-trail.csv", export, "export_audit")
