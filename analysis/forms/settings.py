"""What the runs on blueprints can be asked to do."""

from collections.abc import Collection
from itertools import count, islice
from typing import Literal

from django.utils import timezone
from pydantic import Field

from analysis.assembly.goal import Goal, Objective
from itembank.models import Bank
from itembank.models.base import CODE_LENGTH
from itembank.models.exams import standard_in_force
from itembank.runs.kinds import RunSettings

# Leaves room in a code for a hyphen and a number.
NAME_LENGTH = CODE_LENGTH - 10


class GoalSettings(RunSettings):
    """With no `theta`, the goal is at the cut in force for the bank's forms, or at 0."""

    blueprint: str
    count: int = Field(1, ge=1, le=50)
    theta: tuple[float, ...] = ()
    targets: tuple[float, ...] = ()
    errors: tuple[float, ...] = ()
    time_limit: float = Field(60, gt=0, le=3600)

    def goal_for(self, bank: Bank, objective: Objective) -> Goal:
        return Goal(objective, self.theta or (cut_in_force(bank) or 0.0,), self.targets, self.errors)


class AssemblySettings(GoalSettings):
    objective: Objective = "information"
    method: Literal["solver", "birnbaum"] = "solver"
    gap: float = Field(0.01, ge=0, lt=1)
    name: str = Field("", max_length=NAME_LENGTH)
    allow_unstable: bool = False


class ShortfallSettings(GoalSettings):
    survival: float = Field(0.7, gt=0, le=1)
    bands: tuple[float, ...] = (-2.5, -1.5, -0.5, 0.5, 1.5, 2.5)


def cut_in_force(bank: Bank) -> float | None:
    standard = standard_in_force(bank, None, timezone.localdate())
    return standard.cut if standard else None


def free_codes(prefix: str, taken: Collection[str], number: int) -> list[str]:
    """The first of PREFIX-1, PREFIX-2 and so on that are not taken."""
    codes = (f"{prefix[:NAME_LENGTH]}-{suffix}" for suffix in count(1))
    return list(islice((code for code in codes if code not in taken), number))
