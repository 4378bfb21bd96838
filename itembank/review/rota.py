"""Who reviews what."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone

from itembank.actions.bulk import rows_in, update_rows
from itembank.actors import Permission
from itembank.models import Bank, Revision, Role
from itembank.models.reviews import ReviewStep, ReviewTask, TaskState
from itembank.notices import notify, notify_managers, people_who

DEFAULT_STEP = "Content"


def steps_of(bank: Bank) -> list[ReviewStep]:
    return list(bank.review_steps.all()) or [ReviewStep(bank=bank, position=1, name=DEFAULT_STEP)]


def authors(item_ids: Iterable[int]) -> dict[int, set[int]]:
    """For each item, the ids of everyone who owns, wrote or revised it."""
    found: dict[int, set[int]] = defaultdict(set)
    for item, *people in rows_in(Revision.objects.values_list("item", "author", "item__owner"), "item", item_ids):
        found[item].update(filter(None, people))
    return found


def make_due(bank: Bank, tasks: Sequence[ReviewTask]) -> None:
    """Hand each task to a reviewer who is not an author of its item, and tell them.

    Whoever had the step last time keeps it. Otherwise it goes to someone new to this review, with the shortest queue.
    """
    able = {user.pk: user for user in people_who(Permission.REVIEW_ITEMS, bank)}
    anyone = set(bank.memberships.filter(role=Role.REVIEWER).values_list("user", flat=True))
    named = {step.name: {user.pk for user in step.reviewers.all()} for step in bank.review_steps.all()}
    barred = authors(task.review.item_id for task in tasks)
    accepted = ReviewTask.objects.filter(state=TaskState.ACCEPTED).values_list("review", "reviewer")
    earlier = set(rows_in(accepted, "review", (task.review_id for task in tasks)))
    load: Counter[int | None] = Counter(
        ReviewTask.objects.filter(state=TaskState.DUE).values_list("reviewer", flat=True)
    )
    for task in tasks:
        eligible = able.keys() - barred[task.review.item_id]
        if task.reviewer_id not in eligible:
            choices = eligible & (named.get(task.step) or anyone)
            ranked = sorted(((task.review_id, pk) in earlier, load[pk], pk) for pk in choices)
            task.reviewer_id = ranked[0][-1] if ranked else None
        load[task.reviewer_id] += 1
        task.state, task.due_since = TaskState.DUE, timezone.now()
    update_rows(ReviewTask, tasks, ["reviewer", "state", "due_since"])
    for reviewer in {task.reviewer_id for task in tasks}:
        tell_reviewer(bank, able.get(reviewer or 0), [task for task in tasks if task.reviewer_id == reviewer])


def tell_reviewer(bank: Bank, reviewer: User | None, tasks: Sequence[ReviewTask]) -> None:
    if len(tasks) == 1:
        item = tasks[0].review.item
        subject, url = f"{item} is", reverse("admin:item_review", args=[item.pk])
    else:
        subject, url = f"{len(tasks):,} items are", reverse("admin:review_queue")
    if reviewer:
        notify([reviewer], bank, f"{subject} ready for your review.", url)
    else:
        notify_managers(bank, f"{subject} in review with no reviewer.", url)
