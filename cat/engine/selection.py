"""Chooses the next item: from the open set or the neediest content area, one of the best that are free."""

import math
from typing import Any

import numpy as np

from analysis.irt.arrays import Floats
from cat.engine.bars import bar_by_counts, bar_by_lottery, bar_long_sets, close_set, set_needs
from cat.engine.draws import RANK, uniform
from cat.engine.merits import weigh_items
from cat.engine.plan import (
    AT_CUT,
    BY_MERIT,
    BY_SHELF,
    MAIN,
    NO_ITEM,
    TERMS,
    Order,
    Plan,
    Ties,
    inner_kernel,
    locate,
    polynomial,
)
from cat.engine.search import any_twin, search_candidates, search_ranking, search_shelf, take_from_shelf
from cat.engine.state import COUNT, NEVER, SET, SHARE, State, Stock, Workspace

_SAME_NEED = 1e-9


@inner_kernel
def select_item(plan: Plan, state: State) -> int:
    """The next item, or `NO_ITEM` if none can be given. How it was chosen goes on the trail."""
    settings, tables, order, ties = plan.settings, plan.tables, plan.order, plan.ties
    now, evidence, stock, work = state.now, state.evidence, state.stock, state.work
    turn = evidence.trail[now.length]
    turn.gave_way, count = 0, 0
    if settings.has_bars:
        if len(plan.admission):
            bar_by_lottery(plan.bands, plan.admission, now, stock)
        if not bar_by_counts(ties, stock, state.group_counts, state.is_closed, settings.min_items - now.length):
            turn.gave_way |= COUNT
        bar_long_sets(settings, ties, now, stock)
        if now.open_set >= 0:
            count = _list_open_set(settings, ties, now, turn, stock, work)
    turn.continues_set = count > 0
    area, is_due = _neediest_area(order.shares, stock.areas, now.length)
    is_quick = is_due and count == 0 and settings.search != BY_MERIT and not settings.is_shadow
    if is_quick:
        count = stock.areas[area].supply
    elif count == 0:
        count = _list_least_barred(order, turn, stock, work, now.length, area if is_due else -1, settings.is_shadow)
    if count == 0:
        return NO_ITEM
    turn.choices = choices = min(settings.randomesque, count)
    turn.rank = rank = int(uniform(now.key, RANK, now.length) * choices)
    theta = _nearest(plan.cuts, now.theta) if settings.selection == AT_CUT else now.theta

    if not is_quick:
        if settings.search == BY_MERIT:
            weigh_items(settings, order.merit_terms, now, evidence.weights, evidence.prior_weights, work.merits)
        else:
            cell, x = locate(settings, theta)
            for slot in range(len(stock.bars) if settings.is_shadow else count):
                item = slot if settings.is_shadow else work.candidates[slot]
                work.merits[item] = polynomial(tables.series[MAIN, cell, tables.rows[item]], TERMS, x)
        item = search_candidates(now, work, count, rank)
        turn.gave_way |= stock.bars[item]
        return item
    slot, standing = 0, stock.areas[area]
    if settings.search == BY_SHELF:
        start, end = order.area_starts[area], order.area_starts[area + 1]
        slot = search_shelf(tables.parameters[1], work.shelf, stock.bars, standing, start, end, theta, rank)
        item = work.shelf[np.uint64(slot)]
    else:
        item = search_ranking(settings, tables, order, stock.bars, work, area, theta, rank)
    item = any_twin(order.twins, now, stock.bars, item)
    if settings.search == BY_SHELF:
        take_from_shelf(work.shelf, standing, slot, item)
    # Barred here, and not by `set_bar`, so that the shelf does not go stale.
    stock.bars[item] = NEVER
    standing.supply -= 1
    return item


@inner_kernel
def _nearest(cuts: Floats, theta: float) -> float:
    nearest = cuts[0]
    for place in range(len(cuts)):
        if abs(cuts[place] - theta) < abs(nearest - theta):
            nearest = cuts[place]
    return nearest


@inner_kernel
def _need(shares: Floats, areas: Any, area: int, length: int) -> float:
    return shares[area] * max(length, 1) - areas[area].given


@inner_kernel
def _neediest_area(shares: Floats, areas: Any, length: int) -> tuple[int, bool]:
    """The area furthest below its share that has free items, and whether no empty one is further below."""
    best, best_need, unmet_need = -1, -math.inf, -math.inf
    for area in range(len(shares)):
        need = _need(shares, areas, area, length)
        if areas[area].supply == 0:
            unmet_need = max(unmet_need, need)
        elif need > best_need + _SAME_NEED:
            best, best_need = area, need
    return best, best >= 0 and unmet_need <= best_need + _SAME_NEED


@inner_kernel
def _list_least_barred(
    order: Order, turn: Any, stock: Stock, work: Workspace, length: int, area: int, ignores_areas: bool
) -> int:
    """List the free items of `area`. With no area, list those for which the least has to give way."""
    bars, least = stock.bars, 0
    if area < 0 or ignores_areas:
        least, best_need, highest_need = NEVER, -math.inf, -math.inf
        for other in range(len(order.shares)):
            need, lowest = 0.0 if ignores_areas else _need(order.shares, stock.areas, other, length), NEVER
            for item in range(order.area_starts[other], order.area_starts[other + 1]):
                lowest = min(lowest, bars[np.uint64(item)])
            highest_need = max(highest_need, need)
            is_better = lowest < least
            if lowest // SHARE == least // SHARE and abs(need - best_need) > _SAME_NEED:
                is_better = need > best_need
            if is_better:
                area, least, best_need = other, lowest, need
        if least >= NEVER:
            return 0
        if highest_need > best_need + _SAME_NEED:
            turn.gave_way |= SHARE
    start, end = (0, len(bars)) if ignores_areas else (order.area_starts[area] + 0, order.area_starts[area + 1] + 0)
    count = 0
    for item in range(start, end):
        work.candidates[np.uint64(count)] = item
        count += bars[np.uint64(item)] == least
    return count


@inner_kernel
def _list_open_set(settings: Any, ties: Ties, now: Any, turn: Any, stock: Stock, work: Workspace) -> int:
    """List the items with which the open set can go on. If it should not, close it."""
    start, end = ties.list_starts[now.open_set], ties.list_starts[now.open_set + 1]
    is_short = now.set_count < set_needs(settings, ties, now.open_set)
    least = NEVER - 1 if is_short or settings.is_shadow else 0
    for slot in range(start, end):
        least = min(least, stock.bars[ties.lists[slot]])
    count = 0
    for slot in range(start, end):
        work.candidates[count] = ties.lists[slot]
        count += stock.bars[ties.lists[slot]] == least
    # Going on would leave too few places for another set, unless this one can fill them all.
    room = settings.max_items - now.length
    strands = not is_short and room == settings.set_min and min(count, settings.set_max - now.set_count) < room
    if count > 0 and now.set_count < settings.set_max and not (strands and room > 1):
        return count
    if is_short:
        turn.gave_way |= SET
    close_set(ties, now, stock)
    return 0
