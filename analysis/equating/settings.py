"""What an equating run is asked to do."""

from datetime import date
from typing import Literal, Self

from django.utils import timezone
from pydantic import Field, model_validator

from analysis.irt.equating.methods import ANCHOR_METHODS, GROUP_METHODS, IRT_METHODS, MAX_REPLICATIONS
from analysis.irt.scoring.methods import TABLE_METHODS
from itembank.runs.kinds import RunSettings
from itembank.selection import Selection

CLASSICAL_METHODS = tuple(dict.fromkeys([*GROUP_METHODS[:3], *ANCHOR_METHODS]))
METHODS = tuple(dict.fromkeys([*IRT_METHODS, *TABLE_METHODS, *CLASSICAL_METHODS]))
DESIGNS = ("anchor", "single-group", "random-groups")


class EquatingSettings(RunSettings):
    form: str
    # With no base, the table comes from the form's own parameters.
    base: str | None = None
    method: str = "true-score"
    # The table is made for the passing standard in force on this day.
    on: date = Field(default_factory=timezone.localdate)
    # Those of either form to read. By default, all.
    administrations: list[str] = []
    selection: Selection = Selection()
    # A candidate attribute, whose groups are equated separately to check invariance.
    group: str | None = None
    # The target population. By default, that of the form's candidates.
    mean: float | None = None
    sd: float | None = Field(None, gt=0)
    design: Literal["anchor", "single-group", "random-groups"] | None = None
    degree: int | None = None
    weight: float | None = Field(None, ge=0, le=1)
    replications: int = Field(1000, ge=0, le=MAX_REPLICATIONS)
    seed: int = Field(0, ge=0)

    @property
    def is_classical(self) -> bool:
        return self.method in CLASSICAL_METHODS

    @model_validator(mode="after")
    def _check_method(self) -> Self:
        if self.method not in METHODS:
            raise ValueError(f"the method must be one of {', '.join(METHODS)}")
        if self.base is None and self.method not in TABLE_METHODS:
            raise ValueError(f"the method {self.method} needs a base form")
        if self.base is None and self.group:
            raise ValueError("checking invariance across groups needs a base form")
        if self.base and self.method == "eap":
            raise ValueError("the method eap takes no base form")
        if self.base == self.form:
            raise ValueError("a form cannot be its own base")
        if not self.is_classical and (self.design, self.degree, self.weight) != (None, None, None):
            raise ValueError("a design, a degree and a weight apply to classical methods only")
        return self
