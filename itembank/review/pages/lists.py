"""The reviewer's queue, the writer's items, assignments and notices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button
from itembank.admin.pages import render_page
from itembank.models import Bank
from itembank.reports.description import Table
from itembank.review import worklists
from itembank.review.assignments import visible_assignments
from itembank.review.pages import tables

ROWS_PER_PAGE = 30


@dataclass(frozen=True)
class Tab:
    name: str
    title: str
    rows: QuerySet[Any]
    table: Callable[[str, QuerySet[Any]], Table]
    empty: str


def banks_where(actor: Actor, permission: Permission) -> QuerySet[Bank]:
    return actor.restrict(Bank.objects.all(), permission)


def bank_buttons(actor: Actor, permission: Permission, label: str, url_name: str, **look: Any) -> list[Button]:
    """A button, or a menu of them if the actor has the permission in several banks."""
    urls = {bank.code: reverse(url_name, args=[bank.code]) for bank in banks_where(actor, permission)}
    if len(urls) == 1:
        return [Button(label, url, **look) for url in urls.values()]
    return [Button(code, url, menu=label) for code, url in urls.items()]


def tabbed_page(
    request: HttpRequest, title: str, tabs: Sequence[Tab], buttons: Sequence[Button] = (), **context: Any
) -> HttpResponse:
    """Show the tab that is asked for, or else the first that has rows."""
    pages = {tab.name: Paginator(tab.rows, ROWS_PER_PAGE) for tab in tabs}
    asked = [tab for tab in tabs if tab.name == request.GET.get("show")]
    shown = [*asked, *(tab for tab in tabs if pages[tab.name].count), *tabs][0]
    page = pages[shown.name].get_page(request.GET.get("page"))
    content = [shown.table("", page.object_list)] if page.paginator.count else []  # type: ignore[arg-type]
    context |= {"tabs": [(tab, pages[tab.name].count) for tab in tabs], "shown": shown, "page": page}
    return render_page(request, title, content, buttons=buttons, template="review/tabs.html", context=context)


def queue(request: HttpRequest) -> HttpResponse:
    actor = _one_who_may(request, Permission.REVIEW_ITEMS, Permission.VIEW)
    tabs = [Tab("mine", "For you", worklists.own_queue(actor), tables.task_table, "Nothing awaits your review.")]
    everyones = partial(tables.task_table, reviewers=True)
    if banks_where(actor, Permission.EDIT_ITEMS).exists():
        unwritten = worklists.returned_without_writer(actor)
        tabs += [
            Tab("unassigned", "No reviewer", worklists.without_reviewer(actor), everyones, "Every item has one."),
            Tab("returned", "Returned, no writer", unwritten, tables.returned_table, "Every returned item has one."),
        ]
    if banks_where(actor, Permission.VIEW).exists():
        tabs.append(Tab("all", "All in review", worklists.due_tasks(actor), everyones, "No item is in review."))
    buttons = bank_buttons(actor, Permission.MANAGE, "Review steps", "admin:review_steps")
    return tabbed_page(request, "Review queue", tabs, buttons, intro="The items that have waited longest come first.")


def my_items(request: HttpRequest) -> HttpResponse:
    actor = _one_who_may(request, Permission.WRITE_ITEMS)
    listed, approved = partial(tables.item_table, reader=actor.user), worklists.own_items(actor).exclude(live=None)
    tabs = [
        Tab("returned", "Returned", worklists.own_returned(actor), tables.returned_table, "Nothing has come back."),
        Tab("drafts", "Drafts", worklists.own_drafts(actor), listed, "You have no drafts."),
        Tab("review", "In review", worklists.own_in_review(actor), listed, "None of your items is in review."),
        Tab("approved", "Approved", approved, tables.performance_table, "None of your items is approved yet."),
    ]
    return tabbed_page(request, "My items", tabs, new_item_buttons(actor))


def new_item_buttons(actor: Actor) -> list[Button]:
    return bank_buttons(actor, Permission.WRITE_ITEMS, "Write an item", "admin:new_item", primary=True)


def assignments(request: HttpRequest) -> HttpResponse:
    actor = _one_who_may(request, Permission.WRITE_ITEMS, Permission.VIEW)
    rows = visible_assignments(actor).order_by("due", "pk")
    table = partial(tables.assignment_table, writers=banks_where(actor, Permission.VIEW).exists())
    tabs = [
        Tab("open", "Open", rows.filter(is_open=True), table, "There are no open assignments."),
        Tab("closed", "Closed", rows.filter(is_open=False).reverse(), table, "There are no closed assignments."),
    ]
    buttons = [
        *bank_buttons(actor, Permission.MANAGE, "Assign writing needs", "admin:assign_needs"),
        *bank_buttons(actor, Permission.MANAGE, "New assignment", "admin:new_assignment", primary=True),
    ]
    return tabbed_page(request, "Assignments", tabs, buttons)


def notices(request: HttpRequest) -> HttpResponse:
    rows = worklists.own_notices(Actor.of(request))
    tabs = [
        Tab("new", "New", rows.filter(is_read=False), tables.notice_table, "You have read everything."),
        Tab("all", "All", rows, tables.notice_table, "You have had no notices."),
    ]
    read_all = Button("Mark all as read", reverse("admin:read_notices"), post=True)
    return tabbed_page(request, "Notices", tabs, [read_all] if tabs[0].rows.exists() else [])


@require_POST
def read_notices(request: HttpRequest) -> HttpResponse:
    worklists.own_notices(Actor.of(request)).filter(is_read=False).update(is_read=True)
    return redirect("admin:notices")


def open_notice(request: HttpRequest, pk: int) -> HttpResponse:
    own = worklists.own_notices(Actor.of(request))
    notice = get_object_or_404(own, pk=pk)
    own.filter(pk=pk).update(is_read=True)
    return redirect(notice.url or "admin:notices")


def read_notices_of_page(request: HttpRequest) -> None:
    """Someone who is looking at a page has had its news."""
    unread = worklists.own_notices(Actor.of(request)).filter(is_read=False, url=request.path)
    if unread.exists():
        unread.update(is_read=True)


def _one_who_may(request: HttpRequest, *permissions: Permission) -> Actor:
    actor = Actor.of(request)
    actor.require_somewhere(*permissions)
    return actor
