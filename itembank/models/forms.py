from django.db import models

from itembank.models.banks import Bank
from itembank.models.base import BankRecord, unique
from itembank.models.item_sets import Entry, ItemSet, entry_constraints


class Form(ItemSet):
    """A fixed test. It is a draft until it is frozen, and may be frozen before its items are calibrated."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="forms")
    blueprint = models.ForeignKey("Blueprint", models.PROTECT, null=True, blank=True, related_name="forms")
    # How the form stood against its blueprint when it was published.
    blueprint_checks = models.JSONField(default=list, blank=True)

    class Meta(ItemSet.Meta):
        constraints = [*ItemSet.Meta.constraints, unique("bank", "code", name="form_code_once_in_bank")]


class FormEntry(Entry):
    bank_path = "form__bank"

    form = models.ForeignKey(Form, models.CASCADE, related_name="entries")

    class Meta:
        ordering = ["position"]
        constraints = entry_constraints("form")


class ConversionTable(BankRecord):
    """An approved table from a frozen form's raw scores to results. The newest for the standard in force is used."""

    bank_path = "form__bank"
    append_only = True

    form = models.ForeignKey(Form, models.PROTECT, related_name="conversion_tables")
    number = models.PositiveIntegerField()
    run = models.ForeignKey("Run", models.PROTECT, related_name="conversion_tables")
    standard = models.ForeignKey("PassingStandard", models.PROTECT, null=True, blank=True, related_name="+")
    rows = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [unique("form", "number", name="conversion_table_number_once")]

    def __str__(self) -> str:
        return f"{self.form} table {self.number}"
