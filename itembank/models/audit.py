from django.db import models

from itembank.models.banks import Bank
from itembank.models.base import BankRecord


class AuditEvent(BankRecord):
    """Who did what. Names are copied in, so that an event outlives its actor and its subject."""

    append_only = True

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="audit_events")
    at = models.DateTimeField(auto_now_add=True)
    actor = models.CharField(max_length=150)
    action = models.CharField(max_length=60)
    subject_type = models.CharField(max_length=40)
    subject_id = models.CharField(max_length=40)
    subject = models.CharField(max_length=300)
    reason = models.TextField(blank=True)
    before = models.JSONField(default=dict, blank=True)
    after = models.JSONField(default=dict, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["subject_type", "subject_id"], name="audit_by_subject"),
            models.Index(fields=["actor", "bank"], name="audit_by_actor"),
            models.Index(fields=["action", "bank"], name="audit_by_action"),
        ]

    def __str__(self) -> str:
        return f"{self.actor}: {self.action} {self.subject}"
