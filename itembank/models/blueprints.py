from django.db import models

from itembank.models.banks import Bank
from itembank.models.base import CODE_LENGTH, BankRecord, unique


class Blueprint(BankRecord):
    """What a form must be. The audit trail keeps each earlier version of its table."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="blueprints")
    code = models.CharField(max_length=CODE_LENGTH)
    # The table's rows, which the `analysis` app validates.
    rows = models.JSONField(default=list)
    changed_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["code"]
        constraints = [unique("bank", "code", name="blueprint_code_once_in_bank")]

    def __str__(self) -> str:
        return self.code


class WritingNeed(BankRecord):
    """Items that a blueprint lacks. A later search for that blueprint's shortfalls supersedes it."""

    bank_path = "blueprint__bank"

    blueprint = models.ForeignKey(Blueprint, models.PROTECT, related_name="writing_needs")
    run = models.ForeignKey("Run", models.PROTECT, related_name="writing_needs")
    # A code, as text: a blueprint may ask for content that the bank has no code for yet.
    content = models.CharField(max_length=CODE_LENGTH, blank=True)
    min_difficulty = models.FloatField()
    max_difficulty = models.FloatField()
    # Conditions of the blueprint that the new items should also meet.
    conditions = models.JSONField(default=list, blank=True)
    needed = models.PositiveIntegerField()
    to_write = models.PositiveIntegerField()
    is_current = models.BooleanField("current", default=True)

    class Meta:
        ordering = ["blueprint", "content", "min_difficulty", "pk"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(to_write__gte=models.F("needed")), name="writes_at_least_the_items_needed"
            )
        ]

    def __str__(self) -> str:
        return f"{self.to_write} in {self.content or 'any content'}, {self.min_difficulty:g} to {self.max_difficulty:g}"
