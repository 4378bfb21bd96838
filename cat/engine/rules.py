"""An exam's adaptive rules, as its TOML file states them. The simulator and live sittings obey the same object."""

import tomllib
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, StrictBool, ValidationError, field_validator, model_validator
from pydantic_core import ErrorDetails

from analysis.assembly.blueprint import MAX_CONSTRAINTS, Blueprint
from analysis.irt.scoring.methods import BAYESIAN_ESTIMATORS
from cat.engine.delivery_rules import DeliveryRules
from cat.engine.sections import Length, Positive, Section, Theta, require_rising
from cat.engine.selection_rules import (
    COUNTED_TYPES,
    ConstraintRow,
    ExposureControl,
    InformationSelection,
    Pretest,
    Selection,
    Sets,
)
from cat.engine.stop_rules import MAX_STOPS, LengthStop, RatioStop, Stop, TimeLimit, parts
from cat.engine.study_rules import Distribution, Grid, Histogram, Normal, Tolerances
from itembank.errors import Problem, Refusal

__all__ = ["THETA_LIMIT", "Histogram", "Normal", "Rules", "Tolerances"]

# The estimators that use no prior, and Owen's method, keep their estimates within this distance of 0.
THETA_LIMIT = 4.0


class Rules(Section):
    """How an adaptive exam starts, selects, estimates and stops, and how its pools are judged."""

    cut: Theta
    other_cuts: tuple[Theta, ...] = Field((), max_length=20)
    max_items: Length
    min_items: Length | None = None
    estimator: Literal["owen-ml", "eap", "map", "ml", "wle"] = "owen-ml"
    prior: Normal = Normal()
    start: Theta | None = None
    selection: Selection = InformationSelection()
    randomesque: Length = 1
    exposure: ExposureControl | None = None
    stop: tuple[Stop, ...] = Field((LengthStop(),), max_length=MAX_STOPS)
    time_limit: TimeLimit | None = None
    content: dict[str, Positive] = {}
    constraints: tuple[ConstraintRow, ...] = Field((), max_length=MAX_CONSTRAINTS)
    shadow: StrictBool = False
    sets: Sets = Sets()
    pretest: Pretest = Pretest()
    population: Distribution = Normal()
    grid: Grid = Grid()
    score_intervals: tuple[Theta, ...] = Field((), max_length=100)
    tolerances: Tolerances = Tolerances()
    delivery: DeliveryRules = DeliveryRules()

    @classmethod
    def from_toml(cls, toml: str | bytes) -> Self:
        try:
            return cls.from_mapping(tomllib.loads(toml if isinstance(toml, str) else toml.decode("utf-8-sig")))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
            raise Refusal(f"The rules are not valid TOML: {error}.") from None

    @classmethod
    def from_mapping(cls, settings: Mapping[str, Any]) -> Self:
        """Validate the settings, or refuse with every problem."""
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            raise Refusal("The rules have problems.", map(_problem, error.errors())) from None

    def changed(self, **settings: Any) -> Self:
        """These rules with other values for some settings, validated anew."""
        return self.from_mapping(dict(self) | settings)

    @property
    def shortest(self) -> int:
        """The minimum length. Left unsaid, it is `max_items` for a test of fixed length and otherwise 1."""
        return self.min_items or (self.max_items if all(stop == LengthStop() for stop in self.stop) else 1)

    @property
    def cuts(self) -> tuple[float, ...]:
        return tuple(sorted({self.cut, *self.other_cuts}))

    @property
    def theta_range(self) -> tuple[float, float]:
        """Where estimates can lie."""
        if self.estimator not in BAYESIAN_ESTIMATORS:
            return -THETA_LIMIT, THETA_LIMIT
        reach = 6 * min(self.prior.sd, 2.0)
        return min(self.prior.mean - reach, -6.0), max(self.prior.mean + reach, 6.0)

    @property
    def interval_edges(self) -> tuple[float, ...]:
        """Where the reported score intervals meet; by default at every quarter within 1 of the cut."""
        return self.score_intervals or tuple(self.cut + quarter / 4 for quarter in range(-4, 5))

    @property
    def blueprint(self) -> Blueprint:
        return _blueprint(self.constraints)

    @property
    def timed_out_score(self) -> int | None:
        """The score of an item whose time ran out. None leaves it unscored."""
        return None if self.time_limit and self.time_limit.unanswered == "unscored" else 0

    def seconds_allowed(self, extra_time: float = 1.0) -> float | None:
        """For the whole test. `extra_time` is a factor, such as 1.5."""
        minutes = self.time_limit and self.time_limit.minutes
        return 60 * minutes * extra_time if minutes else None

    def seconds_for_an_item(self, extra_time: float = 1.0) -> float | None:
        seconds = self.time_limit and self.time_limit.item_seconds
        return seconds * extra_time if seconds else None

    @field_validator("stop", mode="before")
    @classmethod
    def _list_stops(cls, value: Any) -> Any:
        if isinstance(value, str):
            raise ValueError('write a rule as a table, such as { rule = "length" }')
        return value if isinstance(value, list | tuple) else [value]

    @field_validator("selection", mode="before")
    @classmethod
    def _name_selection(cls, value: Any) -> Any:
        return {"rule": value} if isinstance(value, str) else value

    @field_validator("content")
    @classmethod
    def _check_shares(cls, shares: dict[str, float]) -> dict[str, float]:
        if shares and abs(sum(shares.values()) - 1) > 0.0101:
            raise ValueError(f"the shares must add up to 1, not {sum(shares.values()):g}")
        # Order breaks ties between areas, and a database may not keep the file's.
        return dict(sorted(shares.items()))

    @field_validator("constraints")
    @classmethod
    def _check_constraints(cls, rows: tuple[ConstraintRow, ...]) -> tuple[ConstraintRow, ...]:
        try:
            _blueprint(rows)
        except Refusal as refusal:
            faults = (
                f"{rows[fault.row or 0].constraint}, {fault.column}: {fault.reason}" for fault in refusal.problems
            )
            raise ValueError("; ".join(faults)) from None
        return rows

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        low, high = self.theta_range
        points = {"cut": [self.cut], "other_cuts": self.other_cuts, "prior.mean": [self.prior.mean]}
        points["start"] = [self.start or 0.0]
        deltas = [part.delta for stop in self.stop for part in parts(stop) if isinstance(part, RatioStop)]
        points["each cut ± delta"] = [cut + side * delta for cut in self.cuts for delta in deltas for side in (-1, 1)]
        for name, values in points.items():
            if not all(low < value < high for value in values):
                raise ValueError(f"{name} must lie inside {low:g} to {high:g}, as {self.estimator} estimates do")
        if not self.grid.low < self.cut < self.grid.high:
            raise ValueError(f"cut must lie inside the grid, which is {self.grid.low:g} to {self.grid.high:g}")
        if self.exposure and not all(self.grid.low < edge < self.grid.high for edge in self.exposure.bands):
            raise ValueError(
                f"exposure.bands must lie inside the grid, which is {self.grid.low:g} to {self.grid.high:g}"
            )
        require_rising(self.score_intervals, "score_intervals")
        return self

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if self.shortest > self.max_items:
            raise ValueError(f"min_items ({self.min_items}) cannot be above max_items ({self.max_items})")
        if self.shadow and self.shortest < self.max_items:
            raise ValueError("shadow tests need a fixed length: leave out min_items and stop")
        positions = self.pretest.positions
        if positions and positions[-1] >= (reached := self.shortest + len(positions)):
            raise ValueError(f"pretest.positions must be under {reached}, so that the shortest test holds them all")
        if self.time_limit and (self.time_limit.last or 0) > self.shortest:
            raise ValueError(f"time_limit.last cannot be above the minimum length ({self.shortest})")
        for row in (row for row in self.constraints if row.active):
            if row.type not in COUNTED_TYPES and not self.shadow:
                raise ValueError(f"the constraint {row.constraint} has the type {row.type}, which needs shadow = true")
            if row.type == "count" and (row.min or 0) > self.shortest:
                raise ValueError(f"{row.constraint} needs {row.min:g} items, but a test may have only {self.shortest}")
        return self


def _blueprint(rows: tuple[ConstraintRow, ...]) -> Blueprint:
    return Blueprint.from_records((row.model_dump() for row in rows), range(len(rows)))


def _problem(error: ErrorDetails) -> Problem:
    setting = ".".join(str(part + 1) if isinstance(part, int) else part for part in error["loc"])
    setting = setting if setting.startswith("constraints") else ".".join(p for p in error["loc"] if isinstance(p, str))
    plainer = {
        "extra_forbidden": "there is no such setting",
        "missing": "this setting is needed",
        "union_tag_not_found": "this needs a rule",
        "union_tag_invalid": f"rule must be one of {error.get('ctx', {}).get('expected_tags')}",
    }
    reason = plainer.get(error["type"]) or error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if error["type"] not in plainer and isinstance(error["input"], str | int | float):
        reason += f", not {error['input']!r}"
    return Problem(f"{setting}: {reason}" if setting else reason)
