"""Competing models on the same responses, and whether their estimates hold across groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from analysis.irt.arrays import Floats, Progress
from analysis.irt.calibration.fit import calibrate
from analysis.irt.calibration.result import Calibration
from analysis.irt.diagnostics.criterion import one_each
from analysis.irt.diagnostics.residuals import Residuals, standardised_residuals
from analysis.irt.items import Items
from analysis.irt.linking.common_items import link
from analysis.irt.scores import Scores
from itembank.errors import Refusal

# The model that each one amounts to for a binary item. Of two that agree there, neither contains the other.
_ORDER = {"rasch": 1, "pcm": 1, "2pl": 2, "gpcm": 2, "grm": 2, "3pl": 3}


@dataclass(frozen=True)
class FittedModel:
    """`residuals` follow the order of `calibration.items`."""

    model: str
    calibration: Calibration
    residuals: Residuals


@dataclass(frozen=True)
class LikelihoodRatio:
    """Against the 3PL the test is only a guide, because c has a prior and its null value is at a bound."""

    simpler: str
    fuller: str
    chi_square: float
    df: int
    p_value: float


@dataclass(frozen=True)
class ModelComparison:
    models: list[FittedModel]
    tests: list[LikelihoodRatio]


@dataclass(frozen=True)
class Invariance:
    """Items estimated in two groups apart, with the second's on the scale of the first."""

    first: Items
    second: Items

    @property
    def difficulty_correlation(self) -> float:
        return _correlation(self.first.difficulty, self.second.difficulty)

    @property
    def slope_correlation(self) -> float:
        return _correlation(self.first.a, self.second.a)

    @property
    def difficulty_rmsd(self) -> float:
        return float(np.sqrt(np.mean((self.first.difficulty - self.second.difficulty) ** 2)))


def compare_models(
    scores: Scores | ArrayLike,
    models: Sequence[str],
    *,
    codes: Sequence[str] | None = None,
    progress: Progress | None = None,
) -> ModelComparison:
    """Calibrate under each model, for its AIC, BIC and standardised residuals, and test each nested pair."""
    if len(set(models)) < max(len(models), 2) or not set(models) <= _ORDER.keys():
        raise Refusal(f"Name two or more different models from {', '.join(_ORDER)}.")
    scores = Scores.of(scores)
    codes = [str(number + 1) for number in range(scores.item_count)] if codes is None else codes
    fitted = []
    for done, model in enumerate(sorted(models, key=_ORDER.__getitem__)):
        if progress:
            progress(done / len(models), f"Fitting {model}")
        fit = calibrate(scores, model, codes=codes, standard_errors=False)
        estimated = scores.keep_items(np.array([code in fit.items for code in codes]))
        fitted.append(FittedModel(model, fit, standardised_residuals(estimated, fit.items)))
    return ModelComparison(fitted, [_test(*pair) for pair in combinations(fitted, 2) if _nested(*pair)])


def parameter_invariance(
    scores: Scores | ArrayLike,
    first: ArrayLike,
    second: ArrayLike,
    model: str,
    *,
    codes: Sequence[str] | None = None,
) -> Invariance:
    """Calibrate the candidates marked in `first` and in `second` apart, and link the items that both can estimate.

    Two random groups of the same sizes show how much of the difference is sampling error.
    """
    scores = Scores.of(scores)
    members = [one_each(each, scores.candidate_count, "first", "candidate").astype(bool) for each in (first, second)]
    fits = [calibrate(scores.keep_candidates(each), model, codes=codes, standard_errors=False) for each in members]
    sound = [
        code for code in fits[0].items.codes if all(code in fit.items and code not in fit.held_back for fit in fits)
    ]
    if len(sound) < 3:
        raise Refusal(f"Fewer than three items can be estimated in both groups under {model}.")
    base, new = (fit.items.select(sound) for fit in fits)
    return Invariance(base, link(new, base, method="mean-mean" if _ORDER[model] == 1 else "stocking-lord").apply(new))


def _nested(simpler: FittedModel, fuller: FittedModel) -> bool:
    # The graded model does not contain the partial credit model.
    graded = any(item.model == "grm" for item in fuller.calibration.items)
    return _ORDER[simpler.model] < _ORDER[fuller.model] and not graded


def _test(simpler: FittedModel, fuller: FittedModel) -> LikelihoodRatio:
    chi_square = 2 * (fuller.calibration.log_likelihood - simpler.calibration.log_likelihood)
    df = fuller.calibration.free_parameters - simpler.calibration.free_parameters
    return LikelihoodRatio(simpler.model, fuller.model, chi_square, df, float(chdtrc(df, max(chi_square, 0))))


def _correlation(first: Floats, second: Floats) -> float:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) > 0 and np.ptp(second) > 0 else np.nan
