"""Images that items show."""

from pathlib import Path

from django.conf import settings
from django.db import models

from itembank.models.banks import Bank
from itembank.models.base import BankRecord, unique


class Media(BankRecord):
    """An image, named by the hash of its content, so that what a revision shows can never be replaced."""

    append_only = True

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="media")
    # Such as "3fa9c1d07be25a4418c6.png". Markdown refers to it as ![alt text](media:NAME).
    name = models.CharField(max_length=30)
    content_type = models.CharField(max_length=30)
    size = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "image"
        constraints = [unique("bank", "name", name="media_once_in_bank")]

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> Path:
        return Path(settings.MEDIA_ROOT, self.bank.code, self.name)

    @property
    def reference(self) -> str:
        return f"media:{self.name}"
