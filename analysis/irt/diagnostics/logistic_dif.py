"""DIF by logistic regression, which also finds a difference that changes with ability."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, expit, logit, xlogy

from analysis.irt.arrays import Floats
from analysis.irt.diagnostics.criterion import Criterion
from analysis.irt.diagnostics.dif import TOO_FEW, Contrast
from analysis.irt.diagnostics.tallies import ratio
from analysis.irt.scores import Scores
from itembank.thresholds import Thresholds

MAX_LEVELS = 300
ABILITY_LEVELS = 50
MAX_ITERATIONS = 30
BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class LogisticDif:
    """Likelihood-ratio tests, one per item, of adding the group (`uniform`) and its product with ability.

    `p_value` tests both at once. `r_squared_change` is what both add to Nagelkerke's R-squared, and `classes` follow
    Jodoin and Gierl: B from 0.035 and C from 0.07, if significant.
    """

    uniform_chi_square: Floats
    nonuniform_chi_square: Floats
    p_value: Floats
    r_squared_change: Floats
    classes: list[str]


def logistic_dif(
    scores: Scores | ArrayLike,
    groups: ArrayLike,
    *,
    reference: Any,
    focal: Any = None,
    scored: ArrayLike | None = None,
    theta: ArrayLike | None = None,
    thresholds: Thresholds | None = None,
) -> LogisticDif:
    """Regress each item on ability, group and their product, with proportional odds for several score points.

    The arguments are those of `mantel_haenszel`. Ability with over 300 distinct values is taken in 50 quantile groups.
    """
    criterion = Criterion.of(scores, scored=scored, theta=theta)
    contrast = Contrast.of(groups, criterion.scores.candidate_count, reference, focal)
    return regress(criterion, contrast, thresholds or Thresholds())


def regress(criterion: Criterion, contrast: Contrast, thresholds: Thresholds) -> LogisticDif:
    tables, predictors = _tables_and_predictors(criterion, contrast)
    smaller_group = tables.sum(axis=(1, 3)).min(axis=1)
    counts = tables.reshape(len(tables), -1, tables.shape[3])
    used = counts.sum(axis=1) > 0
    categories = np.where(smaller_group > 0, used.sum(axis=1), 0)

    # Log-likelihoods with no predictor, then with ability, group and their product added in turn.
    fits = np.full((4, len(tables)), np.nan)
    for width in np.unique(categories[categories > 1]):
        items = np.flatnonzero(categories == width)
        batches = min(len(items), 1 + len(items) * len(predictors) * width * (width + 2) // BATCH_CELLS)
        for batch in np.array_split(items, batches):
            fits[:, batch] = _nested_fits(np.stack([counts[item][:, used[item]] for item in batch]), predictors)

    size = counts.sum(axis=(1, 2))
    r_squared = ratio(-np.expm1(2 * ratio(fits[0] - fits, size)), -np.expm1(2 * ratio(fits[0], size)))
    change, p_value = r_squared[3] - r_squared[1], chdtrc(2, 2 * (fits[3] - fits[1]))
    sizes = [(p_value < 0.05) & (change >= limit) for limit in (0.07, 0.035)]
    classes = np.select([smaller_group < thresholds.min_dif_group, *sizes], [TOO_FEW, "C", "B"], "A")
    return LogisticDif(2 * (fits[2] - fits[1]), 2 * (fits[3] - fits[2]), p_value, change, classes.tolist())


def _tables_and_predictors(criterion: Criterion, contrast: Contrast) -> tuple[Floats, Floats]:
    measured = ~np.isnan(criterion.ability)
    ability = criterion.ability[measured]
    distinct = np.unique(ability)
    if len(distinct) > MAX_LEVELS:
        levels = criterion.quantile_groups(ABILITY_LEVELS)
        distinct = np.bincount(levels[measured], ability) / np.bincount(levels[measured])
    else:
        levels = np.where(measured, np.searchsorted(distinct, criterion.ability), -1)
    standard = (distinct - ability.mean()) / ability.std() if len(distinct) > 1 else np.zeros(1)
    matched, focal = np.repeat(standard, 2), np.tile([0.0, 1.0], len(standard))
    return contrast.count(criterion.scores, levels, len(standard)), np.column_stack([matched, focal, matched * focal])


def _nested_fits(counts: Floats, predictors: Floats) -> Floats:
    """`counts` is items x rows of `predictors` x categories. Each model starts from the one before."""
    totals = counts.sum(axis=1)
    shares = totals / totals.sum(axis=1, keepdims=True)
    estimates = logit(1 - np.cumsum(shares, axis=1)[:, :-1])
    fits = [xlogy(totals, shares).sum(axis=1)]
    rows, cuts = len(predictors), estimates.shape[1]
    intercepts = np.broadcast_to(np.eye(cuts), (rows, cuts, cuts))
    design = np.concatenate([intercepts, np.repeat(predictors[:, None], cuts, axis=1)], axis=2)
    for terms in range(1, predictors.shape[1] + 1):
        estimates, fit = _maximise(counts, design[:, :, : cuts + terms], np.pad(estimates, ((0, 0), (0, 1))))
        fits.append(fit)
    return np.array(fits)


def _maximise(counts: Floats, design: Floats, estimates: Floats) -> tuple[Floats, Floats]:
    """Fisher scoring. A step that lowers an item's likelihood is dropped, and its next step is shorter."""
    fit, step = _scoring_step(counts, design, estimates)
    active = np.arange(len(counts))
    for _ in range(MAX_ITERATIONS):
        trial = estimates[active] + step[active]
        trial_fit, trial_step = _scoring_step(counts[active], design, trial)
        gain = trial_fit - fit[active]
        better = active[gain > 0]
        step[active] /= 2
        estimates[better], fit[better], step[better] = trial[gain > 0], trial_fit[gain > 0], trial_step[gain > 0]
        active = active[np.abs(gain) > 1e-6]
        if not len(active):
            break
    return estimates, fit


def _scoring_step(counts: Floats, design: Floats, estimates: Floats) -> tuple[Floats, Floats]:
    at_least = expit(np.einsum("rkp,ip->irk", design, estimates))
    p = -np.diff(at_least, axis=2, prepend=1.0, append=0.0)
    ordered = (p >= 0).all(axis=(1, 2))
    p = np.maximum(p, 1e-100)
    slopes = -np.diff((at_least * (1 - at_least))[..., None] * design, axis=2, prepend=0.0, append=0.0)
    slopes = slopes.reshape(len(counts), -1, design.shape[2])
    gradient = slopes.mT @ (counts / p).reshape(len(counts), -1, 1)
    information = slopes.mT @ (slopes * (counts.sum(axis=2, keepdims=True) / p).reshape(len(counts), -1, 1))
    step = np.linalg.pinv(information, hermitian=True) @ gradient
    return np.where(ordered, xlogy(counts, p).sum(axis=(1, 2)), -np.inf), step[..., 0]
