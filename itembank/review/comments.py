"""Threads of comments on an item."""

from django.db import transaction
from django.db.models import Q

from itembank.actors import Actor, Permission
from itembank.errors import Forbidden, Refusal
from itembank.models import Item
from itembank.models.reviews import Comment, ReviewTask, TaskState
from itembank.notices import notify, people_who
from itembank.review.batches import typed
from itembank.review.deciding import review_url, writers_of
from itembank.visibility import visible_items


def may_comment(actor: Actor, item: Item) -> bool:
    takes_part = actor.can(Permission.WRITE_ITEMS, item.bank) or actor.can(Permission.REVIEW_ITEMS, item.bank)
    return takes_part and visible_items(actor).filter(pk=item.pk).exists()


def threads_of(item: Item) -> list[tuple[Comment, list[Comment]]]:
    """Each thread's first comment, with all of its comments. Resolved threads come last."""
    threads: dict[int, list[Comment]] = {}
    for each in Comment.objects.filter(revision__item=item).select_related("author", "revision"):
        threads.setdefault(each.thread_id or each.pk, []).append(each)
    return sorted(((each[0], each) for each in threads.values()), key=lambda thread: thread[0].is_resolved)


@transaction.atomic
def comment(actor: Actor, item: Item, text: str, thread: Comment | None = None) -> Comment:
    """Start a thread, or reply in one and so reopen it."""
    _require(actor, item)
    if thread and (thread.thread_id or thread.revision.item_id != item.pk):
        raise Refusal(f"That is not a thread on {item}.")
    assert item.latest is not None
    text = typed(text, "Write the comment first.")
    made = Comment.objects.create(revision=item.latest, thread=thread, author=actor.user, text=text)
    if thread:
        Comment.objects.filter(pk=thread.pk).update(is_resolved=False)
    actor.record(item.bank, "comment on item", item, after={"comment": made.pk})

    in_thread = Comment.objects.filter(Q(pk=thread.pk) | Q(thread=thread)) if thread else Comment.objects.none()
    reviewing = ReviewTask.objects.filter(review__item=item, state=TaskState.DUE)
    others = people_who(Permission.REVIEW_ITEMS, item.bank).filter(
        Q(pk__in=in_thread.values("author")) | Q(pk__in=reviewing.values("reviewer"))
    )
    readers = [*writers_of(item), *(user for user in others if may_comment(Actor(user), item))]
    news = f"{actor.name} {'replied to a comment' if thread else 'commented'} on {item}."
    notify((user for user in readers if user != actor.user), item.bank, news, review_url(item))
    return made


@transaction.atomic
def resolve(actor: Actor, thread: Comment) -> None:
    item = thread.revision.item
    _require(actor, item)
    if Comment.objects.filter(pk=thread.pk, thread=None, is_resolved=False).update(is_resolved=True):
        actor.record(item.bank, "resolve comment", item, after={"comment": thread.pk})


def _require(actor: Actor, item: Item) -> None:
    if not may_comment(actor, item):
        raise Forbidden(f"{actor.name} may not comment on that item.")
