from django.conf import settings as site_settings
from django.db import models

from itembank.models.banks import Bank
from itembank.models.base import BankRecord, one_of
from itembank.models.exams import Exam
from itembank.models.sittings import Administration


class RunStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (RunStatus.QUEUED, RunStatus.RUNNING)


class Run(BankRecord):
    """Any analysis: what was asked, what it read and what it found."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="runs")
    kind = models.CharField(max_length=40)
    # What it is about, in a few words.
    subject = models.CharField(max_length=200, blank=True)
    exam = models.ForeignKey(Exam, models.PROTECT, null=True, blank=True, related_name="runs")
    administrations = models.ManyToManyField(Administration, blank=True, related_name="runs")
    parent = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="children")
    # Includes the seed, for a kind that draws random numbers.
    settings = models.JSONField(default=dict)
    input_hash = models.CharField(max_length=64, blank=True)
    version = models.CharField(max_length=30, blank=True)

    status = models.CharField(max_length=10, choices=RunStatus, default=RunStatus.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    # The current step, the cause of a failure, or why an approval that was asked for waits.
    message = models.TextField(blank=True)
    approve_when_done = models.BooleanField(default=False)

    # Empty for the machine's operator.
    started_by = models.ForeignKey(
        site_settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)
    heartbeat_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    approved_at = models.DateTimeField(null=True, blank=True)
    approved_by = models.CharField(max_length=150, blank=True)

    # Last, so that SQLite lists runs without reading through their results.
    warnings = models.JSONField(default=list, blank=True)
    result = models.JSONField(default=dict, blank=True)

    class Meta:
        constraints = [
            one_of("status", RunStatus, "known_run_status"),
            models.CheckConstraint(
                condition=models.Q(approved_at=None) | models.Q(status=RunStatus.DONE), name="approved_run_is_done"
            ),
        ]

    def __str__(self) -> str:
        return f"Run {self.pk}"
