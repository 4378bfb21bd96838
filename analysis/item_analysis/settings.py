from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from itembank.runs.kinds import RunSettings
from itembank.selection import Selection

ANALYSIS_KIND, COMPARISON_KIND = "item_analysis", "model_comparison"

OrderedModel = Literal["rasch", "2pl", "3pl", "pcm", "gpcm", "grm"]
ORDERED_MODELS = get_args(OrderedModel)


class SampleSettings(RunSettings):
    """Whose responses to read, and which two groups of them to compare."""

    administration: str
    selection: Selection = Selection()
    # A candidate attribute, and two of its values. With no focal value, everyone else is the focal group.
    group: str | None = None
    reference: str | None = None
    focal: str | None = None

    @model_validator(mode="after")
    def _check_groups(self) -> Self:
        if bool(self.group) != bool(self.reference) or (self.focal and not self.group):
            raise ValueError("comparing groups needs both a candidate attribute (group) and its reference value")
        return self


class AnalysisSettings(SampleSettings):
    purify: bool = False
    # Fit is judged against the approved parameters, unless one of these names others.
    calibration: int | None = None
    model: OrderedModel | None = None

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        if self.calibration is not None and self.model:
            raise ValueError("judge fit against a calibration or against a model, not both")
        if self.purify and not self.group:
            raise ValueError("purification is part of DIF, which needs a group and a reference value")
        return self


class ComparisonSettings(SampleSettings):
    # By default, the three binary models, or the three for several score points.
    models: list[OrderedModel] = []
    seed: int = Field(0, ge=0)
