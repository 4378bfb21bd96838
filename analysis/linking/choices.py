"""What a person may choose about a calibration's link."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from analysis.irt.linking.methods import CALIBRATION_METHODS, FIXED_ANCHOR, GROUP_DESIGNS, REGRESSION, check_method
from itembank.runs.kinds import RunSettings


class LinkChoices(RunSettings):
    # None takes the default for the bank's scale and the data.
    method: str | None = None
    flagged_anchors: Literal["keep", "drop"] | None = None
    # Common items that are not to be anchors, and get new values.
    exclude: list[str] = []
    # Whether anchors keep the bank's values, or take the average of those and the new estimates.
    common_items: Literal["keep", "average"] = "keep"
    # A link through the candidates of the administration `through`, in place of common items.
    design: str | None = None
    through: str | None = None
    reason: str = Field(default="", max_length=2000)

    @field_validator("method")
    @classmethod
    def _check_method(cls, method: str | None) -> str | None:
        if method == REGRESSION:
            raise ValueError("regression depends on which form is the base, so it is only shown for comparison")
        if method is not None:
            check_method(method, CALIBRATION_METHODS)
        return method

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.design not in (None, *GROUP_DESIGNS):
            raise ValueError(f"the design must be one of {', '.join(GROUP_DESIGNS)}")
        if bool(self.design) != bool(self.through):
            raise ValueError("a link through candidates needs both a design and the administration to link through")
        if self.design and self.method:
            raise ValueError("a link through candidates takes no method")
        if self.method == FIXED_ANCHOR and self.common_items == "average":
            raise ValueError("fixed anchors have no new estimates to average")
        return self
