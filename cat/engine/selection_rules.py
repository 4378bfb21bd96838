"""The rules that choose the next item."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictBool, field_validator, model_validator

from cat.engine.sections import MAX_LENGTH, Length, Positive, Section, Theta, require_rising

# The types of a blueprint's rows that the step can follow by counting. The others need shadow tests.
COUNTED_TYPES = ("count", "enemy", "exclude")
# These are about sets of forms, or have a setting of their own.
_FORM_TYPES = ("overlap", "reuse", "pretest", "anchor")


class InformationSelection(Section):
    """The most information: at the estimate, at the `cut` nearest to it, or averaged over the `posterior`."""

    rule: Literal["information", "cut", "posterior"] = "information"

    @property
    def merit(self) -> str:
        places = {"information": "at the estimate", "cut": "at the cut", "posterior": "over the posterior"}
        return f"information {places[self.rule]}"


class DivergenceSelection(Section):
    """The most Kullback-Leibler information within `z` / sqrt(position) of the estimate (Chang and Ying, 1996)."""

    rule: Literal["kullback-leibler"]
    z: Positive = 3.0

    @property
    def merit(self) -> str:
        return "Kullback-Leibler information"


class ProbabilitySelection(Section):
    """The expected share of the item's points that is nearest to `target`."""

    rule: Literal["probability"]
    target: Annotated[float, Field(strict=True, gt=0, lt=1)]

    @property
    def merit(self) -> str:
        return f"nearness to a {self.target:g} chance of success"


class StratifiedSelection(Section):
    """The nearest difficulty, from strata of rising slope as the test goes on (Chang and Ying, 1999)."""

    rule: Literal["stratified"]
    strata: int = Field(4, strict=True, ge=2, le=20)

    @property
    def merit(self) -> str:
        return "nearness in difficulty within the stratum that is due"


Selection = Annotated[
    InformationSelection | DivergenceSelection | ProbabilitySelection | StratifiedSelection,
    Field(discriminator="rule"),
]


class ExposureControl(Section):
    """Sympson-Hetter control. With `bands`, the abilities at which bands meet, the rate holds within each."""

    max_rate: Annotated[float, Field(strict=True, gt=0, lt=1)]
    bands: tuple[Theta, ...] = Field((), max_length=19)

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_rising(self.bands, "bands")
        return self


class Sets(Section):
    """How many items a test takes, one after another, from each stimulus that it uses."""

    min: Length = 1
    max: Length = MAX_LENGTH

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.min > self.max:
            raise ValueError(f"min ({self.min}) cannot be above max ({self.max})")
        return self


class Pretest(Section):
    """The places of unscored items among all that are presented, counted from 1."""

    positions: tuple[Length, ...] = Field((), max_length=MAX_LENGTH)

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_rising(self.positions, "positions")
        return self


class ConstraintRow(Section):
    """A row of a blueprint, as form assembly reads it."""

    constraint: str = Field(min_length=1, max_length=100)
    type: str = "count"
    condition: str = ""
    attribute: str = ""
    min: float | None = None
    max: float | None = None
    active: StrictBool = True

    @field_validator("min", "max", mode="before")
    @classmethod
    def _read_empty(cls, value: Any) -> Any:
        return None if value == "" else value

    @field_validator("type")
    @classmethod
    def _check_type(cls, name: str) -> str:
        if name.lower() in _FORM_TYPES:
            raise ValueError("should be a type that applies to one adaptive test")
        return name.lower()
