from pydantic import Field

from cat.engine.limits import MAX_POOLS, MAX_REPLICATIONS
from itembank.runs.kinds import RunSettings

KIND = "comparability"


class StudySettings(RunSettings):
    exam: str
    # All of the exam's frozen pools, when empty.
    pools: list[str] = Field([], max_length=MAX_POOLS)
    replications: int | None = Field(None, ge=2, le=MAX_REPLICATIONS)
    seed: int = Field(0, ge=0, lt=2**63)
