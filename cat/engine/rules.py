"""An exam's adaptive rules, as its TOML file states them. The simulator and live sittings obey the same object."""

import tomllib
from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails

from itembank.errors import Problem, Refusal

MAX_LENGTH = 2000
# Maximum likelihood and Owen's method keep their estimates within this distance of 0.
THETA_LIMIT = 4.0

Theta = Annotated[float, Field(strict=True, ge=-10, le=10)]
Positive = Annotated[float, Field(strict=True, gt=0)]
Length = Annotated[int, Field(strict=True, ge=1, le=MAX_LENGTH)]


def _require_rising(values: tuple[float, ...], name: str) -> None:
    if any(lower >= upper for lower, upper in pairwise(values)):
        raise ValueError(f"{name} must rise from first to last")


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class LengthStop(_Section):
    """Go on to `max_items`."""

    rule: Literal["length"] = "length"


class ConfidenceStop(_Section):
    """Stop once the estimate is more than `z` standard errors from the cut."""

    rule: Literal["confidence"]
    z: Positive = 1.65


class ErrorStop(_Section):
    """Stop once the standard error is `se` or less."""

    rule: Literal["se"]
    se: Positive


class Normal(_Section):
    mean: Theta = 0.0
    sd: Annotated[float, Field(strict=True, ge=0.05, le=10)] = 1.0


class Histogram(_Section):
    """Counts or weights in bins with the centres `theta`. Neighbouring bins meet halfway."""

    theta: tuple[Theta, ...] = Field(min_length=2)
    weights: tuple[Annotated[float, Field(strict=True, ge=0)], ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        _require_rising(self.theta, "theta")
        if len(self.weights) != len(self.theta) or not any(self.weights):
            raise ValueError("give one weight for each theta, and not all of them 0")
        return self


class Grid(_Section):
    """The true abilities at which a study simulates."""

    low: Theta = -3.0
    high: Theta = 3.0
    points: int = Field(81, strict=True, ge=3, le=401)

    @model_validator(mode="after")
    def _check(self) -> Self:
        _require_rising((self.low, self.high), "low and high")
        return self


class Tolerances(_Section):
    """The largest difference between two pools that still counts as comparable, for each criterion."""

    mean_estimate: Positive = Field(0.05, title="conditional mean estimate")
    empirical_se: Positive = Field(0.03, title="conditional empirical standard error")
    conditional_pass_rate: Positive = Field(0.05, title="conditional pass rate")
    pass_rate: Positive = Field(0.005, title="overall pass rate")
    reliability: Positive = Field(0.01, title="reliability")
    decision_accuracy: Positive = Field(0.01, title="decision accuracy")
    decision_consistency: Positive = Field(0.01, title="decision consistency")
    score_distribution: Positive = Field(0.02, title="score distribution")
    highest_exposure: Positive = Field(0.10, title="highest item exposure")
    overlap: Positive = Field(0.05, title="overlap between candidates")


def _population_kind(value: Any) -> str:
    is_histogram = isinstance(value, Histogram) or (isinstance(value, Mapping) and {"theta", "weights"} & value.keys())
    return "histogram" if is_histogram else "normal"


Stop = Annotated[LengthStop | ConfidenceStop | ErrorStop, Field(discriminator="rule")]
Distribution = Annotated[
    Annotated[Normal, Tag("normal")] | Annotated[Histogram, Tag("histogram")], Discriminator(_population_kind)
]


class Rules(_Section):
    """How an adaptive exam starts, selects, estimates and stops, and how its pools are judged."""

    cut: Theta
    max_items: Length
    min_items: Length | None = None
    estimator: Literal["owen-ml", "eap", "ml"] = "owen-ml"
    prior: Normal = Normal()
    randomesque: Length = 1
    stop: tuple[Stop, ...] = (LengthStop(),)
    content: dict[str, Positive] = {}
    population: Distribution = Normal()
    grid: Grid = Grid()
    score_intervals: tuple[Theta, ...] = Field((), max_length=100)
    tolerances: Tolerances = Tolerances()

    @classmethod
    def from_toml(cls, toml: str | bytes) -> Self:
        try:
            return cls.from_mapping(tomllib.loads(toml if isinstance(toml, str) else toml.decode("utf-8-sig")))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise Refusal(f"The rules are not valid TOML: {error}.") from None

    @classmethod
    def from_mapping(cls, settings: Mapping[str, Any]) -> Self:
        """Validate the settings, or refuse with every problem."""
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            raise Refusal("The rules have problems.", map(_problem, error.errors())) from None

    @property
    def shortest(self) -> int:
        """The minimum length. Left unsaid, it is `max_items` for a test of fixed length and otherwise 1."""
        fixed = all(isinstance(stop, LengthStop) for stop in self.stop)
        return self.min_items or (self.max_items if fixed else 1)

    @property
    def interval_edges(self) -> tuple[float, ...]:
        """Where the reported score intervals meet; by default at every quarter within 1 of the cut."""
        return self.score_intervals or tuple(self.cut + quarter / 4 for quarter in range(-4, 5))

    @field_validator("stop", mode="before")
    @classmethod
    def _list_stops(cls, value: Any) -> Any:
        if isinstance(value, str):
            raise ValueError('write a rule as a table, such as { rule = "length" }')
        return value if isinstance(value, list | tuple) else [value]

    @field_validator("content")
    @classmethod
    def _check_shares(cls, shares: dict[str, float]) -> dict[str, float]:
        if shares and abs(sum(shares.values()) - 1) > 0.0101:
            raise ValueError(f"the shares must add up to 1, not {sum(shares.values()):g}")
        # Order breaks ties between areas, and a database may not keep the file's.
        return dict(sorted(shares.items()))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.shortest > self.max_items:
            raise ValueError(f"min_items ({self.min_items}) cannot be above max_items ({self.max_items})")
        if self.estimator != "eap" and max(abs(self.cut), abs(self.prior.mean)) >= THETA_LIMIT:
            raise ValueError(f"cut and prior.mean must lie inside ±{THETA_LIMIT:g}, as {self.estimator} estimates do")
        if not self.grid.low < self.cut < self.grid.high:
            raise ValueError(f"cut must lie inside the grid, which is {self.grid.low:g} to {self.grid.high:g}")
        _require_rising(self.score_intervals, "score_intervals")
        return self


def _problem(error: ErrorDetails) -> Problem:
    setting = ".".join(part for part in error["loc"] if isinstance(part, str))
    plainer = {
        "extra_forbidden": "there is no such setting",
        "missing": "this setting is needed",
        **dict.fromkeys(("union_tag_invalid", "union_tag_not_found"), "rule must be length, confidence or se"),
    }
    reason = plainer.get(error["type"]) or error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if error["type"] not in plainer and isinstance(error["input"], str | int | float):
        reason += f", not {error['input']!r}"
    return Problem(f"{setting}: {reason}" if setting else reason)
