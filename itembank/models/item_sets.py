"""What forms and pools share: a list of revisions that is frozen with its parameter versions."""

from typing import ClassVar

from django.db import models

from itembank.models.base import CODE_LENGTH, BankRecord, one_of, unique
from itembank.models.items import Revision
from itembank.models.parameters import ParameterVersion


class ItemRole(models.TextChoices):
    SCORED = "scored"
    # Scored too, and carried over to hold the scale.
    ANCHOR = "anchor"
    PRETEST = "pretest"


class ItemSet(BankRecord):
    code = models.CharField(max_length=CODE_LENGTH)
    # The assembly that chose the items, if one did.
    run = models.ForeignKey("Run", models.PROTECT, null=True, blank=True, related_name="%(class)ss")
    frozen_at = models.DateTimeField(null=True, blank=True)
    content_hash = models.CharField(max_length=64, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        constraints: ClassVar[list[models.BaseConstraint]] = [
            models.CheckConstraint(
                condition=models.Q(frozen_at=None) | ~models.Q(content_hash=""), name="frozen_%(class)s_has_hash"
            )
        ]

    def __str__(self) -> str:
        return self.code


class Entry(BankRecord):
    position = models.PositiveIntegerField()
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="%(class)s_set")
    parameters = models.ForeignKey(ParameterVersion, models.PROTECT, null=True, blank=True, related_name="+")
    role = models.CharField(max_length=10, choices=ItemRole, default=ItemRole.SCORED)
    # The content codes from the root down, copied so that recoding never alters a frozen set.
    content_path = models.JSONField(default=list, blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self.revision)


def entry_constraints(item_set: str) -> list[models.BaseConstraint]:
    return [
        unique(item_set, "position", name=f"{item_set}_position_once"),
        unique(item_set, "revision", name=f"{item_set}_revision_once"),
        one_of("role", ItemRole, f"known_{item_set}_role"),
    ]
