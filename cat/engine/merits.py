"""Weighs every item, for the selection rules that no ranking can shorten.

`terms` has a column for each item, so that each loop over items is one run of vector instructions. Its rows are:

- posterior: the information at each node;
- probability: the polynomial of the expected share of points, cell after cell;
- Kullback-Leibler: such polynomials for the sum of p log p, and then for each score's p and the integral of its log p;
- stratified: the difficulty and the stratum.
"""

import math
from typing import Any

import numpy as np

from analysis.irt.arrays import Floats
from cat.engine.plan import DIVERGENCE, EAP, MAP, POSTERIOR, PROBABILITY, TERMS, inner_kernel, locate

# A node with less of the posterior than this changes no choice.
_NEGLIGIBLE = 1e-9
# More than any distance between a difficulty and an estimate.
_STRATUM_APART = 1000.0


@inner_kernel
def weigh_items(settings: Any, terms: Floats, now: Any, weights: Floats, prior: Floats, merits: Floats) -> None:
    value = settings.selection_value
    if settings.selection == POSTERIOR:
        _weigh_by_posterior(terms, weights, prior, settings.estimator == EAP or settings.estimator == MAP, merits)
    elif settings.selection == DIVERGENCE:
        _weigh_by_divergence(settings, terms, now.theta, value / math.sqrt(now.length + 1), merits)
    elif settings.selection == PROBABILITY:
        cell, x = locate(settings, now.theta)
        for item in range(len(merits)):
            merits[item] = -abs(_column(terms, cell, item, x) - value)
    else:
        stage = min(math.floor(now.length * value / settings.staged_items), value - 1)
        for item in range(len(merits)):
            merits[item] = -abs(terms[0, item] - now.theta) - _STRATUM_APART * abs(terms[1, item] - stage)


@inner_kernel
def _column(terms: Floats, block: int, item: int, x: float) -> float:
    total = 0.0
    for term in range(TERMS):
        total = total * x + terms[np.uint64(block * TERMS + TERMS - 1 - term), item]
    return total


@inner_kernel
def _weigh_by_posterior(terms: Floats, weights: Floats, prior: Floats, holds_prior: bool, merits: Floats) -> None:
    total = 0.0
    for node in range(len(weights)):
        total += weights[node] * (1.0 if holds_prior else prior[node])
    for item in range(len(merits)):
        merits[item] = 0.0
    for node in range(len(weights)):
        weight = weights[node] * (1.0 if holds_prior else prior[node]) / total
        for item in range(len(merits) if weight > _NEGLIGIBLE else 0):
            merits[item] += weight * terms[node, item]


@inner_kernel
def _weigh_by_divergence(settings: Any, terms: Floats, theta: float, reach: float, merits: Floats) -> None:
    lower, upper = max(theta - reach, settings.low), min(theta + reach, settings.high)
    cell, x = locate(settings, theta)
    lower_cell, lower_x = locate(settings, lower)
    upper_cell, upper_x = locate(settings, upper)
    cells = settings.cells
    for item in range(len(merits)):
        merits[item] = (upper - lower) * _column(terms, cell, item, x)
    for block in range(cells, len(terms) // TERMS, 2 * cells):
        above, below = block + cells + upper_cell, block + cells + lower_cell
        for item in range(len(merits)):
            integral = _column(terms, above, item, upper_x) - _column(terms, below, item, lower_x)
            merits[item] -= _column(terms, block + cell, item, x) * integral
