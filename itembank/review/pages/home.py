"""What the home page says of a person's work, and of a bank's health."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from itembank.actors import Actor, Permission
from itembank.admin.extensions import Content
from itembank.admin.pages import list_url, page_url
from itembank.admin.records import Badge
from itembank.models import Bank, Item, ItemStatus, Run
from itembank.models.assignments import Assignment
from itembank.reports.description import Column, Link, Table, Text
from itembank.review import worklists
from itembank.review.assignments import open_needs, own_assignments, unfinished
from itembank.review.health import Coverage, Stock, open_flags
from itembank.review.pages import tables

ROWS_AT_HOME = 5
MOST_PLANS = 4
# An area is thin when its share of the bank is under this part of its share of a test.
THIN = 0.8


def needing(actor: Actor) -> Iterator[Table]:
    """What awaits this person in any bank, the most pressing first."""
    managed = actor.restrict(Assignment.objects.all(), Permission.MANAGE).exclude(writer=actor.user)
    late = unfinished(managed.filter(due__lt=timezone.localdate()))
    drafts = partial(tables.item_table, reader=actor.user)
    lists: list[tuple[str, QuerySet[Any], Callable[[str, Any], Table], str, str]] = [
        ("Returned to you", worklists.own_returned(actor), tables.returned_table, "my_items", "returned"),
        ("Awaiting your review", worklists.own_queue(actor), tables.task_table, "review_queue", "mine"),
        ("Your assignments", unfinished(own_assignments(actor)), tables.assignment_table, "assignments", "open"),
        ("Your drafts", worklists.own_drafts(actor), drafts, "my_items", "drafts"),
        (
            "In review with no reviewer",
            worklists.without_reviewer(actor),
            tables.task_table,
            "review_queue",
            "unassigned",
        ),
        (
            "Returned with no writer",
            worklists.returned_without_writer(actor),
            tables.returned_table,
            "review_queue",
            "returned",
        ),
        ("Late assignments", late, partial(tables.assignment_table, writers=True), "assignments", "open"),
        ("New notices", worklists.own_notices(actor).filter(is_read=False), tables.notice_table, "notices", "new"),
    ]
    for title, rows, table, page, tab in lists:
        if count := rows.count():
            url = reverse(f"admin:{page}", query={"show": tab})
            note = format_html('<a href="{}">See all {}</a>', url, f"{count:,}") if count > ROWS_AT_HOME else ""
            yield replace(table(f"{title} ({count:,})", rows[:ROWS_AT_HOME]), note=note)


def results(actor: Actor) -> Iterator[Table]:
    tested = worklists.own_tested(actor)
    if (table := tables.performance_table("How your latest items did", tested[:ROWS_AT_HOME])).rows:
        yield table


def health(actor: Actor, bank: Bank) -> Iterator[Content]:
    stock = Stock(bank)
    stages = [
        (status.label, stock.by_content(status).total(), list_url(Item, bank=bank.pk, status=status))
        for status in ItemStatus
    ]
    to_assign = sum(need.unassigned for need in open_needs(bank)) if actor.can(Permission.MANAGE, bank) else 0
    context = {"stages": stages, "blocked": stock.blocked.total(), "to_assign": to_assign, "bank": bank}
    yield render_to_string("review/pipeline.html", context)

    flags = [
        (Link(each["administration__code"], page_url(Run(pk=each["run"]))), each["count"]) for each in open_flags(bank)
    ]
    if flags:
        yield Table("Flags that await a decision", ["Item analysis of", "Items"], flags)
    plans = list(stock.coverage())
    names = dict(bank.content_codes.exclude(name="").values_list("code", "name"))
    yield from (_coverage(name, rows, names) for name, rows in plans[:MOST_PLANS])
    if len(plans) > MOST_PLANS:
        yield Text(f"Not shown: {', '.join(name for name, _ in plans[MOST_PLANS:])}.")
    elif not plans and actor.can(Permission.ASSEMBLE, bank):
        yield Text("Coverage appears here once a blueprint or an exam's rules ask for areas of content.")


def _coverage(plan: str, coverage: list[Coverage], names: dict[str, str]) -> Table:
    def verdict(each: Coverage) -> Badge:
        if not each.usable or (each.tests is not None and each.tests < 1):
            return Badge("Short", "bad")
        return (
            Badge("Thin", "caution") if each.share_of_bank < THIN * (each.target.share or 0) else Badge("Met", "good")
        )

    rows = [
        (
            names.get(each.target.name, each.target.name),
            verdict(each),
            each.target.share and 100.0 * each.target.share,
            100 * each.share_of_bank,
            *(each.usable, each.tests, each.coming, each.assigned),
        )
        for each in coverage
    ]
    shares = [Column("% of a test", 0), Column("% of the bank", 0)]
    columns = ["Area", "State", *shares, "Usable", Column("Tests' worth", 1), "In draft or review", "Still to write"]
    return Table(f"Coverage of {plan}", columns, rows)  # type: ignore[arg-type]
