from django.db import models

from itembank.models.base import BankRecord, unique
from itembank.models.exams import Exam
from itembank.models.item_sets import Entry, ItemRole, ItemSet, entry_constraints


class Pool(ItemSet):
    """The items that an adaptive exam draws from for a time."""

    bank_path = "exam__bank"

    exam = models.ForeignKey(Exam, models.PROTECT, related_name="pools")
    is_active = models.BooleanField(default=False)

    class Meta(ItemSet.Meta):
        constraints = [
            *ItemSet.Meta.constraints,
            unique("exam", "code", name="pool_code_once_in_exam"),
            unique("exam", name="one_active_pool", is_active=True),
            models.CheckConstraint(
                condition=models.Q(is_active=False) | models.Q(frozen_at__isnull=False), name="active_pool_is_frozen"
            ),
        ]


class PoolEntry(Entry):
    bank_path = "pool__exam__bank"

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="entries")

    class Meta:
        ordering = ["position"]
        constraints = [
            *entry_constraints("pool"),
            models.CheckConstraint(
                condition=models.Q(role=ItemRole.PRETEST) | models.Q(parameters__isnull=False),
                name="scored_pool_item_has_parameters",
            ),
        ]


class PoolCatalogue(BankRecord):
    """The classifications, stimuli and enemies of a pool's items when it was frozen. Recoding alters no test."""

    bank_path = "pool__exam__bank"
    append_only = True

    pool = models.OneToOneField(Pool, models.PROTECT, related_name="catalogue")
    records = models.JSONField()
    enemies = models.JSONField()

    def __str__(self) -> str:
        return f"{self.pool} catalogue"
