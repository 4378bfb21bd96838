"""What a person may choose about a calibration's link."""

from typing import Literal

from pydantic import field_validator

from analysis.irt.linking.methods import CALIBRATION_METHODS, check_method
from itembank.runs.kinds import RunSettings


class LinkChoices(RunSettings):
    # None takes the default for the bank's scale and the data.
    method: str | None = None
    flagged_anchors: Literal["keep", "drop"] | None = None
    # Common items that are not to be anchors, and get new values.
    exclude: list[str] = []

    @field_validator("method")
    @classmethod
    def _check_method(cls, method: str | None) -> str | None:
        if method is not None:
            check_method(method, CALIBRATION_METHODS)
        return method
