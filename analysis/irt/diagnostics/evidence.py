"""Everything that an item analysis measures."""

from dataclasses import dataclass

from analysis.irt.diagnostics.classical import ClassicalStatistics
from analysis.irt.diagnostics.criterion import Criterion
from analysis.irt.diagnostics.curves import PosteriorCurves, PosteriorDif
from analysis.irt.diagnostics.dif import Dif
from analysis.irt.diagnostics.logistic_dif import LogisticDif
from analysis.irt.diagnostics.model_fit import ModelFit
from analysis.irt.diagnostics.options import OptionStatistics


@dataclass(frozen=True)
class GroupComparison:
    matched: Dif
    logistic: LogisticDif
    posterior: PosteriorDif | None


@dataclass(frozen=True)
class Evidence:
    """Arrays follow `codes`, except in `fit`. The first of `comparisons` is with the whole focal group."""

    codes: list[str]
    criterion: Criterion
    classical: ClassicalStatistics
    options: OptionStatistics | None
    curves: PosteriorCurves | None
    option_curves: PosteriorCurves | None
    fit: ModelFit | None
    comparisons: list[GroupComparison]

    @property
    def is_adaptive(self) -> bool:
        return self.criterion.theta is not None
