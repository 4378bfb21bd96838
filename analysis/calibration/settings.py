from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from analysis.irt.calibration.priors import Prior
from analysis.irt.item import MODELS
from analysis.linking.choices import LinkChoices
from itembank.runs.kinds import RunSettings
from itembank.selection import Selection

KIND = "calibration"


def _known_model(name: str) -> str:
    if name.lower() not in MODELS:
        raise ValueError(f"{name!r} is not one of {', '.join(MODELS)}")
    return name.lower()


Model = Annotated[str, AfterValidator(_known_model)]
PriorText = Annotated[str, BeforeValidator(lambda text: str(Prior.parse(text)))]


class CalibrationSettings(RunSettings):
    # Each is a group with its own distribution. The first is the reference.
    administrations: list[str] = Field(min_length=1)
    model: Model
    item_models: dict[str, Model] = {}
    priors: list[PriorText] = []
    latent: Literal["normal", "histogram"] = "normal"
    selection: Selection = Selection()
    link: LinkChoices = LinkChoices()
    # A calibration with the same settings but for `link`, whose estimates are linked again and not made afresh.
    source_run: int | None = None
