"""What a reviewer does with a step: try the item, then accept it or return it."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from itembank.actions.banks import lock
from itembank.actions.parameters import inherit
from itembank.actors import Actor, Permission
from itembank.errors import Forbidden, Refusal
from itembank.models import Item, ItemStatus, ParameterStatus, ParameterVersion, Revision
from itembank.models.reviews import Review, ReviewState, ReviewTask, TaskState
from itembank.notices import notify, notify_managers, people_who
from itembank.review.batches import typed
from itembank.review.rota import authors, make_due, tell_reviewer


def obstacle(actor: Actor, task: ReviewTask) -> str:
    """Why the actor may not decide this step, if they may not."""
    item = task.review.item
    if not actor.can(Permission.REVIEW_ITEMS, item.bank):
        return f"{actor.name} may not review items in {item.bank}."
    if actor.user and actor.user.pk in authors([item.pk])[item.pk]:
        return f"{actor.name} wrote or revised {item}, so someone else must review it."
    steps_in = Permission.MANAGE if task.reviewer else Permission.EDIT_ITEMS
    if (actor.user and task.reviewer == actor.user) or actor.can(steps_in, item.bank):
        return ""
    return f"This step is not assigned to {actor.name}."


@transaction.atomic
def see_key(actor: Actor, task: ReviewTask, attempt: dict[str, Any]) -> None:
    """Record the reviewer's own answer, or none. They have one try, since the key is shown next."""
    task = _due(actor, task)
    if not task.key_seen and task.reviewer == actor.user:
        task.attempt, task.key_seen = attempt, True
        task.save(update_fields=["attempt", "key_seen"])


@transaction.atomic
def accept(actor: Actor, task: ReviewTask, remark: str = "") -> None:
    """Pass the item on to the next step. The last step approves it."""
    task = _decide(actor, task, TaskState.ACCEPTED, typed(remark), "accept item")
    review = task.review
    if following := review.tasks.filter(state=TaskState.WAITING).first():
        make_due(review.item.bank, [following])
        return
    _approve(actor, review)
    review.state = ReviewState.APPROVED
    review.save(update_fields=["state"])
    notify(writers_of(review.item), review.item.bank, f"{review.item} is approved.", review_url(review.item))


@transaction.atomic
def return_item(actor: Actor, task: ReviewTask, reason: str) -> None:
    reason = typed(reason, "Give a reason, so that the writer knows what to change.")
    task = _decide(actor, task, TaskState.RETURNED, reason, "return item")
    review, item = task.review, task.review.item
    review.tasks.filter(state=TaskState.WAITING).update(state=TaskState.DROPPED)
    review.state = ReviewState.RETURNED
    review.save(update_fields=["state"])
    Item.objects.filter(pk=item.pk, live=None).update(status=ItemStatus.DRAFT)
    news = f"{item} was returned for changes at the step “{task.step}”."
    if writers := writers_of(item):
        notify(writers, item.bank, news, review_url(item))
    else:
        notify_managers(item.bank, f"{news} It has no writer in the bank.", review_url(item))


@transaction.atomic
def reassign(actor: Actor, task: ReviewTask, reviewer: User) -> None:
    item = task.review.item
    actor.require(Permission.EDIT_ITEMS, item.bank)
    task = _afresh(task)
    if reviewer not in eligible_reviewers(item):
        raise Refusal(f"{reviewer} wrote {item}, or has no role that may review it.")
    if reviewer != task.reviewer:
        before, after = {"reviewer": str(task.reviewer or "")}, {"reviewer": reviewer.username}
        task.reviewer, task.attempt, task.key_seen = reviewer, {}, False
        task.save()
        actor.record(item.bank, "assign reviewer", item, before=before, after=after)
        tell_reviewer(item.bank, reviewer, [task])


def eligible_reviewers(item: Item) -> QuerySet[User]:
    return people_who(Permission.REVIEW_ITEMS, item.bank).exclude(pk__in=authors([item.pk])[item.pk])


def writers_of(item: Item) -> QuerySet[User]:
    return people_who(Permission.WRITE_ITEMS, item.bank).filter(pk__in=authors([item.pk])[item.pk])


def review_url(item: Item) -> str:
    return reverse("admin:item_review", args=[item.pk])


def parameters_to_carry(revision: Revision) -> ParameterVersion | None:
    """The parameters that hold for this revision, because it differs only editorially from the one they came from."""
    same = Revision.objects.filter(item=revision.item_id, generation=revision.generation).exclude(pk=revision.pk)
    return ParameterVersion.objects.filter(revision__in=same, status=ParameterStatus.CURRENT).order_by("pk").last()


def _afresh(task: ReviewTask) -> ReviewTask:
    lock(task.review.item.bank)
    task = ReviewTask.objects.select_related("review__item__bank", "review__revision").get(pk=task.pk)
    if task.state != TaskState.DUE:
        raise Refusal(f"The step “{task.step}” of {task.review.item} no longer awaits a decision.")
    return task


def _due(actor: Actor, task: ReviewTask) -> ReviewTask:
    actor.require(Permission.REVIEW_ITEMS, task.review.item.bank)
    task = _afresh(task)
    if reason := obstacle(actor, task):
        raise Forbidden(reason)
    return task


def _decide(actor: Actor, task: ReviewTask, state: TaskState, reason: str, action: str) -> ReviewTask:
    task = _due(actor, task)
    if task.reviewer != actor.user:
        task.reviewer, task.attempt = actor.user, {}
    task.state, task.reason, task.decided_at = state, reason, timezone.now()
    task.save()
    after = {"step": task.step, "revision": task.review.revision.number}
    actor.record(task.review.item.bank, action, task.review.item, after=after, reason=reason)
    return task


def _approve(actor: Actor, review: Review) -> None:
    item, revision = review.item, review.revision
    before = {"status": item.status, "revision": item.live and item.live.number}
    if item.live and item.live.number > revision.number:
        raise Refusal(f"A later revision of {item} has been approved since this review began.")
    if item.status == ItemStatus.REVIEW:
        item.status = review.status_before or ItemStatus.APPROVED
    if item.live and item.live.generation != revision.generation and item.status != ItemStatus.RESTING:
        # It is a new item in all but name, and has yet to be pretested.
        item.status = ItemStatus.APPROVED
    item.live = revision
    item.save(update_fields=["status", "live"])
    after = {"status": item.status, "revision": revision.number, "has_parameters": _carry_parameters(revision)}
    actor.record(item.bank, "approve item", item, before=before, after=after)


def _carry_parameters(revision: Revision) -> bool:
    own = revision.parameter_versions.filter(status=ParameterStatus.CURRENT)
    if not own.exists() and (version := parameters_to_carry(revision)):
        inherit([(version, revision)])
    return own.exists()
