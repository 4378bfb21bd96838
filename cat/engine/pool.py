"""Packs a pool's items under an exam's rules into the tables that the step reads.

Every table comes from `Items`, so the step holds no response model of its own.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from analysis.irt.arrays import Floats, Integers
from analysis.irt.items import Items
from cat.engine.limits import check_items
from cat.engine.rules import THETA_LIMIT, Rules
from cat.engine.stop_rules import ConfidenceStop, ErrorStop
from cat.engine.state import EAP, ML, OWEN_ML, SLICES_PER_CELL, TERMS, Plan
from itembank.errors import Refusal

_MAX_CELLS = 64
_MAX_NODES = 1024
_CHEBYSHEV_POINTS = np.polynomial.chebyshev.chebpts1(TERMS) / 2
_VALUES_TO_COEFFICIENTS = np.linalg.inv(np.vander(_CHEBYSHEV_POINTS, increasing=True))


class Pool:
    """Items ready to be given under `rules`. `content` names each item's content area.

    Where the rules set content shares, `items` leaves out those in any other area, as they can never be given.
    The order in which items are passed makes no difference to any test.
    """

    def __init__(self, items: Items, rules: Rules, content: Sequence[str] | None = None) -> None:
        labels = [""] * len(items) if content is None else list(content)
        if len(labels) != len(items):
            raise Refusal(f"There are {len(items):,} items but {len(labels):,} content areas.")
        check_items(items)
        self.rules = rules
        self.area_names = tuple(rules.content) or ("",)
        numbers = {name: number for number, name in enumerate(rules.content)}
        areas = np.array([numbers.get(label, -1) if numbers else 0 for label in labels])
        order = np.lexsort((items.codes, items.c, items.a, items.b, areas))
        order = order[areas[order] >= 0]
        self.items = items.select(order.tolist())
        self.content = tuple(labels[position] for position in order)
        self.outside_blueprint = len(items) - len(order)
        self.plan = _plan(self.items, areas[order], rules)


def _plan(items: Items, areas: Integers, rules: Rules) -> Plan:
    a, b, c = items.a, items.b, items.c
    shares = np.array(list(rules.content.values()) or [1.0])
    area_starts = np.searchsorted(areas, np.arange(len(shares) + 1)).astype(np.int32)
    is_rasch, has_guessing = bool((a == a[:1]).all() and not c.any()), bool(c.any())
    low, high = _range(rules)
    # Over a cell no wider than 1 / slope, the polynomials are right to about nine digits.
    cells = min(math.ceil((high - low) * np.abs(a).max(initial=1.0)), _MAX_CELLS)
    edges = np.linspace(low, high, cells + 1)
    ranking, ceilings = _rank(items, area_starts, edges[:1] if is_rasch else edges)
    nodes = _nodes(items, rules) if rules.estimator == "eap" or has_guessing else np.empty(0)
    spread = rules.prior.sd if rules.estimator == "eap" else math.inf
    return Plan(
        estimator={"owen-ml": OWEN_ML, "eap": EAP, "ml": ML}[rules.estimator],
        cut=float(rules.cut),
        min_items=rules.shortest,
        max_items=rules.max_items,
        randomesque=rules.randomesque,
        stop_z=min((float(stop.z) for stop in rules.stop if isinstance(stop, ConfidenceStop)), default=math.inf),
        stop_se=max((float(stop.se) for stop in rules.stop if isinstance(stop, ErrorStop)), default=-1.0),
        prior_mean=float(rules.prior.mean),
        prior_sd=float(rules.prior.sd),
        is_rasch=is_rasch,
        has_guessing=has_guessing,
        low=low,
        high=high,
        cells_per_unit=cells / (high - low),
        shares=shares / shares.sum(),
        area_starts=area_starts,
        a=a,
        b=b,
        c=c,
        twins=_twins(np.column_stack([areas, a, b, c])),
        polynomials=_polynomials(items, edges),
        ranking=ranking,
        ceilings=ceilings,
        nodes=nodes,
        prior_weights=np.exp(-0.5 * ((nodes - rules.prior.mean) / spread) ** 2),
        likelihoods=np.ascontiguousarray(items.probabilities(nodes).transpose(1, 2, 0)),
    )


def _range(rules: Rules) -> tuple[float, float]:
    if rules.estimator != "eap":
        return -THETA_LIMIT, THETA_LIMIT
    reach = 6 * min(rules.prior.sd, 2.0)
    return min(rules.prior.mean - reach, -6.0), max(rules.prior.mean + reach, 6.0)


def _nodes(items: Items, rules: Rules) -> Floats:
    """Equally spaced points, no further apart than the narrowest posterior's standard deviation."""
    low, high = _range(rules)
    information = np.sort(items.information(np.linspace(low, high, 25)), axis=1)[:, -rules.max_items :]
    precision = information.sum(axis=1).max() + rules.prior.sd**-2
    wanted = (high - low) * max(math.sqrt(precision), np.abs(items.a).max(initial=5.0))
    return np.linspace(low, high, min(32 * math.ceil(wanted / 32), _MAX_NODES))


def _polynomials(items: Items, edges: Floats) -> Floats:
    table = np.empty((len(edges) - 1, len(items), 2, 2 * TERMS))
    for cell, (lower, upper) in enumerate(pairwise(edges)):
        theta = (lower + upper) / 2 + (upper - lower) * _CHEBYSHEV_POINTS
        table[cell, ..., :TERMS] = np.einsum("ct,tik->ikc", _VALUES_TO_COEFFICIENTS, items.terms(theta)[1])
        table[cell, ..., TERMS:] = np.einsum("ct,ti->ic", _VALUES_TO_COEFFICIENTS, items.information(theta))[:, None]
    return table


def _rank(items: Items, area_starts: Integers, edges: Floats) -> tuple[Integers, Floats]:
    shape = ((len(edges) - 1) * SLICES_PER_CELL, len(items))
    ranking, ceilings, slopes = np.empty(shape, np.int32), np.empty(shape), items.a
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


def _twins(rows: Floats) -> Integers:
    starts = np.flatnonzero(np.r_[True, (rows[1:] != rows[:-1]).any(axis=1), True])
    return np.column_stack([starts[:-1], starts[1:]]).repeat(np.diff(starts), axis=0).astype(np.int32)
