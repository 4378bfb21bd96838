from django.db import models

from itembank.models.banks import Bank
from itembank.models.base import CODE_LENGTH, BankRecord, unique


class SittingFilter(BankRecord):
    """A named choice of sittings, for any analysis to use. A run keeps its own copy of the conditions."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="sitting_filters")
    code = models.CharField(max_length=CODE_LENGTH)
    conditions = models.JSONField()

    class Meta:
        ordering = ["code"]
        constraints = [unique("bank", "code", name="filter_code_once_in_bank")]

    def __str__(self) -> str:
        return self.code
