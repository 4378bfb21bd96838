from django.db import models

from itembank.models.base import BankRecord
from itembank.models.exams import PassingStandard
from itembank.models.forms import ConversionTable
from itembank.models.sittings import Sitting


class Result(BankRecord):
    """A sitting's score and decision. A rescore adds a row, and the newest counts.

    The run records the parameter versions and scoring rules that were used; with no run, the sitting's setup does.
    """

    bank_path = "sitting__administration__bank"
    append_only = True

    sitting = models.ForeignKey(Sitting, models.PROTECT, related_name="results")
    run = models.ForeignKey("Run", models.PROTECT, null=True, blank=True, related_name="results")
    standard = models.ForeignKey(PassingStandard, models.PROTECT, null=True, blank=True, related_name="+")
    conversion_table = models.ForeignKey(ConversionTable, models.PROTECT, null=True, blank=True, related_name="+")
    raw_score = models.PositiveIntegerField(null=True, blank=True)
    theta = models.FloatField(null=True, blank=True)
    se = models.FloatField(null=True, blank=True)
    reported_score = models.FloatField(null=True, blank=True)
    passed = models.BooleanField(null=True, blank=True)
    # Performance level, subscores and the like.
    details = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Result {self.pk}"
