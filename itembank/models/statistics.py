from django.db import models

from itembank.models.base import BankRecord, unique
from itembank.models.items import Revision
from itembank.models.sittings import Administration


class Decision(models.TextChoices):
    APPROVE = "approve", "Approved"
    HOLD_BACK = "hold-back", "Held back"
    REVIEW = "review", "Sent to review"


class ItemStatistics(BankRecord):
    """What one run found about one item, stored so that pages never read responses."""

    bank_path = "administration__bank"

    run = models.ForeignKey("Run", models.PROTECT, related_name="item_statistics")
    administration = models.ForeignKey(Administration, models.PROTECT, related_name="item_statistics")
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="statistics")
    responses = models.PositiveIntegerField()
    p = models.FloatField(null=True, blank=True)
    corrected_point_biserial = models.FloatField(null=True, blank=True)
    flags = models.JSONField(default=list, blank=True)
    # What a person made of the flags. The audit trail has who, and any earlier decision.
    decision = models.CharField(max_length=20, choices=Decision, blank=True)
    decision_reason = models.TextField(blank=True)
    details = models.JSONField(default=dict, blank=True)

    class Meta:
        verbose_name_plural = "item statistics"
        constraints = [unique("run", "administration", "revision", name="statistics_once_from_a_run")]

    def __str__(self) -> str:
        return f"{self.revision} in {self.administration}"
