import uuid

from django.db import models
from django.utils import timezone

from itembank.models.banks import Bank
from itembank.models.base import CODE_LENGTH, BankRecord, one_of, unique
from itembank.models.exams import Exam, ExamRules
from itembank.models.forms import Form
from itembank.models.pools import Pool

# Raw answers that are neither a response (text) nor a score given elsewhere (a number).
OMITTED = ""
NOT_REACHED = None


class Candidate(BankRecord):
    """The only place that holds a person's identity. Everything else refers to this row's id."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="candidates")
    code = models.CharField(max_length=CODE_LENGTH)
    attributes = models.JSONField(default=dict, blank=True)

    class Meta:
        constraints = [unique("bank", "code", name="candidate_code_once_in_bank")]

    def __str__(self) -> str:
        return self.code


class Administration(BankRecord):
    """A window or event in which candidates sat. With no form and no exam, it holds booklets."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="administrations")
    code = models.CharField(max_length=CODE_LENGTH)
    held_on = models.DateField(default=timezone.localdate)
    form = models.ForeignKey(Form, models.PROTECT, null=True, blank=True, related_name="administrations")
    exam = models.ForeignKey(Exam, models.PROTECT, null=True, blank=True, related_name="administrations")
    # Live adaptive sittings gather in one administration for each pool.
    pool = models.ForeignKey(Pool, models.PROTECT, null=True, blank=True, related_name="administrations")
    is_adaptive = models.BooleanField(default=False)
    # It holds what staff sat in the test player. Those sittings end as voided, so no analysis reads them.
    is_trial = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["held_on", "pk"]
        constraints = [unique("bank", "code", name="administration_code_once_in_bank")]

    def __str__(self) -> str:
        return self.code


class SittingStatus(models.TextChoices):
    OPEN = "open"
    FINISHED = "finished"
    HELD = "held"
    VOIDED = "voided"


class Sitting(BankRecord):
    """One candidate's test, with every response in one row. The arrays run in the order presented and only grow.

    An answer is the item type's canonical text, a score given elsewhere, `OMITTED` or `NOT_REACHED`.
    The view `itembank_response` has a row per response.
    """

    bank_path = "administration__bank"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    administration = models.ForeignKey(Administration, models.PROTECT, related_name="sittings", db_index=False)
    candidate = models.ForeignKey(Candidate, models.PROTECT, related_name="sittings")
    attempt = models.PositiveSmallIntegerField(default=1)
    pool = models.ForeignKey(Pool, models.PROTECT, null=True, blank=True, related_name="sittings")
    rules = models.ForeignKey(ExamRules, models.PROTECT, null=True, blank=True, related_name="+")
    status = models.CharField(max_length=10, choices=SittingStatus, default=SittingStatus.FINISHED)
    status_reason = models.TextField(blank=True)
    sat_at = models.DateTimeField(default=timezone.now)
    revisions = models.JSONField(default=list)
    answers = models.JSONField(default=list)
    # Empty when no times were recorded.
    seconds = models.JSONField(default=list, blank=True)
    # The positions, from 0, that count toward no score.
    pretest_positions = models.JSONField(default=list, blank=True)

    # The rest is for sittings delivered here, and `cat.delivery` reads it.
    setup = models.ForeignKey("Setup", models.PROTECT, null=True, blank=True, related_name="+", db_index=False)
    # What is particular to this sitting from its start: the secret seed, the prior and the exclusions.
    start = models.JSONField(default=dict, blank=True)
    # Blocks, timeouts and an early end, each with its position. It only grows.
    events = models.JSONField(default=list, blank=True)
    # The item that awaits an answer, from 1. An answer is stored only if this has not moved.
    position = models.PositiveSmallIntegerField(null=True, blank=True)
    shown_at = models.DateTimeField(null=True, blank=True)
    deadline = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)
    released_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            unique("administration", "candidate", "attempt", name="attempt_sat_once"),
            one_of("status", SittingStatus, "known_sitting_status"),
        ]
        indexes = [
            models.Index(
                fields=["status", "setup"],
                name="unsettled_sittings",
                condition=models.Q(setup__isnull=False, released_at=None),
            )
        ]

    def __str__(self) -> str:
        return str(self.id)
