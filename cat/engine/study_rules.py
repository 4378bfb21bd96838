"""The parts of an exam's rules that say how its pools are studied."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Discriminator, Field, Tag, model_validator

from cat.engine.sections import Positive, Section, Theta, require_rising


class Normal(Section):
    mean: Theta = 0.0
    sd: Annotated[float, Field(strict=True, ge=0.05, le=10)] = 1.0


class Histogram(Section):
    """Counts or weights in bins with the centres `theta`. Neighbouring bins meet halfway."""

    theta: tuple[Theta, ...] = Field(min_length=2)
    weights: tuple[Annotated[float, Field(strict=True, ge=0)], ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_rising(self.theta, "theta")
        if len(self.weights) != len(self.theta) or not any(self.weights):
            raise ValueError("give one weight for each theta, and not all of them 0")
        return self


class Grid(Section):
    """The true abilities at which a study simulates."""

    low: Theta = -3.0
    high: Theta = 3.0
    points: int = Field(81, strict=True, ge=3, le=401)

    @model_validator(mode="after")
    def _check(self) -> Self:
        require_rising((self.low, self.high), "low and high")
        return self


class Tolerances(Section):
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


Distribution = Annotated[
    Annotated[Normal, Tag("normal")] | Annotated[Histogram, Tag("histogram")], Discriminator(_population_kind)
]
