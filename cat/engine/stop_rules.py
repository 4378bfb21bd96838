"""The rules that end a test."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from cat.engine.sections import Length, Positive, Section

MAX_STOPS = 20

_ErrorRate = Annotated[float, Field(strict=True, gt=0, lt=0.5)]


class LengthStop(Section):
    """Stop at `items`, or else at `max_items`."""

    rule: Literal["length"] = "length"
    items: Length | None = None


class ConfidenceStop(Section):
    """Stop once the estimate is more than `z` standard errors from every cut."""

    rule: Literal["confidence"]
    z: Positive = 1.65


class ErrorStop(Section):
    """Stop once the standard error is `se` or less."""

    rule: Literal["se"]
    se: Positive


class RatioStop(Section):
    """Stop once a likelihood ratio test of cut - `delta` against cut + `delta` is decided at every cut.

    `alpha` is the rate of false passes that it allows at the lower point, and `beta` of false fails at the upper.
    """

    rule: Literal["sprt", "glr"]
    delta: Annotated[float, Field(strict=True, gt=0, le=2)] = 0.2
    alpha: _ErrorRate = 0.05
    beta: _ErrorRate = 0.05


SingleStop = LengthStop | ConfidenceStop | ErrorStop | RatioStop


class JointStop(Section):
    """Stop once all of these hold together."""

    rule: Literal["all"]
    of: tuple[Annotated[SingleStop, Field(discriminator="rule")], ...] = Field(min_length=1, max_length=MAX_STOPS)


Stop = Annotated[SingleStop | JointStop, Field(discriminator="rule")]


def parts(stop: SingleStop | JointStop) -> tuple[SingleStop, ...]:
    return stop.of if isinstance(stop, JointStop) else (stop,)


class TimeLimit(Section):
    """`unanswered` is how an item counts when its time, or the test's, runs out.

    `rule` decides a test that is cut short: by its `estimate`, by each of its `last` estimates, or as a `fail`.
    """

    minutes: Annotated[float, Field(strict=True, gt=0, le=100_000)] | None = None
    item_seconds: Annotated[float, Field(strict=True, gt=0, le=100_000)] | None = None
    unanswered: Literal["wrong", "unscored"] = "wrong"
    rule: Literal["estimate", "last", "fail"] = "estimate"
    last: Length | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.minutes is None and self.item_seconds is None:
            raise ValueError("give minutes, item_seconds or both")
        if (self.rule == "last") != (self.last is not None):
            raise ValueError('rule = "last" and last, the number of estimates that must all pass, go together')
        return self
