"""Items' curves as the tables that the step reads. All come from `Items`, so the step holds no response model."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from analysis.irt.arrays import Floats, Integers
from analysis.irt.items import Items
from analysis.irt.scoring.prior import logarithm
from cat.engine.plan import EXTRA, MAIN, SLICES_PER_CELL, TERMS, Tables
from cat.engine.rules import Rules
from cat.engine.state import apart

_MAX_CELLS = 64
_MAX_NODES = 1024
_CHEBYSHEV_POINTS = np.polynomial.chebyshev.chebpts1(TERMS) / 2
_VALUES_TO_COEFFICIENTS = np.linalg.inv(np.vander(_CHEBYSHEV_POINTS, increasing=True))


def steepness(items: Items) -> Floats:
    """The fastest that the log-odds of any two of an item's scores change with theta."""
    return np.abs(items.curves.slopes).max(axis=1)


def cell_edges(items: Items, rules: Rules) -> Floats:
    """Over a cell no wider than 1 / steepness, the polynomials are right to about nine digits."""
    low, high = rules.theta_range
    return np.linspace(low, high, min(math.ceil((high - low) * steepness(items).max(initial=1.0)), _MAX_CELLS) + 1)


def quadrature_nodes(items: Items, rules: Rules) -> Floats:
    """Equally spaced points, no further apart than the narrowest posterior's standard deviation."""
    low, high = rules.theta_range
    information = np.sort(items.information(np.linspace(low, high, 25)), axis=1)[:, -rules.max_items :]
    precision = information.sum(axis=1).max() + rules.prior.sd**-2
    wanted = (high - low) * max(math.sqrt(precision), steepness(items).max(initial=5.0))
    return np.linspace(low, high, min(32 * math.ceil(wanted / 32), _MAX_NODES))


def pack_tables(items: Items, edges: Floats, nodes: Floats, *, with_extra: bool) -> Tables:
    categories = items.curves.categories
    is_row = np.arange(items.curves.slopes.shape[1]) < categories[:, None]
    series = _aligned((1 + with_extra, len(edges) - 1, int(categories.sum()), 2 * TERMS))
    for cell, theta in enumerate(_cell_points(edges)):
        p, first, second = items.terms(theta)
        halves = {(MAIN, 0): first[:, is_row], (MAIN, TERMS): (p * first**2).sum(axis=2).repeat(categories, axis=1)}
        if with_extra:
            halves[EXTRA, 0] = logarithm(p[:, is_row])
            halves[EXTRA, TERMS] = (p * first * (second + first**2)).sum(axis=2).repeat(categories, axis=1)
        for (kind, term), values in halves.items():
            series[kind, cell, :, term : term + TERMS] = _fit(values).T
    likelihoods = _aligned((int(categories.sum()), len(nodes)))
    likelihoods[:] = items.probabilities(nodes)[:, is_row].T
    parameters = np.array([items.a, items.difficulty, items.curves.guessing])
    return Tables(np.r_[0, categories.cumsum()].astype(np.int32), series, parameters, nodes, likelihoods)


def rank_by_information(items: Items, area_starts: Integers, edges: Floats) -> tuple[Integers, Floats]:
    shape = ((len(edges) - 1) * SLICES_PER_CELL, len(items))
    ranking, ceilings, slopes = np.empty(shape, np.int32), np.empty(shape), steepness(items)
    for cell, (lower, upper) in enumerate(pairwise(edges)):
        rows = slice(cell * SLICES_PER_CELL, (cell + 1) * SLICES_PER_CELL)
        ends = items.information(np.linspace(lower, upper, SLICES_PER_CELL + 1))
        # The logarithm of information bends by less than slope^2, which limits its rise between two ends.
        rise = np.exp((slopes * (upper - lower) / SLICES_PER_CELL) ** 2 / 8 + 1e-6)
        highest = np.maximum(ends[:-1], ends[1:]) * rise
        for start, end in pairwise(area_starts):
            ranking[rows, start:end] = start + np.argsort(-highest[:, start:end], axis=1, kind="stable")
        ceilings[rows] = np.take_along_axis(highest, ranking[rows], axis=1)
    return ranking, ceilings


def merit_terms(items: Items, rules: Rules, area_starts: Integers, edges: Floats, nodes: Floats) -> Floats:
    """The rows that merits.py reads under the rules' selection."""

    def polynomials(values: Callable[[Floats], Floats]) -> Floats:
        return np.array([_fit(values(theta)) for theta in _cell_points(edges)])

    selection = rules.selection
    match selection.rule:
        case "posterior":
            terms = items.information(nodes)
        case "probability":
            terms = polynomials(items.expected_scores) / (items.curves.categories - 1)
        case "kullback-leibler":
            p, log_p = polynomials(items.probabilities), polynomials(lambda t: logarithm(items.probabilities(t)))
            log_p *= np.arange(p.shape[-1]) < items.curves.categories[:, None]
            entropy = polynomials(lambda t: ((chances := items.probabilities(t)) * logarithm(chances)).sum(axis=2))
            by_score = np.array([p, _integrals(log_p) * (edges[1] - edges[0])]).transpose(4, 0, 1, 2, 3)
            terms = np.concatenate([entropy[None], *by_score])
        case "stratified":
            terms = np.array([items.difficulty, _strata(items, area_starts, selection.strata)])
        case _:
            terms = np.empty((0, len(items)))
    return np.ascontiguousarray(terms.reshape(math.prod(terms.shape[:-1]), len(items)))


def _strata(items: Items, area_starts: Integers, strata: int) -> Floats:
    """Each run of neighbours in difficulty gives an item to each stratum (Chang, Qian and Ying, 2001)."""
    found, slopes = np.empty(len(items)), np.abs(items.a)
    for start, end in pairwise(area_starts):
        for first in range(start, end, strata):
            block = slice(first, min(first + strata, end))
            found[block] = slopes[block].argsort(kind="stable").argsort()
    return found


def _integrals(polynomials: Floats) -> Floats:
    """The running integral over the cells (the first axis), each of width 1, as polynomials of the same degree."""
    powers = np.arange(1, TERMS + 1)
    from_left_edge = (np.r_[_CHEBYSHEV_POINTS, 0.5][:, None] ** powers - (-0.5) ** powers) / powers
    values = np.einsum("pt,ct...->pc...", from_left_edge, polynomials)
    earlier = values[-1].cumsum(axis=0) - values[-1]
    return _fit(values[:-1] + earlier).swapaxes(0, 1)


def _cell_points(edges: Floats) -> Floats:
    return ((edges[:-1] + edges[1:]) / 2)[:, None] + np.diff(edges)[:, None] * _CHEBYSHEV_POINTS


def _fit(values: Floats) -> Floats:
    # Not a matrix product, whose rounding could depend on the number of threads.
    return np.einsum("ct,t...->c...", _VALUES_TO_COEFFICIENTS, values)


def _aligned(shape: tuple[int, ...]) -> Floats:
    return apart(math.prod(shape), float).reshape(shape)
