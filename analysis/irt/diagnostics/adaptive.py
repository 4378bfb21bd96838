"""Recognising adaptive tests, and the abilities that replace their total scores."""

from dataclasses import replace

import numpy as np

from analysis.irt.arrays import Floats
from analysis.irt.diagnostics import tallies
from analysis.irt.diagnostics.criterion import MIN_BOOKLET_CANDIDATES, Criterion
from analysis.irt.diagnostics.dif import FOCAL, REFERENCE, Contrast
from analysis.irt.diagnostics.model_fit import Model
from analysis.irt.items import Items
from analysis.irt.scores import Scores
from analysis.irt.scoring.abilities import estimate_abilities

# Correlations with theta: of the hardness of a candidate's items, and of the total score.
MIN_TARGETING, CLEAR_TARGETING, MAX_WITH_TOTAL = 0.5, 0.85, 0.85


def looks_adaptive(criterion: Criterion, scores: Scores, items: Items, theta: Floats) -> bool:
    """Whether stronger candidates took harder items, by many paths, so that totals say little about ability.

    `scores` has the columns of `items`. Targeted booklets and speeded tests have few paths, and useful totals.
    """
    placed = np.isfinite(theta) & ~np.isnan(criterion.ability)
    count = int(placed.sum())
    if count < MIN_BOOKLET_CANDIDATES or criterion.item_sets.max() <= min(len(items), count / 2):
        return False
    easiness = items.expected_scores([np.median(theta[placed])])[0] / items.category_scores.max(axis=1)
    summed = tallies.candidate_sums(scores, np.repeat(easiness[:, None], criterion.width, axis=1))
    hardness = -summed[placed] / np.diff(scores.starts)[placed]
    with np.errstate(invalid="ignore", divide="ignore"):
        _, targeting, with_total = np.asarray(np.corrcoef([theta[placed], hardness, criterion.ability[placed]]))[0]
    return bool(targeting > (MIN_TARGETING if with_total < MAX_WITH_TOTAL else CLEAR_TARGETING))


def on_theta(criterion: Criterion, model: Model) -> Criterion:
    """With the EAP from the scored items in place of the total."""
    found = estimate_abilities(_counted(criterion, model), model.items, "eap", population=model.posteriors.population)
    return replace(criterion, theta=found.theta)


def on_group_theta(criterion: Criterion, model: Model, contrast: Contrast) -> Criterion:
    """With each group's EAP under its own population, for matching on items that are no part of the estimate.

    At one EAP under a common population, the weaker group is still weaker, and every such item seems to disfavour it.
    """
    counted, theta = _counted(criterion, model), np.full(criterion.scores.candidate_count, np.nan)
    for group in (REFERENCE, FOCAL):
        members = contrast.membership == group
        population = model.posteriors.within(members).population
        theta[members] = estimate_abilities(
            counted.keep_candidates(members), model.items, "eap", population=population
        ).theta
    return replace(criterion, theta=theta)


def _counted(criterion: Criterion, model: Model) -> Scores:
    return model.scores.keep_responses(criterion.scored[model.columns][model.scores.items])
