"""Asking writers for items."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Aggregate, Count, ExpressionWrapper, F, IntegerField, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce, Greatest
from django.urls import reverse
from django.utils import timezone

from itembank.actions.banks import lock
from itembank.actions.item_lookup import content_ids
from itembank.actors import Actor, Permission
from itembank.errors import Forbidden, Refusal
from itembank.models import Bank, ContentCode, Item, ItemStatus, WritingNeed
from itembank.models.assignments import AssignedItem, Assignment
from itembank.notices import notify
from itembank.review.batches import typed

MOST_ASSIGNED = 10_000


def visible_assignments(actor: Actor) -> QuerySet[Assignment]:
    rows = Assignment.objects.all()
    return actor.restrict(rows) | own_assignments(actor)


def own_assignments(actor: Actor) -> QuerySet[Assignment]:
    return actor.restrict(Assignment.objects.filter(writer=actor.user), Permission.WRITE_ITEMS)


def with_progress(assignments: QuerySet[Assignment]) -> QuerySet[Any]:
    """Count each one's items as `drafts`, `in_review` and `approved`. A retired item counts if it was approved."""
    return assignments.select_related("bank", "writer", "content").annotate(
        drafts=Count("entries", filter=Q(entries__item__status=ItemStatus.DRAFT)),
        in_review=Count("entries", filter=Q(entries__item__status=ItemStatus.REVIEW, entries__item__live=None)),
        approved=Count("entries", filter=Q(entries__item__live__isnull=False)),
    )


def unfinished(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """The open ones that are owed more items than have been submitted or approved, soonest first."""
    submitted = Q(entries__item__status=ItemStatus.REVIEW) | Q(entries__item__live__isnull=False)
    counted = assignments.filter(is_open=True).alias(submitted=Count("entries", filter=submitted))
    return counted.filter(submitted__lt=F("count")).order_by("due", "pk")


def open_needs(bank: Bank) -> QuerySet[Any]:
    """The bank's current needs that are not assigned in full, each with its `unassigned` count.

    Work assigned from an earlier search for the same shortfall counts too, until it is approved and so in the bank.
    """
    same = {f"need__{name}": OuterRef(name) for name in ("blueprint", "content", "min_difficulty", "max_difficulty")}
    open_, approved = Assignment.objects.filter(is_open=True, **same), Q(entries__item__live__isnull=False)
    earlier = open_.filter(need__is_current=False)
    own = Assignment.objects.filter(need=OuterRef("pk"))
    covered = (
        _total(own.filter(is_open=True), Sum("count"))
        + _total(own.filter(is_open=False), Count("entries", filter=approved))
        + Greatest(_total(earlier, Sum("count")) - _total(earlier, Count("entries", filter=approved)), 0)
    )
    needs = WritingNeed.objects.filter(blueprint__bank=bank, is_current=True).select_related("blueprint")
    return needs.annotate(unassigned=ExpressionWrapper(F("to_write") - covered, IntegerField())).filter(
        unassigned__gt=0
    )


def _total(assignments: QuerySet[Assignment], aggregate: Aggregate) -> Coalesce:
    totals = assignments.values("bank").annotate(total=aggregate).values("total")
    return Coalesce(Subquery(totals, IntegerField()), 0)


def url_of(assignment: Assignment) -> str:
    return reverse("admin:assignment", args=[assignment.pk])


@transaction.atomic
def assign(
    actor: Actor,
    bank: Bank,
    writer: User,
    count: int,
    due: date,
    *,
    content: ContentCode | None = None,
    instructions: str = "",
    need: WritingNeed | None = None,
) -> Assignment:
    actor.require(Permission.MANAGE, bank)
    lock(bank)
    if not Actor(writer).can(Permission.WRITE_ITEMS, bank):
        raise Refusal(f"{writer} has no role that may write items in {bank}.")
    if (content and content.bank_id != bank.pk) or (need and need.blueprint.bank_id != bank.pk):
        raise Refusal(f"The content code and writing need must belong to {bank}.")
    _check(count, due)
    assignment = Assignment(
        bank=bank, writer=writer, count=count, due=due, content=content, instructions=typed(instructions), need=need
    )
    if need and need.content and content is None:
        assignment.content_id = content_ids(bank, [need.content])[need.content]
    assignment.save()
    actor.record(bank, "assign items", assignment, after=_terms(assignment))
    notify([writer], bank, f"You are asked to write {assignment} by {due.day} {due:%B %Y}.", url_of(assignment))
    return assignment


@transaction.atomic
def assign_needs(actor: Actor, needs: Sequence[WritingNeed], writers: Sequence[User], due: date) -> list[Assignment]:
    """Share what is still unassigned of each need among the writers, keeping their totals even."""
    if not writers:
        raise Refusal("Choose at least one writer.")
    left = dict.fromkeys(needs, 0)
    for bank in sorted({need.blueprint.bank for need in needs}, key=str):
        actor.require(Permission.MANAGE, bank)
        lock(bank)
        left |= {need: need.unassigned for need in open_needs(bank) if need in left}
    share, extra = divmod(sum(left.values()), len(writers))
    if not share and not extra:
        raise Refusal("Those needs are already assigned in full.")
    made = []
    # Filling one writer's share at a time gives each of them few topics.
    for index, writer in enumerate(writers):
        room = share + (index < extra)
        for need in needs:
            if count := min(room, left[need]):
                made.append(assign(actor, need.blueprint.bank, writer, count, due, need=need))
                room, left[need] = room - count, left[need] - count
    return made


@transaction.atomic
def amend(actor: Actor, assignment: Assignment, *, count: int, due: date, instructions: str, is_open: bool) -> None:
    actor.require(Permission.MANAGE, assignment.bank)
    lock(assignment.bank)
    assignment.refresh_from_db()
    _check(count, due if due != assignment.due else timezone.localdate())
    before = _terms(assignment)
    assignment.count, assignment.due, assignment.is_open = count, due, is_open
    assignment.instructions = typed(instructions)
    if _terms(assignment) != before:
        assignment.save()
        actor.record(assignment.bank, "change assignment", assignment, before=before, after=_terms(assignment))
        news = f"Your assignment of {assignment} {'has changed' if is_open else 'is closed'}."
        notify([assignment.writer], assignment.bank, news, url_of(assignment))


def attach(actor: Actor, item: Item, assignment: Assignment) -> None:
    """Inside the action that creates an item, count it toward one of the actor's assignments."""
    if assignment.writer != actor.user or assignment.bank_id != item.bank_id:
        raise Forbidden("That assignment is not yours.")
    if not assignment.is_open:
        raise Refusal("That assignment is closed.")
    AssignedItem.objects.update_or_create(item=item, defaults={"assignment": assignment})


def _check(count: int, due: date) -> None:
    if not 1 <= count <= MOST_ASSIGNED:
        raise Refusal(f"An assignment is for 1 to {MOST_ASSIGNED:,} items.")
    if due < timezone.localdate():
        raise Refusal("The due date has already passed.")


def _terms(assignment: Assignment) -> dict[str, Any]:
    terms = {name: getattr(assignment, name) for name in ("count", "instructions", "is_open")}
    return {"writer": assignment.writer.username, "due": assignment.due.isoformat(), **terms}
