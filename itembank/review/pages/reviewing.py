"""The page on which an item is tried, discussed, compared with its earlier revisions and decided."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button
from itembank.admin.filters import with_id
from itembank.admin.pages import page_url, render_page
from itembank.errors import Forbidden, Refusal
from itembank.item_types import ITEM_TYPES
from itembank.item_types.marking import Marking
from itembank.models import Item, Revision, ScoringRule
from itembank.models.reviews import UNSETTLED, Comment, Review, ReviewTask, TaskState
from itembank.rendering.candidate import candidate_html
from itembank.rendering.staff import key_html, site_media
from itembank.reports.description import Link
from itembank.review import comments, deciding, worklists
from itembank.review.batches import LONGEST_TEXT
from itembank.review.differences import differences
from itembank.review.pages import tables
from itembank.review.pages.lists import read_notices_of_page
from itembank.review.pages.moving import find_item, work_buttons
from itembank.review.performance import performances


@dataclass
class Desk:
    """An item as it stands for one person."""

    actor: Actor
    item: Item

    @cached_property
    def reviews(self) -> list[Review]:
        return list(self.item.reviews.select_related("revision").prefetch_related("tasks__reviewer").order_by("-pk"))

    @cached_property
    def review(self) -> Review | None:
        return next((each for each in self.reviews if each.state in UNSETTLED), None)

    @cached_property
    def task(self) -> ReviewTask | None:
        tasks = self.review.tasks.all() if self.review else []
        return next((task for task in tasks if task.state == TaskState.DUE), None)

    @cached_property
    def revision(self) -> Revision:
        revision = self.task.review.revision if self.task else self.item.latest
        assert revision is not None
        return revision

    @cached_property
    def marking(self) -> Marking:
        rules = ScoringRule.objects.filter(revision__item=self.item, revision__generation=self.revision.generation)
        return Marking(self.revision, rules.order_by("pk").last())

    @cached_property
    def obstacle(self) -> str:
        return deciding.obstacle(self.actor, self.task) if self.task else ""

    @property
    def is_blind(self) -> bool:
        """Its reviewer has yet to try it, so nothing that could give the key away is shown."""
        untried = self.task and self.task.reviewer == self.actor.user and not self.task.key_seen
        return bool(untried and not self.obstacle and self.revision.stem and self.revision.key)


def review_page(request: HttpRequest, pk: int) -> HttpResponse:
    desk, refusal = Desk(Actor.of(request), find_item(request, pk)), None
    if request.method == "POST":
        try:
            return redirect(_act(request, desk))
        except Forbidden:
            raise
        except Refusal as refused:
            refusal = refused
    actor, item, revision = desk.actor, desk.item, desk.revision
    read_notices_of_page(request)
    actor.record(item.bank, "view item", item, after={"revision": revision.number})
    context = {
        "desk": desk,
        "refusal": refusal,
        "badge": tables.standing(item, desk.review.state if desk.review else None).__html__(),
        "trail": [_way_back(desk)],
        "intro": " · ".join(filter(None, [tables.topic(item.content), f"Revision {revision.number}", item.bank.code])),
        "candidate_view": candidate_html(revision, site_media(item)) if revision.stem else "",
        "guidance": desk.task and item.bank.review_steps.filter(name=desk.task.step).first(),
        "longest": LONGEST_TEXT,
        **({} if desk.is_blind else _with_key(request, desk)),
    }
    buttons = [] if desk.is_blind else [Button("Full record", page_url(item)), *work_buttons(request, item)]
    return render_page(request, item.code, buttons=buttons, template="review/item.html", context=context)


def _way_back(desk: Desk) -> Link:
    if worklists.own_items(desk.actor).filter(pk=desk.item.pk).exists():
        return Link("My items", reverse("admin:my_items"))
    return Link("Review queue", reverse("admin:review_queue"))


def _with_key(request: HttpRequest, desk: Desk) -> dict[str, Any]:
    item, revision = desk.item, desk.revision
    earlier = list(item.revisions.filter(number__lt=revision.number).order_by("-number"))
    # Reviewers want what has changed since they last looked, or else since the item was approved.
    landmarks = {item.live_id, *(each.revision_id for each in desk.reviews)}
    asked = [each for each in earlier if str(each.number) == request.GET.get("since")]
    base = next(iter([*asked, *(each for each in earlier if each.pk in landmarks), *earlier]), None)
    may_reassign = desk.task and desk.actor.can(Permission.EDIT_ITEMS, item.bank)
    return {
        "key": key_html(revision, site_media(item), desk.marking.keys),
        "earlier": earlier,
        "base": base,
        "differences": base and differences(base, revision),
        "consequence": _consequence(item, revision),
        "performance": performances([item]).get(item.pk),
        "threads": comments.threads_of(item),
        "may_comment": comments.may_comment(desk.actor, item),
        "reviewers": deciding.eligible_reviewers(item) if may_reassign else [],
    }


def _consequence(item: Item, revision: Revision) -> str:
    """What approval would do to an item that is already in use."""
    if item.live is None or item.live == revision or not revision.submitted:
        return ""
    if revision.generation != item.live.generation:
        return "This is a change of substance. Once approved, the item has no parameters until it is pretested again."
    kept = "parameters and responses" if deciding.parameters_to_carry(revision) else "responses"
    return f"This is marked as editorial, so the item keeps its {kept}. Return it if it could change who gets it right."


def _act(request: HttpRequest, desk: Desk) -> str:
    """Do what the button asks, and say where to go next."""
    actor, item, posted = desk.actor, desk.item, request.POST
    action, text, here = posted.get("action"), posted.get("text", ""), deciding.review_url(item)
    if action in ("comment", "resolve"):
        threads = with_id(Comment.objects.filter(revision__item=item), posted.get("thread", ""))
        thread = get_object_or_404(threads) if "thread" in posted else None
        if action == "comment" or text.strip() or thread is None:
            comments.comment(actor, item, text, thread)
        if action == "resolve" and thread:
            comments.resolve(actor, thread)
        return f"{here}#comments"
    # The form names its step, so that a page left open cannot decide a later one.
    task = with_id(ReviewTask.objects.filter(review__item=item), posted.get("task", "")).first()
    if task is None:
        raise Refusal("That form is not part of this item's review.")
    match action:
        case "answer" | "skip":
            deciding.see_key(actor, task, _attempt(desk, posted.get("response", "")) if action == "answer" else {})
        case "reassign":
            deciding.reassign(actor, task, get_object_or_404(with_id(User.objects.all(), posted.get("reviewer", ""))))
        case "accept":
            deciding.accept(actor, task, text)
            is_last = not task.review.tasks.filter(state=TaskState.DUE).exists()
            return _next_in_queue(request, f"{item} is {'approved' if is_last else 'accepted for this step'}.")
        case "return":
            deciding.return_item(actor, task, text)
            return _next_in_queue(request, f"{item} is returned to its writer.")
    return here


def _attempt(desk: Desk, posted: str) -> dict[str, Any]:
    revision = desk.revision
    try:
        response = ITEM_TYPES[revision.item_type].read_json(revision, json.loads(posted[:LONGEST_TEXT]))
    except json.JSONDecodeError, RecursionError:
        response = ""
    except Refusal as refusal:
        raise Refusal(f"That cannot be scored: {refusal.message}") from None
    if not response:
        raise Refusal("Answer the item first, or skip to the key.")
    score = desk.marking.score(response, revision.max_score or 1)
    return {"response": response, "score": score, "is_right": score == revision.max_score}


def _next_in_queue(request: HttpRequest, news: str) -> str:
    following = worklists.own_queue(Actor.of(request)).select_related("review__item").first()
    messages.success(request, f"{news} Here is the next in your queue." if following else news)
    return deciding.review_url(following.review.item) if following else reverse("admin:review_queue")
