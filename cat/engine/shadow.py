"""Shadow tests (van der Linden and Reese, 1998): before each item, the form assembler completes the best whole test
that meets the blueprint, and the step chooses from that test's remaining items."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from analysis.assembly.blueprint import Blueprint, Constraint
from analysis.assembly.catalogue import Catalogue
from analysis.assembly.model import FormModel
from analysis.assembly.program import MAX_TIME_LIMIT, Clock
from analysis.assembly.specification import ENEMIES, Specification
from analysis.irt.arrays import Flags, Floats, Integers
from cat.engine.plan import GOING_ON
from cat.engine.pool import Pool
from cat.engine.selection_rules import Sets
from cat.engine.state import COUNT, EXPOSURE, NEVER, SEEN, State
from cat.engine.step import Answers, Examinees, Results, run
from cat.engine.ties import covered_by

# A shadow test is within this share of the best there is.
GAP = 1e-3
# Merits are scaled to lie from 1 to 2, so no gain in merit is worth any of these.
_COSTS = {EXPOSURE: 2.0, COUNT: 20.0, SEEN: 200.0}
_AREA = "area_number"
_LENGTH = "Test length"


def run_one(pool: Pool, state: State, examinee: Examinees, answers: Answers, results: Results) -> None:
    """Choose the item that follows one examinee's script, through a shadow test if the rules ask for one."""
    run(pool.plan, state, examinee, answers, results)
    if not pool.rules.shadow or state.now["ending"] != GOING_ON:
        return
    eligible, is_met = _next_items(pool, examinee.script[:, 0], state.stock.bars, state.work.merits)
    bars: Any = np.where(eligible, examinee.bars[0] if len(examinee.bars) else 0, NEVER).astype(np.uint8)
    run(pool.plan, state, examinee._replace(bars=bars[None]), answers, results)
    if not is_met:
        state.evidence.trail["gave_way"][len(examinee.script)] |= COUNT


def _next_items(pool: Pool, given: Integers, bars: Integers, merits: Floats) -> tuple[Flags, bool]:
    """The shadow test's items that may come next, and whether it meets the blueprint."""
    specification, size = shadow_specification(pool), len(bars)
    is_given, is_open = np.isin(np.arange(size), given), bars < NEVER
    places = _places(specification)
    if len(given):
        is_open &= places >= places[given[-1]]
    # Only the best few merits matter, so the scale is set by those near the top.
    best = np.sort(merits[is_open])[-10 * pool.rules.max_items :] if is_open.any() else np.zeros(1)
    gains = 1 + np.maximum((merits - best[0]) / max(best[-1] - best[0], 1e-12), -1)
    gains -= pool.rules.max_items * (_COSTS[EXPOSURE] * (bars & EXPOSURE > 0) + _COSTS[SEEN] * (bars & SEEN > 0))
    for is_strict in (True, False):
        model = _model(specification, is_strict, pool.rules.max_items)
        program = model.program
        program.gains[:size] = np.where(is_given, 0, gains)
        program.lower[:size], program.upper[:size] = is_given, is_given | (is_open & (program.upper[:size] > 0))
        values = program.relax(MAX_TIME_LIMIT).values
        if values is not None and not np.allclose(values[:size], values[:size].round(), atol=1e-7):
            # No clock may decide, or a sitting could not be replayed.
            values = model.search(Clock(MAX_TIME_LIMIT), gap=GAP).values
        if values is not None and (remaining := (values[:size] > 0.5) & ~is_given).any():
            return remaining & (places == places[remaining].min()), is_strict
    return bars < NEVER, False


def _model(specification: Specification, is_strict: bool, length: int) -> FormModel:
    """Unless it is strict, every constraint but enemies and the length may give way, at a cost."""
    firm = [rule for rule in specification.rules if is_strict or rule.name in (ENEMIES, _LENGTH)]
    model = FormModel(specification, firm, [1], whole=[True])
    if not is_strict:
        model.prefer(*specification.rows(specification.rules), _COSTS[COUNT] * length)
    return model


def _places(specification: Specification) -> Integers:
    """Each item's rank in the order that the blueprint asks for."""
    keys: list[Any] = [np.zeros(len(specification.catalogue))]
    for constraint in specification.blueprint.of_type("order"):
        attribute = specification.catalogue.attribute(constraint.attribute)
        is_numeric = not np.isnan(attribute.numbers).any()
        keys.append(attribute.numbers if is_numeric else np.unique(attribute.labels, return_inverse=True)[1])
    return np.unique(np.column_stack(keys), axis=0, return_inverse=True)[1]


def shadow_specification(pool: Pool) -> Specification:
    """The blueprint of a whole test. Its length, content shares and set sizes come from the other rules."""
    blueprint = Blueprint((*_implied(pool), *pool.rules.blueprint.constraints))
    return _specification(pool.catalogue, tuple(np.diff(pool.plan.order.area_starts)), blueprint)


@lru_cache(maxsize=16)
def _specification(catalogue: Catalogue, area_sizes: tuple[int, ...], blueprint: Blueprint) -> Specification:
    areas = np.arange(len(area_sizes)).repeat(area_sizes).tolist()
    records = ({**row, _AREA: area} for row, area in zip(catalogue.records, areas, strict=True))
    enemies = ([catalogue.codes[item] for item in group] for group in catalogue.enemies)
    catalogue = Catalogue(catalogue.items, records, enemies=enemies)
    for constraint in blueprint.constraints:
        if constraint.active:
            covered_by(constraint, catalogue)
    return Specification(blueprint, catalogue)


def _implied(pool: Pool) -> Iterator[Constraint]:
    rules = pool.rules
    yield Constraint(_LENGTH, "count", min=rules.max_items, max=rules.max_items)
    for number, (area, count) in enumerate(zip(rules.content, pool.plan.order.shares * rules.max_items, strict=False)):
        yield Constraint(
            f"Share of {area}", "count", f"{_AREA} = {number}", "", math.floor(count + 1e-9), math.ceil(count - 1e-9)
        )
    if rules.sets != Sets():
        yield Constraint("Set size", "set_size", min=rules.sets.min, max=rules.sets.max)
