from django.conf import settings
from django.db import models

from itembank.models.banks import Bank
from itembank.models.base import BankRecord, unique


class Invitation(BankRecord):
    """An offer of roles in a bank. It is deleted once accepted or withdrawn; the audit trail keeps the story."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="invitations")
    email = models.EmailField()
    roles = models.JSONField()
    token_hash = models.CharField(max_length=64, unique=True)
    # If the link went by email alone, whoever holds it owns the address.
    was_emailed = models.BooleanField(default=False)
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [unique("bank", "email", name="one_invitation_for_an_address")]

    def __str__(self) -> str:
        return self.email
