from django.conf import settings
from django.db import models

from itembank.models.base import CODE_LENGTH, BankRecord, one_of, unique
from itembank.thresholds import Thresholds


class Bank(BankRecord):
    """One construct, measured on one scale."""

    bank_path = "pk"

    code = models.SlugField(max_length=CODE_LENGTH, unique=True)
    name = models.CharField(max_length=200, blank=True)
    changed_thresholds = models.JSONField(default=dict, blank=True)
    # The first approved parameters define the scale.
    scale_run = models.ForeignKey("Run", models.PROTECT, null=True, blank=True, related_name="+")
    has_rasch_scale = models.BooleanField(default=False)
    requires_second_factor = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["code"]

    def __str__(self) -> str:
        return self.code

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(**self.changed_thresholds)


class Role(models.TextChoices):
    WRITER = "writer"
    REVIEWER = "reviewer"
    TEST_DEVELOPER = "test_developer", "Test developer"
    PSYCHOMETRICIAN = "psychometrician"
    MANAGER = "manager"
    AUDITOR = "auditor"


class Membership(BankRecord):
    """One of a person's roles in a bank."""

    bank = models.ForeignKey(Bank, models.PROTECT, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [unique("bank", "user", "role", name="role_held_once"), one_of("role", Role, "known_role")]

    def __str__(self) -> str:
        return f"{self.user} as {self.get_role_display().lower()} in {self.bank}"
