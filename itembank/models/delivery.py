"""What live delivery stores beside sittings."""

from django.db import models

from itembank.models.banks import Bank
from itembank.models.base import BankRecord
from itembank.models.exams import ExamRules, PassingStandard
from itembank.models.forms import ConversionTable, Form
from itembank.models.pools import Pool
from itembank.models.sittings import Administration


class FormOpening(BankRecord):
    """Lets a form be delivered into an administration, under rules that the `cat` app validates. The newest counts."""

    bank_path = "form__bank"
    append_only = True

    form = models.ForeignKey(Form, models.PROTECT, related_name="openings")
    administration = models.ForeignKey(Administration, models.PROTECT, related_name="+")
    rules = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.form} in {self.administration}"


class Setup(BankRecord):
    """Everything that was in force when a sitting began. Sittings that began under the same things share one."""

    append_only = True

    # A hash of the rest.
    id = models.CharField(primary_key=True, max_length=32)
    bank = models.ForeignKey(Bank, models.PROTECT, related_name="+")
    administration = models.ForeignKey(Administration, models.PROTECT, related_name="setups")
    pool = models.ForeignKey(Pool, models.PROTECT, null=True, blank=True, related_name="+")
    rules = models.ForeignKey(ExamRules, models.PROTECT, null=True, blank=True, related_name="+")
    opening = models.ForeignKey(FormOpening, models.PROTECT, null=True, blank=True, related_name="+")
    standard = models.ForeignKey(PassingStandard, models.PROTECT, null=True, blank=True, related_name="+")
    conversion_table = models.ForeignKey(ConversionTable, models.PROTECT, null=True, blank=True, related_name="+")
    # The engine's version, and the ids of scoring rules, exposure parameters and a form's parameter versions.
    details = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.id
