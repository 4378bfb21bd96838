"""One item's response model and parameters."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count, takewhile
from typing import Self

BINARY_MODELS = ("rasch", "2pl", "3pl")
STEP_MODELS = ("pcm", "gpcm", "grm")
MODELS = (*BINARY_MODELS, *STEP_MODELS, "nominal")
UNIT_SLOPE_MODELS = ("rasch", "pcm")


@dataclass(frozen=True, slots=True)
class Item:
    """An item on the logistic metric with D=1.

    `values` and their standard `errors` are keyed by the parameter table's columns: `a`, `b` and `c` for
    binary models; `a` and `b1`, `b2`, ... for steps or thresholds; `slope1`, `intercept1` and `score1`, ...
    for the categories of a nominal item. `correlations` between estimates have keys such as "a,b".
    """

    code: str
    model: str
    values: Mapping[str, float]
    errors: Mapping[str, float] = field(default_factory=dict)
    correlations: Mapping[str, float] = field(default_factory=dict)
    responses: int | None = None

    def numbered(self, prefix: str) -> list[float]:
        """The values of `prefix`1, `prefix`2 and so on."""
        names = takewhile(self.values.__contains__, (f"{prefix}{number}" for number in count(1)))
        return [self.values[name] for name in names]

    @property
    def locations(self) -> list[float]:
        """b, or each step or threshold. A nominal item has none."""
        return [self.values["b"]] if self.model in BINARY_MODELS else self.numbered("b")

    @property
    def difficulty(self) -> float:
        """The mean of `locations`, or NaN."""
        locations = self.locations
        return sum(locations) / len(locations) if locations else math.nan

    @property
    def category_scores(self) -> list[float]:
        """What each category adds to a raw score."""
        if self.model == "nominal":
            return self.numbered("score") or list(range(len(self.numbered("slope"))))
        return list(range(len(self.locations) + 1))

    def correlation(self, first: str, second: str) -> float:
        if first == second:
            return 1.0
        return self.correlations.get(f"{first},{second}", self.correlations.get(f"{second},{first}", 0.0))

    def rescaled(self, slope: float, intercept: float) -> Self:
        """The same curves on the scale slope * theta + intercept."""
        if self.model == "nominal":
            return self._rescaled_nominal(slope, intercept)
        factors = {name: {"a": 1 / slope, "c": 1.0}.get(name, slope) for name in self.values}
        values = {name: value * factors[name] + intercept * (name[0] == "b") for name, value in self.values.items()}
        errors = {name: error * factors[name] for name, error in self.errors.items()}
        model = self.model if slope == 1 else {"rasch": "2pl", "pcm": "gpcm"}.get(self.model, self.model)
        return replace(self, model=model, values=values, errors=errors)

    def _rescaled_nominal(self, slope: float, intercept: float) -> Self:
        values, errors, shift = dict(self.values), {}, intercept / slope
        for number, old_slope in enumerate(self.numbered("slope"), 1):
            tilt, level = f"slope{number}", f"intercept{number}"
            values[tilt] = old_slope / slope
            values[level] -= old_slope * shift
            if tilt in self.errors and level in self.errors:
                moved, own = shift * self.errors[tilt], self.errors[level]
                errors[tilt] = self.errors[tilt] / slope
                errors[level] = math.sqrt(own**2 + moved**2 - 2 * self.correlation(tilt, level) * own * moved)
        return replace(self, values=values, errors=errors, correlations={})
