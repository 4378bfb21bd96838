"""The audit trail."""

from collections.abc import Iterator

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import Truncator

from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button, Content
from itembank.admin.filters import ChoiceFilter, Options
from itembank.admin.pages import list_url
from itembank.admin.records import ListColumn, RecordAdmin
from itembank.models import AuditEvent, Bank
from itembank.reports.description import Facts, Link, Table
from itembank.reports.runs import flattened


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
    filters = [ChoiceFilter("subject", _chosen_subject, _about)]
    search_fields = ["actor", "action", "subject"]

    def loaded(self, rows: QuerySet[AuditEvent]) -> QuerySet[AuditEvent]:
        return rows.select_related("bank").defer("before", "after")

    def describe(self, request: HttpRequest, event: AuditEvent) -> Iterator[Content]:
        yield Facts([*((column.title, column.cell(event)) for column in self.columns[:-1]), ("Reason", event.reason)])
        before, after = dict(flattened(event.before)), dict(flattened(event.after))
        if rows := [(name, before.get(name), after.get(name)) for name in before | after]:
            yield Table("Details", ["Name", "Before", "After"], rows)
