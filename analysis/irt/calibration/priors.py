"""Prior distributions on item parameters. Light enough for forms and commands to import."""

import math
import re
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from analysis.irt.arrays import Floats
from itembank.errors import Refusal

Distribution = Literal["normal", "lognormal", "logit-normal", "beta"]

_PARAMETER = re.compile(r"[ac]|(b|slope|intercept)([1-9]\d*)?")
_TEXT = re.compile(r"\s*(\w+)\s*=\s*([\w-]+)\s*\(([^,]+),([^,]+?)\)\s*(?:@(.+))?")


class Prior(BaseModel):
    """A prior on one parameter of the named `items`, or of every item that has the parameter.

    `b`, `slope` and `intercept` also cover `b1`, `slope1`, `intercept1` and so on. The `arguments` of a beta are its
    two shapes; for the others they are the mean and standard deviation of the parameter, its logarithm or its logit.
    Densities are taken on the parameter itself, except that a logit-normal's is taken on the logit.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    parameter: str
    distribution: Distribution
    arguments: tuple[float, float]
    items: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `c=beta(5,17)`, or `a=lognormal(0,0.5)@ITEM1,ITEM2` for named items."""
        match = _TEXT.fullmatch(text)
        if not match:
            raise Refusal(f"Write a prior as c=beta(5,17) or a=lognormal(0,0.5)@ITEM1,ITEM2, not {text!r}.")
        parameter, distribution, first, second, items = match.groups()
        fields = {
            "parameter": parameter.lower(),
            "distribution": distribution.lower(),
            "arguments": (first, second),
            "items": [code.strip() for code in items.split(",")] if items else [],
        }
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            reason = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise Refusal(f"The prior {text!r} cannot be used. {reason}.") from None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not _PARAMETER.fullmatch(self.parameter):
            raise ValueError("The parameter must be a, b, c, slope or intercept, or a numbered one such as b2")
        if self.distribution in ("beta", "logit-normal") and self.parameter != "c":
            raise ValueError(f"A {self.distribution} prior lies between 0 and 1, so it suits only c")
        if self.distribution == "lognormal" and self.parameter not in ("a", "c"):
            raise ValueError("A lognormal prior lies above 0, so it suits only a and c")
        if self.distribution == "beta" and min(self.arguments) < 1:
            raise ValueError("A beta prior has a mode only if both shapes are at least 1")
        if self.arguments[1] <= 0:
            raise ValueError("The standard deviation must be above 0")
        return self

    def __str__(self) -> str:
        text = f"{self.parameter}={self.distribution}({self.arguments[0]:.15g},{self.arguments[1]:.15g})"
        return f"{text}@{','.join(self.items)}" if self.items else text

    def covers(self, parameter: str) -> bool:
        return self.parameter in (parameter, parameter.rstrip("0123456789"))

    def terms(self, value: Floats) -> tuple[Floats, Floats, Floats]:
        """The log density, its derivative, and a positive measure of its curvature. NaN outside the support."""
        first, second = self.arguments
        if self.distribution == "beta":
            constant = math.lgamma(first + second) - math.lgamma(first) - math.lgamma(second)
            density = constant + (first - 1) * np.log(value) + (second - 1) * np.log1p(-value)
            slope = (first - 1) / value - (second - 1) / (1 - value)
            return density, slope, (first + second - 2) / (value * (1 - value))
        if self.distribution == "normal":
            normal, rate = value, np.ones_like(value)
        elif self.distribution == "lognormal":
            normal, rate = np.log(value), 1 / value
        else:
            normal, rate = np.log(value / (1 - value)), 1 / (value * (1 - value))
        z = (normal - first) / second
        density, slope = -z * z / 2 - math.log(second * math.sqrt(2 * math.pi)), -z * rate / second
        if self.distribution == "lognormal":
            density, slope = density - normal, slope - rate
        return density, slope, (rate / second) ** 2


GUESSING_PRIOR = Prior.parse("c=beta(5,17)")
