from django.conf import settings
from django.db import models

from itembank.models.banks import Bank
from itembank.models.base import BankRecord
from itembank.models.blueprints import WritingNeed
from itembank.models.content import ContentCode
from itembank.models.items import Item


class Assignment(BankRecord):
    """A number of items that one writer is asked for by a date."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="assignments")
    writer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    need = models.ForeignKey(WritingNeed, models.PROTECT, null=True, blank=True, related_name="assignments")
    content = models.ForeignKey(ContentCode, models.PROTECT, null=True, blank=True, related_name="assignments")
    count = models.PositiveIntegerField()
    due = models.DateField()
    instructions = models.TextField(blank=True)
    is_open = models.BooleanField("open", default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(count__gte=1), name="assignment_asks_for_items")]

    def __str__(self) -> str:
        return f"{self.count} item{'s' * (self.count != 1)} in {self.content or 'any content'}"


class AssignedItem(BankRecord):
    """An item that counts toward an assignment."""

    bank_path = "assignment__bank"

    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="entries")
    item = models.OneToOneField(Item, models.CASCADE, related_name="assigned")

    def __str__(self) -> str:
        return str(self.item)
