from django.db import models

from itembank.models.base import BankRecord, unique
from itembank.models.pools import Pool


class ExposureParameters(BankRecord):
    """One version of a frozen pool's Sympson-Hetter parameters."""

    bank_path = "pool__exam__bank"
    append_only = True

    pool = models.ForeignKey(Pool, models.PROTECT, related_name="exposure_versions")
    number = models.PositiveIntegerField()
    run = models.ForeignKey("Run", models.PROTECT, related_name="exposure_versions")
    # The exposure control of the exam's rules that they were found for.
    control = models.JSONField()
    # For each item that is held back, its chance of being admitted in each band of ability.
    admission = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "exposure parameters"
        constraints = [unique("pool", "number", name="exposure_number_once")]

    def __str__(self) -> str:
        return f"{self.pool} exposure {self.number}"
