"""Review of items, and the notices that people are sent."""

from django.conf import settings
from django.db import models

from itembank.models.banks import Bank
from itembank.models.base import CODE_LENGTH, BankRecord, one_of, unique
from itembank.models.items import Item, ItemStatus, Revision


class ReviewStep(BankRecord):
    """One of the checks that a bank's items pass in turn, such as content or fairness."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="review_steps")
    position = models.PositiveSmallIntegerField()
    name = models.CharField(max_length=CODE_LENGTH)
    guidance = models.TextField(blank=True)
    # With nobody named, the step goes to any of the bank's reviewers.
    reviewers = models.ManyToManyField(settings.AUTH_USER_MODEL, blank=True, related_name="+")

    class Meta:
        ordering = ["position"]
        constraints = [unique("bank", "name", name="review_step_once_in_bank")]

    def __str__(self) -> str:
        return self.name


class ReviewState(models.TextChoices):
    OPEN = "open", "In review"
    RETURNED = "returned"
    # Returned, and since submitted again.
    RESUBMITTED = "resubmitted", "Returned"
    APPROVED = "approved"
    WITHDRAWN = "withdrawn"


UNSETTLED = (ReviewState.OPEN, ReviewState.RETURNED)


class Review(BankRecord):
    """One revision's passage through the steps."""

    bank_path = "item__bank"

    item = models.ForeignKey(Item, models.PROTECT, related_name="reviews")
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="reviews")
    state = models.CharField(max_length=20, choices=ReviewState, default=ReviewState.OPEN, db_index=True)
    note = models.TextField(blank=True)
    # What an item that was taken out of use for this review goes back to.
    status_before = models.CharField(max_length=20, choices=ItemStatus, blank=True)
    opened_by = models.CharField(max_length=150)
    opened_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            unique("item", name="one_unsettled_review", state__in=UNSETTLED),
            one_of("state", ReviewState, "known_review_state"),
        ]

    def __str__(self) -> str:
        return f"Review of {self.revision}"


class TaskState(models.TextChoices):
    WAITING = "waiting"
    DUE = "due", "To review"
    ACCEPTED = "accepted"
    RETURNED = "returned"
    DROPPED = "dropped", "Not reached"


class ReviewTask(BankRecord):
    """One step of one review. It copies the step, so that changing a bank's steps alters no review."""

    bank_path = "review__item__bank"

    review = models.ForeignKey(Review, models.PROTECT, related_name="tasks")
    position = models.PositiveSmallIntegerField()
    step = models.CharField(max_length=CODE_LENGTH)
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    state = models.CharField(max_length=20, choices=TaskState, default=TaskState.WAITING, db_index=True)
    due_since = models.DateTimeField(null=True, blank=True)
    # The reviewer's own try at the item, made before `key_seen`: {"response": ..., "score": ...}.
    attempt = models.JSONField(default=dict, blank=True)
    key_seen = models.BooleanField(default=False)
    reason = models.TextField(blank=True)
    decided_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["position"]
        constraints = [
            unique("review", "position", name="review_position_once"),
            one_of("state", TaskState, "known_task_state"),
        ]

    def __str__(self) -> str:
        return f"{self.step} review of {self.review.item}"


class Comment(BankRecord):
    """A remark on an item. One with no `thread` starts a thread, which can be resolved."""

    bank_path = "revision__item__bank"

    revision = models.ForeignKey(Revision, models.PROTECT, related_name="comments")
    thread = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="replies")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    text = models.TextField()
    is_resolved = models.BooleanField("resolved", default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Comment on {self.revision}"


class Notice(BankRecord):
    """A line of news for one person. It may go out by email, so it never holds an item's text."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="notices")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="notices")
    text = models.TextField()
    url = models.CharField(max_length=300, blank=True)
    is_read = models.BooleanField("read", default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.text
