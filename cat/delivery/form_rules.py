"""The rules under which a fixed form is delivered."""

import tomllib
from datetime import datetime
from typing import Self

from pydantic import AwareDatetime, StrictBool, model_validator

from cat.engine.delivery_rules import DeliveryRules
from cat.engine.sections import Section
from cat.engine.stop_rules import TimeLimit
from itembank.errors import Refusal
from itembank.validation import validated


class FormRules(Section):
    """`time_limit` and `delivery` are as in an exam's rules."""

    opens: AwareDatetime | None = None
    closes: AwareDatetime | None = None
    retake_same_form: StrictBool = True
    time_limit: TimeLimit | None = None
    delivery: DeliveryRules = DeliveryRules()

    @classmethod
    def from_toml(cls, toml: str | bytes) -> Self:
        try:
            values = tomllib.loads(toml if isinstance(toml, str) else toml.decode("utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
            raise Refusal(f"The rules are not valid TOML: {error}.") from None
        return validated(cls, values, "The rules")

    def is_open(self, now: datetime) -> bool:
        return (self.opens or now) <= now and (self.closes is None or now < self.closes)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.opens and self.closes and self.closes <= self.opens:
            raise ValueError("closes must be after opens")
        if self.time_limit and (self.time_limit.unanswered, self.time_limit.rule) != ("wrong", "estimate"):
            raise ValueError("on a fixed form an unanswered item is wrong, so time_limit takes only times")
        return self
