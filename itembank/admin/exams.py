"""Adaptive exams, with their pools, rules and passing standards."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.utils import timezone

from itembank.admin.extensions import Content
from itembank.admin.pages import link_to
from itembank.admin.records import ListColumn, RecordAdmin, count_of, table_of
from itembank.models import Exam, Pool
from itembank.models.exams import standard_in_force
from itembank.reports.description import Facts, Section, Table
from itembank.reports.runs import flattened

RULE_VERSIONS_SHOWN = 5


@admin.register(Exam)
class ExamAdmin(RecordAdmin[Exam]):
    intro = "Adaptive exams, each with its rules, its passing standard and its pools."
    columns = [
        ListColumn("Exam", str, "code"),
        ListColumn("Bank", lambda exam: exam.bank),
        ListColumn("Active pool", lambda exam: exam.active_pool),
        ListColumn("Pools", lambda exam: exam.pool_count),
        ListColumn("Created", lambda exam: exam.created_at.date(), "created_at"),
    ]
    ordering = ["code"]

    def loaded(self, rows: QuerySet[Exam]) -> QuerySet[Any]:
        active = Pool.objects.filter(exam=OuterRef("pk"), is_active=True).values("code")
        return rows.select_related("bank").annotate(
            active_pool=Subquery(active), pool_count=count_of(Pool.objects.all(), "exam")
        )

    def describe(self, request: HttpRequest, exam: Any) -> Iterator[Content]:
        standard = standard_in_force(exam.bank, exam, timezone.localdate())
        yield Facts(
            [
                ("Bank", link_to(exam.bank)),
                ("Cut in force", standard and standard.cut),
                ("Active pool", link_to(exam.pools.filter(is_active=True).first())),
                ("Pools", exam.pool_count),
            ]
        )
        yield Section("Pools", table_of("", exam.pools.all(), without=["Bank", "Exam"]) or [Table("", [], [])])

    def describe_last(self, request: HttpRequest, exam: Exam) -> Iterator[Content]:
        if runs := table_of("", exam.runs.all()):
            yield Section("Runs", runs)
        yield Section("Rule versions", [_rules(exam)])
        if given := table_of("", exam.administrations.all()):
            yield Section("Administrations", given)


def _rules(exam: Exam) -> Table:
    """The latest versions side by side, with what differs between them marked."""
    versions = list(exam.rule_versions.order_by("-number")[:RULE_VERSIONS_SHOWN])
    values = [dict(flattened(version.rules)) for version in versions]
    names = dict.fromkeys(name for each in values for name in each)
    rows = [[name, *(each.get(name) for each in values)] for name in names]
    columns = ["Rule", *(f"Version {version.number} ({version.created_at.date()})" for version in versions)]
    return Table("", columns, rows, tones=["caution" if len(set(row[1:])) > 1 else "neutral" for row in rows])
