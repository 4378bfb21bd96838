"""What every section of an exam's rules is made of."""

from itertools import pairwise
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

MAX_LENGTH = 2000

Theta = Annotated[float, Field(strict=True, ge=-10, le=10)]
Positive = Annotated[float, Field(strict=True, gt=0)]
Length = Annotated[int, Field(strict=True, ge=1, le=MAX_LENGTH)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def require_rising(values: tuple[float, ...], name: str) -> None:
    if any(lower >= upper for lower, upper in pairwise(values)):
        raise ValueError(f"{name} must rise from first to last")
