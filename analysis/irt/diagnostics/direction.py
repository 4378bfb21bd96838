"""Items on which stronger candidates do worse, which a model with fixed slopes cannot show."""

import numpy as np

from analysis.irt.diagnostics import tallies
from analysis.irt.diagnostics.classical import clearly_negative, correlation
from analysis.irt.item import UNIT_SLOPE_MODELS
from analysis.irt.items import Items
from analysis.irt.population import Population
from analysis.irt.scores import Scores
from analysis.irt.scoring.abilities import estimate_abilities

LEVELS = 100


def reversed_items(scores: Scores, items: Items, population: Population) -> list[str]:
    """The Rasch and partial credit items whose scores fall as ability on the other items rises. Any design will do."""
    unit_slope = np.array([item.model in UNIT_SLOPE_MODELS for item in items])
    if not unit_slope.any():
        return []
    found = estimate_abilities(scores, items, "eap", population=population)
    theta, variance = np.nan_to_num(found.theta), np.nan_to_num(found.se) ** 2
    grid = np.linspace(theta.min(), theta.max(), LEVELS)
    rows = scores.candidates()
    expected = items.expected_scores(grid)[np.searchsorted(grid, theta)[rows], scores.items]
    # A response moves the EAP by about its residual times the posterior's variance.
    rest = theta[rows] - variance[rows] * (scores.values - expected)
    moments = tallies.category_moments(scores, rest)
    falling = clearly_negative(correlation(moments, np.arange(moments.shape[2])), moments[0].sum(axis=1))
    return [items.codes[item] for item in np.flatnonzero(unit_slope & falling)]
