"""Putting items into review, and taking them out undecided."""

from collections.abc import Iterable, Iterator, Sequence

from django.db import transaction
from django.db.models import QuerySet

from itembank.actions.bulk import update_rows
from itembank.actors import Actor, Permission
from itembank.errors import Forbidden, Problem, Refusal
from itembank.item_types import ITEM_TYPES
from itembank.models import Bank, Item, ItemStatus
from itembank.models.reviews import UNSETTLED, Review, ReviewState, ReviewTask, TaskState
from itembank.review.batches import locked, typed
from itembank.review.rota import make_due, steps_of
from itembank.visibility import written_by
from itembank.writing.changes import draft_faults, settle_generation


def under_review(item: Item) -> bool:
    """Whether reviewers have the item now. It must then be withdrawn before it is edited."""
    return item.reviews.filter(state=ReviewState.OPEN).exists()


def may_submit(actor: Actor, item: Item) -> bool:
    own = actor.restrict(written_by(actor), Permission.WRITE_ITEMS).filter(pk=item.pk)
    return actor.can(Permission.EDIT_ITEMS, item.bank) or own.exists()


def refusal_to_submit(items: Sequence[Item]) -> Refusal | None:
    states = dict(_unsettled(items).values_list("item", "state"))
    problems = [Problem(f"{item}: {fault}") for item in items for fault in _faults(item, states.get(item.pk))]
    subject = "This item is" if len(items) == 1 else "Some of the items are"
    return Refusal(f"{subject} not ready to be submitted.", problems) if problems else None


@transaction.atomic
def submit(actor: Actor, items: Iterable[Item], note: str = "") -> None:
    """Send each item's latest revision through its bank's steps, or refuse them all.

    An item that is in use stays in use, at its approved revision, meanwhile.
    """
    for bank, batch in locked(actor, items, Permission.WRITE_ITEMS):
        _require_own(actor, bank, batch)
        if refusal := refusal_to_submit(batch):
            raise refusal
        for draft in (item.latest for item in batch if item.latest and not item.latest.submitted):
            settle_generation(draft)
            draft.submitted = True
            draft.save(update_fields=["generation", "change", "submitted"])
        _open(actor, bank, batch, "submit for review", typed(note), out_of_use=False)


@transaction.atomic
def send_to_review(actor: Actor, items: Iterable[Item], reason: str) -> None:
    """Have approved items looked at again, keeping them out of new forms and pools until they are accepted."""
    reason = typed(reason, "Give a reason, so that the reviewers know what to look for.")
    for bank, batch in locked(actor, items, Permission.EDIT_ITEMS):
        problems = [
            Problem(f"{item} is {item.get_status_display().lower()}, and not approved for use")
            for item in batch
            if item.status == ItemStatus.RETIRED or item.live_id is None
        ]
        if problems:
            raise Refusal("Nothing was sent to review.", problems)
        _open(actor, bank, batch, "send to review", reason, out_of_use=True)


@transaction.atomic
def withdraw(actor: Actor, item: Item) -> None:
    """Take an item back from its reviewers, to edit it."""
    for bank, batch in locked(actor, [item], Permission.WRITE_ITEMS):
        _require_own(actor, bank, batch)
        if not under_review(item):
            raise Refusal(f"{item} is not in review.")
        if batch[0].live_id and batch[0].status == ItemStatus.REVIEW:
            # It was taken out of use for a reason, so it stays out until a review accepts it.
            actor.require(Permission.EDIT_ITEMS, bank)
            _end(_unsettled(batch), ReviewState.RETURNED)
        else:
            _end(_unsettled(batch), ReviewState.WITHDRAWN)
            bank.items.filter(pk=item.pk, live=None).update(status=ItemStatus.DRAFT)
        actor.record(bank, "withdraw from review", item)


@transaction.atomic
def recall(actor: Actor, item: Item) -> None:
    """Undo `send_to_review`, if the item is still as it was approved."""
    for bank, (fresh,) in locked(actor, [item], Permission.APPROVE):
        if fresh.status == ItemStatus.REVIEW and fresh.live_id == fresh.latest_id:
            status = _unsettled([fresh]).values_list("status_before", flat=True).first() or ItemStatus.APPROVED
            drop_reviews([fresh])
            bank.items.filter(pk=item.pk).update(status=status)
            actor.record(bank, "recall from review", item, before={"status": fresh.status}, after={"status": status})


def drop_reviews(items: Sequence[Item]) -> None:
    """Inside the caller's action, end the reviews of items that were retired, or approved by other means."""
    for start in range(0, len(items), 10_000):
        _end(_unsettled(items[start : start + 10_000]), ReviewState.WITHDRAWN)


def _unsettled(items: Sequence[Item]) -> QuerySet[Review]:
    return Review.objects.filter(item__in=items, state__in=UNSETTLED)


def _end(reviews: QuerySet[Review], state: ReviewState) -> None:
    undecided = ReviewTask.objects.filter(review__in=reviews, state__in=[TaskState.WAITING, TaskState.DUE])
    undecided.update(state=TaskState.DROPPED)
    reviews.update(state=state)


def _require_own(actor: Actor, bank: Bank, items: Sequence[Item]) -> None:
    own = written_by(actor).filter(pk__in=[item.pk for item in items])
    if not actor.can(Permission.EDIT_ITEMS, bank) and own.count() < len(items):
        raise Forbidden(f"{actor.name} may do that only with their own items.")


def _faults(item: Item, state: str | None) -> Iterator[str]:
    if item.status == ItemStatus.RETIRED:
        yield "It is retired."
    elif state == ReviewState.OPEN:
        yield "It is already in review."
    elif item.latest is None or (item.latest_id == item.live_id and state is None):
        yield "It has no changes to review."
    elif not item.latest.submitted:
        yield from draft_faults(item.latest)
    elif item.latest.author_id:
        # A draft is frozen unchecked when a second person edits it.
        yield from ITEM_TYPES[item.latest.item_type].faults(item.latest)


def _open(actor: Actor, bank: Bank, items: list[Item], action: str, note: str, *, out_of_use: bool) -> None:
    """Start a review of each item, or add the note to one that its reviewers already have."""
    earlier = {review.item_id: review for review in _unsettled(items)}
    last_time = {
        (item, step): reviewer
        for item, step, reviewer in ReviewTask.objects.filter(review__in=earlier.values()).values_list(
            "review__item", "step", "reviewer"
        )
    }
    _unsettled(items).filter(state=ReviewState.RETURNED).update(state=ReviewState.RESUBMITTED)
    new, running = [], []
    for item in items:
        before, review = item.status, earlier.get(item.pk)
        revision = item.live if out_of_use else item.latest
        assert revision is not None
        resumes = review.status_before if review else ""
        if out_of_use or item.live_id is None:
            item.status = ItemStatus.REVIEW
            resumes = before if item.live_id and before != ItemStatus.REVIEW else resumes
        if review and review.state == ReviewState.OPEN:
            review.note, review.status_before = f"{review.note}\n\n{note}".strip(), resumes
            running.append(review)
        else:
            new.append(Review(item=item, revision=revision, note=note, status_before=resumes, opened_by=actor.name))
        after = {"status": item.status, "revision": revision.number, "change": revision.change}
        actor.record(bank, action, item, before={"status": before}, after=after, reason=note)
    update_rows(Item, items, ["status"])
    Review.objects.bulk_update(running, ["note", "status_before"])
    steps = steps_of(bank)
    tasks = ReviewTask.objects.bulk_create(
        ReviewTask(
            review=review, position=position, step=step.name, reviewer_id=last_time.get((review.item_id, step.name))
        )
        for review in Review.objects.bulk_create(new)
        for position, step in enumerate(steps, 1)
    )
    make_due(bank, [task for task in tasks if task.position == 1])
