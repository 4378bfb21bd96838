"""An item's seven statuses, and the moves between them."""

from collections.abc import Iterable, Iterator

from django.db import transaction

from itembank.actors import Actor, Permission
from itembank.errors import Problem, Refusal
from itembank.models import Bank, Form, Item, ItemRole, ItemStatus, Pool
from itembank.review.batches import locked, typed
from itembank.review.submitting import drop_reviews, send_to_review, submit

DRAFT, REVIEW, APPROVED, PRETEST, OPERATIONAL, RESTING, RETIRED = ItemStatus
# What a person may choose. Only a review leads from draft or review to approved.
MOVES: dict[str, tuple[ItemStatus, ...]] = {
    DRAFT: (REVIEW, RETIRED),
    REVIEW: (RETIRED,),
    APPROVED: (REVIEW, PRETEST, OPERATIONAL, RESTING, RETIRED),
    PRETEST: (REVIEW, APPROVED, OPERATIONAL, RESTING, RETIRED),
    OPERATIONAL: (REVIEW, PRETEST, RESTING, RETIRED),
    RESTING: (REVIEW, APPROVED, PRETEST, OPERATIONAL, RETIRED),
    RETIRED: (DRAFT, RESTING),
}


def moves_for(item: Item) -> tuple[ItemStatus, ...]:
    if item.status == RETIRED:
        return (RESTING,) if item.live_id else (DRAFT,)
    return MOVES[item.status]


@transaction.atomic
def change_status(actor: Actor, items: Iterable[Item], status: ItemStatus, reason: str = "") -> int:
    """Move all of the items or none, and count those that were not there already."""
    reason = typed(reason, "Give a reason for retiring an item." if status == RETIRED else "")
    moved = 0
    for bank, batch in locked(actor, items, Permission.EDIT_ITEMS):
        moving = [item for item in batch if item.status != status]
        if problems := list(_barred(moving, status)):
            raise Refusal("No item's status was changed.", problems)
        moved += len(moving)
        if status == REVIEW:
            submit(actor, [item for item in moving if item.status == DRAFT], reason)
            if approved := [item for item in moving if item.status != DRAFT]:
                send_to_review(actor, approved, reason)
            continue
        if status == RETIRED:
            drop_reviews(moving)
        for item in moving:
            actor.record(
                bank, "change status", item, before={"status": item.status}, after={"status": status}, reason=reason
            )
        bank.items.filter(pk__in=[item.pk for item in moving]).update(status=status)
    return moved


def follow_use(actor: Actor, bank: Bank, item_set: Form | Pool) -> None:
    """Inside the action that publishes a form or activates a pool, mark its items as pretest or operational."""
    pretest = item_set.entries.filter(role=ItemRole.PRETEST)
    scored = item_set.entries.exclude(role=ItemRole.PRETEST)
    after = {}
    for status, entries, earlier in ((PRETEST, pretest, [APPROVED]), (OPERATIONAL, scored, [APPROVED, PRETEST])):
        items = bank.items.filter(status__in=earlier, live__in=entries.values_list("revision", flat=True))
        if codes := sorted(items.values_list("code", flat=True)):
            items.update(status=status)
            after[status.value] = codes
    if after:
        actor.record(bank, "put items to use", item_set, after=after)


def _barred(items: Iterable[Item], status: ItemStatus) -> Iterator[Problem]:
    for item in items:
        if status not in moves_for(item):
            now, allowed = item.get_status_display().lower(), " or ".join(moves_for(item))
            yield Problem(f"{item} is {now}, so it can move only to {allowed}")
