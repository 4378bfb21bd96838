"""The tables that the lists and the home page share. Each takes one page of rows."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import Truncator

from itembank.admin.records import Badge
from itembank.models import ContentCode, Item
from itembank.models.assignments import Assignment
from itembank.models.items import USABLE_STATUSES
from itembank.models.reviews import UNSETTLED, Notice, Review, ReviewState, ReviewTask, TaskState
from itembank.rendering.markdown import excerpt
from itembank.reports.description import Link, Table
from itembank.review.assignments import url_of, with_progress
from itembank.review.deciding import review_url
from itembank.review.performance import performances

DUE_SOON_DAYS = 7


def name_of(user: User | None, nobody: str = "") -> str:
    return user.get_full_name() or user.username if user else nobody


def topic(content: ContentCode | None) -> str:
    return content.name or content.code if content else ""


def day(when: date) -> str:
    return f"{when.day} {when:%b %Y}".replace(" ", "\N{NO-BREAK SPACE}")


def standing(item: Item, state: str | None) -> Badge:
    """`state` is that of the item's unsettled review."""
    if state == ReviewState.RETURNED:
        return Badge("Returned", "caution")
    if state == ReviewState.OPEN:
        return Badge("In review")
    return Badge(item.get_status_display(), "good" if item.status in USABLE_STATUSES else "neutral")


def deadline(assignment: Any) -> Badge:
    """For a row from `with_progress`. A writer who has submitted everything is not late."""
    days = (assignment.due - timezone.localdate()).days
    if assignment.approved >= assignment.count:
        return Badge("Complete", "good")
    if not assignment.is_open:
        return Badge("Closed")
    if assignment.approved + assignment.in_review >= assignment.count:
        return Badge("All submitted", "good")
    if days < 0:
        return Badge(f"{_days(-days)} late", "bad")
    return Badge(f"{_days(days)} left" if days else "Due today", "caution" if days <= DUE_SOON_DAYS else "neutral")


def progress(assignment: Any) -> str:
    words = f"{assignment.approved:,} of {assignment.count:,} approved"
    others = [(assignment.in_review, "in review"), (assignment.drafts, "in draft")]
    words += "".join(f", {count:,} {label}" for count, label in others if count)
    bar = '<progress class="ib-meter" max="{}" value="{}" aria-label="Items approved"></progress> {}'
    return format_html(bar, assignment.count, assignment.approved, words)


class Html:
    """A table's cell that holds markup, since a table escapes every string."""

    def __init__(self, markup: str) -> None:
        self.markup = markup

    def __html__(self) -> str:
        return self.markup


def assignment_table(title: str, page: QuerySet[Assignment], *, writers: bool = False) -> Table:
    ids = list(page.values_list("pk", flat=True))
    found = with_progress(Assignment.objects.all()).in_bulk(ids)
    rows = [
        [
            Link(str(each), url_of(each)),
            name_of(each.writer) if writers else each.bank.code,
            Html(progress(each)),
            day(each.due),
            deadline(each),
        ]
        for each in (found[pk] for pk in ids)
    ]
    return Table(title, ["Assignment", "Writer" if writers else "Bank", "Progress", "Due", "State"], rows)


def task_table(title: str, page: QuerySet[ReviewTask], *, reviewers: bool = False) -> Table:
    def row(task: ReviewTask) -> list[Any]:
        review, item = task.review, task.review.item
        kind = "New item" if review.revision.number == 1 else "Revised"
        kind = "Second look" if review.revision_id == item.live_id else kind
        last = name_of(task.reviewer, "Nobody") if reviewers else item.bank.code
        return [_link(item), topic(item.content), task.step, kind, _waited(task.due_since), last]

    tasks = page.select_related("review__item__bank", "review__item__content", "review__revision", "reviewer")
    columns = ["Item", "Topic", "Step", "Why", "Waiting", "Reviewer" if reviewers else "Bank"]
    return Table(title, columns, list(map(row, tasks)))


def returned_table(title: str, page: QuerySet[Item]) -> Table:
    items = _loaded(page)
    returns = ReviewTask.objects.filter(
        review__item__in=items, review__state=ReviewState.RETURNED, state=TaskState.RETURNED
    )
    tasks = {task.review.item_id: task for task in returns.select_related("review", "reviewer")}

    def said(task: ReviewTask | None) -> list[str]:
        return [name_of(task.reviewer), Truncator(task.reason).chars(200)] if task else ["", "Withdrawn for editing"]

    rows = [[_link(item), topic(item.content), *said(tasks.get(item.pk))] for item in items]
    return Table(title, ["Item", "Topic", "Returned by", "Reason"], rows)


def item_table(title: str, page: QuerySet[Item], *, reader: User | None) -> Table:
    """Only wording that the reader wrote is quoted, since any other sight of an item is audited."""
    items = _loaded(page)
    states = dict(Review.objects.filter(item__in=items, state__in=UNSETTLED).values_list("item", "state"))

    def opening(item: Item) -> str:
        return excerpt(item.latest.stem, 90) if item.latest and item.latest.author == reader else ""

    columns = ["Item", "Topic", "Status", "Begins"]
    rows = [[_link(item), topic(item.content), standing(item, states.get(item.pk)), opening(item)] for item in items]
    width = len(columns) if any(row[-1] for row in rows) else -1
    return Table(title, columns[:width], [row[:width] for row in rows])


def performance_table(title: str, page: QuerySet[Item]) -> Table:
    items = _loaded(page)
    found = performances(items)

    def verdict(item: Item) -> Sequence[Any]:
        each = found.get(item.pk)
        return [Badge(each.headline, each.tone), each.words] if each else ["", "No results yet."]

    rows = [[_link(item), standing(item, None), *verdict(item)] for item in items]
    return Table(title, ["Item", "Status", "Verdict", "How it did"], rows)


def notice_table(title: str, notices: Iterable[Notice]) -> Table:
    def row(notice: Notice) -> list[Any]:
        link = format_html(
            '<a class="ib-wraps" href="{}">{}</a>', reverse("admin:open_notice", args=[notice.pk]), notice.text
        )
        return [Html(link), "" if notice.is_read else Badge("New", "good"), notice.created_at]

    return Table(title, ["Notice", "State", "When (UTC)"], list(map(row, notices)))


def _loaded(page: QuerySet[Item]) -> list[Item]:
    return list(page.select_related("content", "latest__author"))


def _link(item: Item) -> Link:
    return Link(item.code, review_url(item))


def _days(count: int) -> str:
    return f"{count:,} day{'s' * (count != 1)}"


def _waited(since: datetime | None) -> str:
    days = (timezone.now() - since).days if since else 0
    return _days(days) if days else "Since today"
