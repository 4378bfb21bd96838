from typing import Self

from pydantic import Field, model_validator

from analysis.forms.settings import NAME_LENGTH
from cat.engine.limits import MAX_ITEMS, MAX_POOLS
from itembank.runs.kinds import RunSettings

KIND = "pool_assembly"


class PoolSettings(RunSettings):
    """Give `count` and `size`, or a pool to `match`, or a pool to `repair`."""

    exam: str
    count: int = Field(1, ge=1, le=MAX_POOLS)
    size: int | None = Field(None, ge=1, le=MAX_ITEMS)
    match: str = ""
    repair: str = ""
    overlap: int = Field(0, ge=0)
    avoid: tuple[str, ...] = ()
    leave_out: tuple[str, ...] = ()
    max_exposure: float | None = Field(None, gt=0, le=1)
    name: str = Field("pool", min_length=1, max_length=NAME_LENGTH)
    reason: str = ""
    seed: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(map(bool, (self.size, self.match, self.repair))) != 1:
            raise ValueError("give just one of a size, a pool to match and a pool to repair")
        if not self.size and self.count > 1:
            raise ValueError("matching or repairing makes one pool")
        if self.repair and self.overlap:
            raise ValueError("a repair keeps every item that it can, so it takes no overlap")
        return self
