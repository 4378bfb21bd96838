"""Administrations, candidates and their sittings."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button, Content
from itembank.admin.filters import ChoiceFilter, RowFilter, with_id
from itembank.admin.pages import link_to, list_url
from itembank.admin.records import Badge, ListColumn, RecordAdmin, count_of, table_of
from itembank.models import Administration, Bank, Candidate, Exam, Form, Pool, Revision, Sitting, SittingStatus
from itembank.models.sittings import NOT_REACHED, OMITTED
from itembank.reports.description import Column, Facts, Section, Table, Text, Tone
from itembank.reports.runs import flattened

_TONES: dict[str, Tone] = {SittingStatus.FINISHED: "good", SittingStatus.HELD: "caution", SittingStatus.VOIDED: "bad"}


def _design(administration: Administration) -> str:
    return "Adaptive" if administration.is_adaptive else "Fixed form" if administration.form_id else "Booklets"


@admin.register(Administration)
class AdministrationAdmin(RecordAdmin[Administration]):
    intro = "The windows and events in which candidates sat."
    columns = [
        ListColumn("Administration", str, "code"),
        ListColumn("Bank", lambda row: row.bank),
        ListColumn("Held", lambda row: row.held_on, "held_on"),
        ListColumn("Design", _design),
        ListColumn("Form or exam", lambda row: row.form or row.exam),
        ListColumn("Sittings", lambda row: row.sitting_count),
    ]
    filters = [RowFilter("form", Form), RowFilter("exam", Exam)]
    ordering = ["-held_on", "-pk"]

    def loaded(self, rows: QuerySet[Administration]) -> QuerySet[Any]:
        sittings = count_of(Sitting.objects.all(), "administration")
        return rows.select_related("bank", "form", "exam").annotate(sitting_count=sittings)

    def describe(self, request: HttpRequest, row: Administration) -> Iterator[Content]:
        yield Facts([(column.title, column.cell(row)) for column in self.columns[1:]])

    def describe_last(self, request: HttpRequest, row: Administration) -> Iterator[Content]:
        if runs := table_of("", row.runs.all()):
            yield Section("Runs", runs)

    def buttons(self, request: HttpRequest, row: Administration) -> Iterator[Button]:
        if Actor.of(request).can(Permission.VIEW_CANDIDATES, row.bank):
            yield Button("Sittings", list_url(Sitting, administration=row.pk))


@admin.register(Candidate)
class CandidateAdmin(RecordAdmin[Candidate]):
    permission = Permission.VIEW_CANDIDATES
    columns = [
        ListColumn("Candidate", str, "code"),
        ListColumn("Bank", lambda row: row.bank),
        ListColumn("Attributes", lambda row: "; ".join(map(": ".join, flattened(row.attributes)))),
        ListColumn("Sittings", lambda row: row.sitting_count),
    ]
    ordering = ["bank_id", "code"]

    def loaded(self, rows: QuerySet[Candidate]) -> QuerySet[Any]:
        return rows.select_related("bank").annotate(sitting_count=count_of(Sitting.objects.all(), "candidate"))

    def describe(self, request: HttpRequest, row: Candidate) -> Iterator[Content]:
        yield Facts([("Bank", link_to(row.bank)), *flattened(row.attributes)])
        yield from table_of("Sittings", row.sittings.all(), without=["Bank", "Candidate"])


def _status(sitting: Sitting) -> Badge:
    return Badge(sitting.get_status_display(), _TONES.get(sitting.status, "neutral"))


@admin.register(Sitting)
class SittingAdmin(RecordAdmin[Sitting]):
    permission = Permission.VIEW_CANDIDATES
    intro = "Search by a candidate's whole code, or by a sitting's whole id."
    columns = [
        ListColumn("Sitting", lambda sitting: str(sitting)[:8]),
        ListColumn("Candidate", lambda sitting: sitting.candidate),
        ListColumn("Administration", lambda sitting: sitting.administration),
        ListColumn("Bank", lambda sitting: sitting.administration.bank),
        ListColumn("Status", _status),
        ListColumn("Sat (UTC)", lambda sitting: sitting.sat_at),
        ListColumn("Attempt", lambda sitting: sitting.attempt),
    ]
    filters = [
        RowFilter("administration", Administration, permission=permission),
        ChoiceFilter("status", SittingStatus.choices),
        RowFilter("pool", Pool, listed=False),
    ]
    # An index has this order, so no page sorts every sitting.
    ordering = ["-administration_id", "-candidate_id", "-attempt"]

    def of_banks(self, banks: QuerySet[Bank]) -> QuerySet[Sitting]:
        """With a join in place of the subquery, SQLite would not use that index."""
        return Sitting.objects.filter(administration__in=Administration.objects.filter(bank__in=banks))

    def loaded(self, rows: QuerySet[Sitting]) -> QuerySet[Sitting]:
        arrays = "revisions", "answers", "seconds", "pretest_positions"
        return rows.select_related("candidate", "administration__bank").defer(*arrays)

    def search(self, rows: QuerySet[Sitting], words: str) -> QuerySet[Sitting]:
        return with_id(rows, words) or rows.filter(candidate__in=Candidate.objects.filter(code__iexact=words))

    def heading(self, sitting: Sitting) -> str:
        return f"{sitting.candidate} in {sitting.administration}"

    def badge(self, sitting: Sitting) -> Badge:
        return _status(sitting)

    def describe(self, request: HttpRequest, sitting: Sitting) -> Iterator[Content]:
        Actor.of(request).record(sitting.administration.bank, "view sitting", sitting)
        if sitting.status_reason:
            yield Text(sitting.status_reason, _TONES.get(sitting.status, "neutral"))
        facts = [(column.title, column.cell(sitting)) for column in self.columns[1:] if column.title != "Status"]
        yield Facts([*facts, *([("Pool", link_to(sitting.pool))] if sitting.pool else []), ("Id", str(sitting))])

    def describe_last(self, request: HttpRequest, sitting: Sitting) -> Iterator[Content]:
        yield Section("Answers", [_answers(sitting)])


def _answers(sitting: Sitting) -> Table:
    revisions = Revision.objects.select_related("item").in_bulk(sitting.revisions)
    words = {OMITTED: "Omitted", NOT_REACHED: "Not reached"}
    given = zip_longest(
        sitting.revisions, [words.get(answer, str(answer)) for answer in sitting.answers], sitting.seconds
    )
    rows = [
        (index + 1, link_to(revisions[pk].item), revisions[pk].number, index in sitting.pretest_positions, *response)
        for index, (pk, *response) in enumerate(given)
    ]
    columns: list[str | Column] = ["Position", "Item", "Revision", "Pretest", "Answer or score", Column("Seconds", 1)]
    return Table("", columns, rows)
