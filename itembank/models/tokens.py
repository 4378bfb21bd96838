from django.conf import settings
from django.db import models
from django.utils import timezone

from itembank.models.banks import Bank
from itembank.models.base import CODE_LENGTH, BankRecord


class Scope(models.TextChoices):
    DELIVER = "deliver", "Deliver: start sittings, send answers and read their results"
    READ = "read", "Read: items with their keys and parameters, forms, pools, runs and reports"
    CANDIDATES = "candidates", "Candidates: read candidates, sittings and results"
    AUDIT = "audit", "Audit: read the audit trail"
    WRITE = "write", "Write: change items, and build exams, forms and pools"
    IMPORT = "import", "Import: upload responses and parameters"
    ANALYSE = "analyse", "Analyse: start analyses"
    APPROVE = "approve", "Approve: approve analyses, correct keys, and release, hold or void sittings"


class Token(BankRecord):
    """A program's access to one bank. Its secret is stored, hashed, as an OAuth access token of `client`."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="tokens")
    client = models.OneToOneField(settings.OAUTH2_PROVIDER_APPLICATION_MODEL, models.PROTECT, related_name="grantor")
    name = models.CharField(max_length=CODE_LENGTH, blank=True)
    scopes = models.JSONField()
    created_by = models.CharField(max_length=150)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"token {self.pk}: {self.name}" if self.name else f"token {self.pk}"

    @property
    def state(self) -> str:
        return "revoked" if self.revoked_at else "expired" if self.expires_at <= timezone.now() else "active"
