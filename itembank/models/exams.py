from datetime import date

from django.db import models

from itembank.models.banks import Bank
from itembank.models.base import CODE_LENGTH, BankRecord, unique


class Exam(BankRecord):
    bank = models.ForeignKey(Bank, models.PROTECT, related_name="exams")
    code = models.SlugField(max_length=CODE_LENGTH, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["code"]

    def __str__(self) -> str:
        return self.code

    def current_rules(self) -> ExamRules:
        return self.rule_versions.latest("number")


class ExamRules(BankRecord):
    """One version of an exam's adaptive rules, which the `cat` app validates."""

    bank_path = "exam__bank"
    append_only = True

    exam = models.ForeignKey(Exam, models.PROTECT, related_name="rule_versions")
    number = models.PositiveIntegerField()
    rules = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "exam rules"
        constraints = [unique("exam", "number", name="rules_number_once")]

    def __str__(self) -> str:
        return f"{self.exam} rules {self.number}"


class PassingStandard(BankRecord):
    """A cut on the bank's scale, in force from a date, for one exam or (with none) for the bank's forms."""

    append_only = True

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="standards")
    exam = models.ForeignKey(Exam, models.PROTECT, null=True, blank=True, related_name="standards")
    cut = models.FloatField()
    effective_from = models.DateField()
    # The reported scale and performance levels, which the `analysis` app validates.
    reporting = models.JSONField(default=dict, blank=True)
    run = models.ForeignKey("Run", models.PROTECT, null=True, blank=True, related_name="standards")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.cut:.3f} from {self.effective_from}"


def standard_in_force(bank: Bank, exam: Exam | None, day: date) -> PassingStandard | None:
    return bank.standards.filter(exam=exam, effective_from__lte=day).order_by("effective_from", "pk").last()
