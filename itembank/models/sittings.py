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
    is_adaptive = models.BooleanField(default=False)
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

    class Meta:
        constraints = [
            unique("administration", "candidate", "attempt", name="attempt_sat_once"),
            one_of("status", SittingStatus, "known_sitting_status"),
        ]

    def __str__(self) -> str:
        return str(self.id)
