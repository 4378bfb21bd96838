"""What a passing standard says beside its cut: the reported scale and the performance levels."""

from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, field_validator

from analysis.irt.arrays import Flags, Floats
from analysis.irt.scoring.scale import ReportedScale, performance_levels
from itembank.models import PassingStandard

SCALE_FIELDS = tuple(ReportedScale.model_fields)


class Level(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True)

    name: str = Field(min_length=1, max_length=100)
    cut: float


class Reporting(BaseModel):
    """The contents of `PassingStandard.reporting`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    scale: ReportedScale = ReportedScale()
    levels: list[Level] = []

    @field_validator("levels")
    @classmethod
    def _in_order(cls, levels: list[Level]) -> list[Level]:
        if min(len({level.name for level in levels}), len({level.cut for level in levels})) < len(levels):
            raise ValueError("each level needs a name and a cut of its own")
        return sorted(levels, key=lambda level: level.cut)


@dataclass(frozen=True)
class Standard:
    """Turns thetas into what candidates are told."""

    cut: float
    reporting: Reporting

    @classmethod
    def of(cls, stored: PassingStandard) -> Standard:
        return cls(stored.cut, Reporting(**stored.reporting))

    @property
    def cuts(self) -> list[float]:
        return sorted({self.cut, *(level.cut for level in self.reporting.levels)})

    @property
    def passing_score(self) -> float:
        return float(self.reporting.scale.cut_scores(self.cuts)[self.cuts.index(self.cut)])

    @property
    def level_names(self) -> list[str]:
        names = [level.name for level in self.reporting.levels]
        return [f"Below {names[0]}", *names] if names else []

    def passes(self, theta: Floats) -> Flags:
        return performance_levels(theta, [self.cut]) == 1

    def reported(self, theta: Floats) -> Floats:
        return self.reporting.scale.report(theta, self.cuts)

    def levels(self, theta: Floats) -> list[str]:
        """Each theta's level, or "" for NaN or where there are no levels."""
        reached = performance_levels(theta, [level.cut for level in self.reporting.levels])
        return np.array([*self.level_names, ""])[reached].tolist()


def read_levels(texts: list[str]) -> list[dict[str, str]]:
    """Levels as they are typed, such as "Proficient=0.4", ready for validation."""
    return [dict(zip(("name", "cut"), map(str.strip, text.rsplit("=", 1)), strict=False)) for text in texts]
