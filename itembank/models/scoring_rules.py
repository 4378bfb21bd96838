from django.db import models

from itembank.models.base import BankRecord, one_of
from itembank.models.items import Revision


class Remedy(models.TextChoices):
    REKEY = "rekey", "Rekey"
    SEVERAL_KEYS = "several-keys", "Accept several keys"
    CREDIT_ALL = "credit-all", "Credit everyone"
    DROP = "drop", "Drop from scoring"


class ScoringRule(BankRecord):
    """A correction to a key. The newest rule on any revision of a generation applies to all of it."""

    bank_path = "revision__item__bank"
    append_only = True

    revision = models.ForeignKey(Revision, models.PROTECT, related_name="scoring_rules")
    remedy = models.CharField(max_length=20, choices=Remedy)
    # Each has the shape of `Revision.key`. An answer gets its best score under any of them.
    keys = models.JSONField(default=list, blank=True)
    reason = models.TextField()
    made_by = models.CharField(max_length=150)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [one_of("remedy", Remedy, "known_remedy")]

    def __str__(self) -> str:
        return f"{self.get_remedy_display()}: {self.revision}"
