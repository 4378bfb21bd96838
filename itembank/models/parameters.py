from django.db import models

from itembank.models.base import BankRecord, one_of, unique
from itembank.models.items import Revision


class ParameterStatus(models.TextChoices):
    PROPOSED = "proposed"
    CURRENT = "current"
    SUPERSEDED = "superseded"
    HELD_BACK = "held-back", "Held back"
    # A fresh estimate of an anchor that keeps the bank's values. It is evidence of drift, and never current.
    OBSERVED = "observed"


class ParameterVersion(BankRecord):
    """A revision's parameters on the bank's scale (logistic, D=1), keyed by the parameter table's columns."""

    bank_path = "revision__item__bank"

    revision = models.ForeignKey(Revision, models.PROTECT, related_name="parameter_versions")
    run = models.ForeignKey("Run", models.PROTECT, related_name="parameter_versions")
    inherited_from = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="+")
    model = models.CharField(max_length=10)
    values = models.JSONField()
    errors = models.JSONField(default=dict, blank=True)
    correlations = models.JSONField(default=dict, blank=True)
    responses = models.PositiveIntegerField(null=True, blank=True)
    status = models.CharField(max_length=20, choices=ParameterStatus, default=ParameterStatus.PROPOSED)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            unique("revision", name="one_current_version", status=ParameterStatus.CURRENT),
            unique("run", "revision", name="one_version_from_a_run"),
            one_of("status", ParameterStatus, "known_parameter_status"),
        ]

    def __str__(self) -> str:
        return f"{self.revision.item} from run {self.run_id}"
