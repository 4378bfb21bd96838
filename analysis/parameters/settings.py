from typing import Annotated

from pydantic import Field, InstanceOf

from analysis.parameters.tables import ParameterBatch
from itembank.runs.kinds import RunSettings

KIND = "parameter_import"


class ParameterImportSettings(RunSettings):
    file: str = ""
    scaling_constant: float | None = None
    # The values are stored as the run's parameter versions, and not a second time here.
    batch: Annotated[InstanceOf[ParameterBatch] | None, Field(exclude=True)] = None
    revision_ids: Annotated[list[int], Field(exclude=True)] = []
    input_hash: Annotated[str, Field(exclude=True)] = ""
