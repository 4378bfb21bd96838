"""Packs a pool's items under an exam's rules."""

import math
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from analysis.assembly.catalogue import Catalogue
from analysis.irt.arrays import Flags, Floats, Integers
from analysis.irt.items import Items
from cat.engine import tables
from cat.engine.limits import check_items
from cat.engine.plan import (
    BY_MERIT,
    BY_RANKING,
    BY_SHELF,
    ENDINGS,
    ESTIMATORS,
    GOING_ON,
    SELECTIONS,
    SETTINGS,
    STOP,
    Order,
    Plan,
    Ties,
)
from cat.engine.rules import Rules
from cat.engine.sections import MAX_LENGTH
from cat.engine.stop_rules import LengthStop, RatioStop, parts
from cat.engine.ties import counted_groups, covered_by, pack_ties
from itembank.errors import Refusal

# For each item's code, the chance in each band of ability that exposure control lets it be given.
Admission = Mapping[str, Sequence[float]]


class Pool:
    """Items ready to be given under `rules`. `content` names each item's content area.

    `attributes` are rows with a column `item`, for the rules' constraints; their `stimulus` names an item's set. A test
    holds one of each group of `enemies` at most. `pretest` are the codes of unscored items, and `admission` holds
    Sympson-Hetter parameters, without which the rules' exposure control holds nothing back.

    Where the rules set content shares, `items` leaves out those in any other area, as they can never be given.
    The order in which items are passed makes no difference to any test.
    """

    def __init__(
        self,
        items: Items,
        rules: Rules,
        content: Sequence[str] | None = None,
        *,
        attributes: Iterable[Mapping[str, Any]] = (),
        enemies: Iterable[Sequence[str]] = (),
        pretest: Iterable[str] = (),
        admission: Admission | None = None,
    ) -> None:
        labels = [""] * len(items) if content is None else list(content)
        if len(labels) != len(items):
            raise Refusal(f"There are {len(items):,} items but {len(labels):,} content areas.")
        check_items(items)
        self.rules, self.pretest = rules, tuple(sorted(set(pretest) - set(items.codes)))
        self.enemies = [tuple(group) for group in enemies]
        self._source = items, labels, list(attributes)
        self.area_names = tuple(rules.content) or ("",)
        numbers = {name: number for number, name in enumerate(rules.content)}
        areas = np.array([numbers.get(label, -1) if numbers else 0 for label in labels])
        shapes = np.column_stack([areas, items.difficulty, items.a, *items.curves])
        order = np.lexsort((items.codes, *shapes.T[::-1]))
        order = order[areas[order] >= 0]
        self.items = items.select(order.tolist())
        self.content = tuple(labels[position] for position in order)
        self.outside_blueprint = len(items) - len(order)

        records = {row.get("item"): row for row in self._source[2]}
        coded = zip(self.items.codes, self.content, strict=True)
        rows = ({"item": code, "content": area} | dict(records.get(code, {})) for code, area in coded)
        self.catalogue = Catalogue(self.items, rows, enemies=self.enemies)
        self.groups = list(counted_groups(rules, self.catalogue))
        self.in_use: Flags = np.ones(len(self.items), bool)
        for constraint in rules.blueprint.of_type("exclude"):
            self.in_use &= ~covered_by(constraint, self.catalogue)
        self.withdrawn: frozenset[str] = frozenset()
        ties = pack_ties(self.catalogue, rules, [] if rules.shadow else self.groups)
        self.plan = _plan(self.items, shapes[order], ties, rules)
        self.plan = self.plan._replace(admission=self._admission_table(admission))

    def without(self, codes: Iterable[str]) -> Self:
        """This pool with some items withdrawn. It shares the packed tables, so it is made at once."""
        pool = copy(self)
        pool.withdrawn = self.withdrawn.union(codes)
        pool.in_use = self.in_use & ~self.mask(pool.withdrawn)
        return pool

    def admitting(self, admission: Admission | Floats | None) -> Self:
        """This pool with other Sympson-Hetter parameters: by code, or as bands x `items`."""
        pool = copy(self)
        pool.plan = self.plan._replace(admission=self._admission_table(admission))
        return pool

    def under(self, rules: Rules, codes: Iterable[str] | None = None) -> Self:
        """The same items, or those of them with `codes`, under other rules.

        Sympson-Hetter parameters hold for one pool and one set of rules, and are left out.
        """
        items, labels, attributes = self._source
        if codes is not None:
            kept = [items.positions[code] for code in codes]
            items, labels = items.select(kept), [labels[position] for position in kept]
        pool = type(self)(items, rules, labels, attributes=attributes, enemies=self.enemies, pretest=self.pretest)
        return pool.without(self.withdrawn)

    @property
    def codes_in_use(self) -> list[str]:
        return self.catalogue.codes_of(self.in_use)

    def mask(self, codes: Iterable[str]) -> Flags:
        """Which of `items` have these codes."""
        found, positions = np.zeros(len(self.items), bool), self.items.positions
        found[[positions[code] for code in codes if code in positions]] = True
        return found

    @cached_property
    def enemies_of(self) -> dict[str, set[str]]:
        """For pretest items too."""
        found: dict[str, set[str]] = {}
        for group in self.enemies:
            for code in group:
                found.setdefault(code, set()).update(other for other in group if other != code)
        return found

    def _admission_table(self, admission: Admission | Floats | None) -> Floats:
        if admission is None or self.rules.exposure is None:
            return np.empty((0, len(self.items)))
        bands = len(self.rules.exposure.bands) + 1
        if isinstance(admission, Mapping):
            if any(len(chances) != bands for chances in admission.values()):
                raise Refusal(f"Exposure parameters need a value for each of the rules' {bands} bands.")
            admission = np.array([admission.get(code, [1.0] * bands) for code in self.items.codes]).T
        return np.ascontiguousarray(admission, dtype=float).reshape(bands, len(self.items))


def _plan(items: Items, shapes: Floats, ties: Ties, rules: Rules) -> Plan:
    """`shapes` has a row for each item that starts with its area, and is equal for twins."""
    shares = np.array(list(rules.content.values()) or [1.0])
    area_starts = np.searchsorted(shapes[:, 0], np.arange(len(shares) + 1)).astype(np.int32)
    has_guessing, is_binary = bool(items.curves.guessing.any()), bool((items.curves.categories == 2).all())
    search = BY_SHELF if is_binary and not has_guessing and (items.a == items.a[:1]).all() else BY_RANKING
    search = search if rules.selection.rule in ("information", "cut") else BY_MERIT
    keeps_weights = rules.estimator == "eap" or has_guessing or rules.selection.rule == "posterior"
    needs_nodes = keeps_weights or (rules.estimator == "owen-ml" and not is_binary)
    edges, nodes = (
        tables.cell_edges(items, rules),
        tables.quadrature_nodes(items, rules) if needs_nodes else np.empty(0),
    )
    has_ratio = any(isinstance(part, RatioStop) for stop in rules.stop for part in parts(stop))
    limit, has_sets = rules.time_limit, bool((ties.stimulus >= 0).any())
    settings = {
        "cut": rules.cut,
        "low": edges[0],
        "high": edges[-1],
        "cells_per_unit": 1 / (edges[1] - edges[0]),
        "selection_value": next((value for name, value in rules.selection if name != "rule"), 0),
        "cells": len(edges) - 1,
        "estimator": ESTIMATORS.index(rules.estimator),
        "selection": SELECTIONS.index(rules.selection.rule),
        "search": search,
        "min_items": rules.shortest,
        "max_items": rules.max_items,
        "staged_items": rules.min_items or rules.max_items,
        "randomesque": rules.randomesque,
        "set_min": 1 if rules.shadow or not has_sets else rules.sets.min,
        "set_max": rules.sets.max,
        "passing_streak": 1 if limit is None else MAX_LENGTH + 1 if limit.rule == "fail" else limit.last or 1,
        "has_guessing": has_guessing,
        "keeps_weights": keeps_weights,
        "has_ties": len(ties.lists) or len(ties.groups),
        "has_bars": has_sets or len(ties.groups) or rules.exposure is not None,
        "is_shadow": rules.shadow,
    }
    order = Order(
        shares / shares.sum(),
        area_starts,
        _twins(shapes),
        *tables.rank_by_information(items, area_starts, edges if search == BY_RANKING else edges[:1]),
        tables.merit_terms(items, rules, area_starts, edges, nodes),
    )
    return Plan(
        settings=np.array([tuple(settings[name] for name in SETTINGS.names or ())], SETTINGS)[0],
        tables=tables.pack_tables(items, edges, nodes, with_extra=has_ratio or rules.estimator == "wle"),
        order=order,
        ties=ties,
        cuts=np.array(rules.cuts, dtype=float),
        stops=_stops(rules),
        bands=np.array(rules.exposure.bands if rules.exposure else [], dtype=float),
        admission=np.empty((0, len(items))),
    )


def _stops(rules: Rules) -> np.ndarray:
    rows = []
    for stop in rules.stop:
        for number, part in enumerate(parts(stop), 1):
            ending = ENDINGS.index(stop.rule) if number == len(parts(stop)) else GOING_ON
            if isinstance(part, RatioStop):
                values = part.delta, math.log((1 - part.beta) / part.alpha), math.log(part.beta / (1 - part.alpha))
            elif isinstance(part, LengthStop):
                values = part.items or rules.max_items, 0, 0
            else:
                values = part.z if part.rule == "confidence" else part.se, 0, 0
            rows.append((ENDINGS.index(part.rule), ending, *values))
    return np.array(rows, STOP)


def _twins(rows: Floats) -> Integers:
    starts = np.flatnonzero(np.r_[True, (rows[1:] != rows[:-1]).any(axis=1), True])
    return np.column_stack([starts[:-1], starts[1:]]).repeat(np.diff(starts), axis=0).astype(np.int32)[: len(rows)]
