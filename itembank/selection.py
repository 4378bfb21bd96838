"""Which sittings an analysis reads."""

from datetime import date
from typing import Self

from django.db.models import QuerySet, TextField
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast
from django.db.models.lookups import In
from pydantic import BaseModel, ConfigDict, model_validator

from itembank.models import Sitting, SittingStatus


class Selection(BaseModel):
    """Conditions that must all hold. Open and voided sittings are always left out."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    since: date | None = None
    until: date | None = None
    first_attempts: bool = False
    # A candidate attribute's name, and the values of it to keep.
    attributes: dict[str, list[str]] = {}

    @model_validator(mode="after")
    def _check_dates(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("the first day is after the last")
        return self

    def __str__(self) -> str:
        conditions = [
            f"from {self.since}" if self.since else "",
            f"until {self.until}" if self.until else "",
            "first attempts" if self.first_attempts else "",
            *(f"{name} is {' or '.join(values)}" for name, values in self.attributes.items()),
        ]
        return "; ".join(filter(None, conditions)) or "all sittings"

    def narrow(self, sittings: QuerySet[Sitting]) -> QuerySet[Sitting]:
        sittings = sittings.exclude(status__in=[SittingStatus.OPEN, SittingStatus.VOIDED])
        if self.since:
            sittings = sittings.filter(sat_at__date__gte=self.since)
        if self.until:
            sittings = sittings.filter(sat_at__date__lte=self.until)
        if self.first_attempts:
            sittings = sittings.filter(attempt=1)
        for name, values in self.attributes.items():
            value = Cast(KeyTextTransform(name, "candidate__attributes"), TextField())
            sittings = sittings.filter(In(value, values))
        return sittings
