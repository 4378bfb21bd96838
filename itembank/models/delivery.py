"""What live delivery stores beside sittings."""

from django.db import models

from itembank.models.banks import Bank
from itembank.models.base import BankRecord
from itembank.models.exams import Exam, ExamRules, PassingStandard
from itembank.models.forms import ConversionTable, Form
from itembank.models.pools import Pool
from itembank.models.sittings import Administration


class DeliveryRules(BankRecord):
    """One version of the rules of time, retakes and release for an exam or a form, which the `cat` app validates.

    The newest counts. A form is delivered only once it has these, into their `administration`.
    """

    append_only = True

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="+")
    exam = models.ForeignKey(Exam, models.PROTECT, null=True, blank=True, related_name="delivery_rules")
    form = models.ForeignKey(Form, models.PROTECT, null=True, blank=True, related_name="delivery_rules")
    administration = models.ForeignKey(Administration, models.PROTECT, null=True, blank=True, related_name="+")
    rules = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "delivery rules"
        constraints = [
            models.CheckConstraint(
                condition=models.Q(exam__isnull=False, form=None, administration=None)
                | models.Q(exam=None, form__isnull=False, administration__isnull=False),
                name="delivers_an_exam_or_a_form",
            )
        ]

    def __str__(self) -> str:
        return f"Delivery rules {self.pk}"


class Setup(BankRecord):
    """Everything that was in force when a sitting began. Sittings that began under the same things share one."""

    append_only = True

    # A hash of the rest.
    id = models.CharField(primary_key=True, max_length=32)
    bank = models.ForeignKey(Bank, models.PROTECT, related_name="+")
    administration = models.ForeignKey(Administration, models.PROTECT, related_name="setups")
    pool = models.ForeignKey(Pool, models.PROTECT, null=True, blank=True, related_name="+")
    rules = models.ForeignKey(ExamRules, models.PROTECT, null=True, blank=True, related_name="+")
    delivery_rules = models.ForeignKey(DeliveryRules, models.PROTECT, null=True, blank=True, related_name="+")
    standard = models.ForeignKey(PassingStandard, models.PROTECT, null=True, blank=True, related_name="+")
    conversion_table = models.ForeignKey(ConversionTable, models.PROTECT, null=True, blank=True, related_name="+")
    # The engine's version, the ids of scoring rules and of parameter versions, and the items that were withdrawn.
    details = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.id
