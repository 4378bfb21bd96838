from typing import Any, Literal, Self

from pydantic import Field, model_validator

from cat.engine.limits import MAX_REPLICATIONS, MAX_SIMULEES
from cat.engine.scenarios import USUAL_SCENARIOS, Scenario
from itembank.runs.kinds import RunSettings
from itembank.selection import Selection

DESIGN, STRESS, EXPOSURE = "design_study", "stress_study", "exposure"
POST_HOC, FORM_COMPARISON = "post_hoc", "form_comparison"
MAX_SCENARIOS = 40
QUESTIONS = {
    "stopping": "What would other stopping rules do?",
    "pool-size": "What would a smaller pool do?",
    "cut": "What would another cut score do?",
    "smallest-pool": "What is the smallest pool that keeps the accuracy?",
    "shortest-test": "What is the shortest test that keeps the accuracy?",
}
Question = Literal["stopping", "pool-size", "cut", "smallest-pool", "shortest-test"]
# The setting that each of these questions searches.
SEARCHES: dict[Question | None, Literal["pool_size", "max_items"]] = {
    "smallest-pool": "pool_size",
    "shortest-test": "max_items",
}


class ExamSettings(RunSettings):
    exam: str
    seed: int = Field(0, ge=0, lt=2**63)


class PoolSettings(ExamSettings):
    # The active pool, or else the newest.
    pool: str | None = None


class SimulationSettings(PoolSettings):
    replications: int | None = Field(None, ge=2, le=MAX_REPLICATIONS)


class DesignSettings(SimulationSettings):
    question: Question | None = None
    vary: dict[str, Any] = {}
    accuracy: float | None = Field(None, gt=0, lt=1)
    max_exposure: float | None = Field(None, gt=0, le=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.question or self.vary):
            raise ValueError("choose a question, or give settings to vary")
        if self.question in SEARCHES and self.vary:
            raise ValueError(f"the question {self.question} varies one setting by itself, and takes no others")
        if self.question not in SEARCHES and (self.accuracy or self.max_exposure):
            raise ValueError("an accuracy or exposure to keep goes with the smallest pool or the shortest test")
        return self


class StressSettings(SimulationSettings):
    scenarios: tuple[Scenario, ...] = Field(USUAL_SCENARIOS, min_length=1, max_length=MAX_SCENARIOS)


class FormComparisonSettings(SimulationSettings):
    form: str


class PostHocSettings(ExamSettings):
    administration: str
    selection: Selection = Selection()
    changes: dict[str, Any] = {}


class ExposureSettings(PoolSettings):
    simulees: int | None = Field(None, ge=100, le=MAX_SIMULEES)
