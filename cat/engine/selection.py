"""Chooses the next item: the content area first, then one of its most informative available items.

The busiest loops index with `uint64`, which spares the check for a negative index.
"""

import math

import numpy as np

from cat.engine.draws import RANK, TWIN, uniform
from cat.engine.state import NO_ITEM, SLICES_PER_CELL, TERMS, Plan, State, inner_kernel, locate, polynomial


@inner_kernel
def select_item(plan: Plan, state: State) -> int:
    now = state.now
    area = _neediest_area(plan, state)
    if area < 0:
        now.ran_out = True
        return NO_ITEM
    choices = min(plan.randomesque, state.area_supply[area])
    rank = int(uniform(now.key, RANK, now.length) * choices)
    item = _take_nearest(plan, state, area, rank) if plan.is_rasch else _find_informative(plan, state, area, rank)
    state.available[item] = False
    state.area_supply[area] -= 1
    state.area_counts[area] += 1
    state.items[now.length] = item
    return item


@inner_kernel
def _neediest_area(plan: Plan, state: State) -> int:
    """The area furthest below its share that still has items, or -1. Passing over an empty one is recorded."""
    given = max(state.now.length, 1)
    best, best_need, unmet_need = -1, -math.inf, -math.inf
    for area in range(len(plan.shares)):
        need = plan.shares[area] * given - state.area_counts[area]
        if state.area_supply[area] == 0:
            unmet_need = max(unmet_need, need)
        elif need > best_need + 1e-9:
            best, best_need = area, need
    if best >= 0 and unmet_need > best_need + 1e-9:
        state.now.gave_way += 1
    return best


@inner_kernel
def _find_informative(plan: Plan, state: State, area: int, rank: int) -> int:
    """The available item with `rank` better ones. The search ends when no ceiling is left that could beat it."""
    cell, x = locate(plan, state.now.theta)
    row = cell * SLICES_PER_CELL + max(min(int((x + 0.5) * SLICES_PER_CELL), SLICES_PER_CELL - 1), 0)
    ranking, ceilings = plan.ranking[row], plan.ceilings[row]
    items, values = state.best_items, state.best_information
    found, to_beat = 0, -math.inf
    for slot in range(plan.area_starts[area], plan.area_starts[area + 1]):
        if ceilings[np.uint64(slot)] <= to_beat:
            break
        item = np.uint64(ranking[np.uint64(slot)])
        if not state.available[item]:
            continue
        information = polynomial(plan.polynomials[cell, item, 0], TERMS, x)
        if information > to_beat:
            place = min(found, rank)
            while place > 0 and values[place - 1] < information:
                items[place], values[place] = items[place - 1], values[place - 1]
                place -= 1
            items[place], values[place] = item, information
            found += 1
            if found > rank:
                to_beat = values[rank]
    return _any_twin(plan, state, items[rank])


@inner_kernel
def _any_twin(plan: Plan, state: State, item: int) -> int:
    """One of the available items with this item's area and parameters, each as likely as the others."""
    start, end = plan.twins[item, 0], plan.twins[item, 1]
    if end - start == 1:
        return item
    count = 0
    for twin in range(start, end):
        count += state.available[twin]
    to_skip = int(uniform(state.now.key, TWIN, state.now.length) * count)
    for twin in range(start, end):
        to_skip -= state.available[twin]
        if to_skip < 0:
            return twin
    return item


@inner_kernel
def _take_nearest(plan: Plan, state: State, area: int, rank: int) -> int:
    """Take from the shelf the item with `rank` nearer the estimate, as with equal slopes nearer is more informative."""
    theta, shelf = state.now.theta, state.shelf
    start, end = plan.area_starts[area], plan.area_starts[area + 1]
    left, right = state.gap_starts[area], state.gap_ends[area]
    while left > start and _difficulty(plan, state, left - 1) > theta:
        left, right = left - 1, right - 1
        shelf[np.uint64(right)] = shelf[np.uint64(left)]
    while right < end and _difficulty(plan, state, right) <= theta:
        shelf[np.uint64(left)] = shelf[np.uint64(right)]
        left, right = left + 1, right + 1

    # Of the rank + 1 nearest items, count those on the left. Counting, unlike merging, has no branch to mispredict.
    easier = max(rank + 1 - (end - right), 0)
    for step in range(easier, min(rank + 1, left - start)):
        easier += _difficulty(plan, state, left - 1 - step) + _difficulty(plan, state, right + rank - step) > 2 * theta
    on_left, on_right = left - easier, right + rank - easier
    is_left = easier > rank or (
        easier > 0 and _difficulty(plan, state, on_left) + _difficulty(plan, state, on_right) <= 2 * theta
    )
    slot, edge, inward = (on_left, left - 1, 1) if is_left else (on_right, right, -1)

    item = _any_twin(plan, state, shelf[slot])
    while shelf[slot] != item:
        slot += 1 if shelf[slot] < item else -1
    while slot != edge:
        shelf[np.uint64(slot)] = shelf[np.uint64(slot + inward)]
        slot += inward
    state.gap_starts[area], state.gap_ends[area] = left - is_left, right + 1 - is_left
    return item


@inner_kernel
def _difficulty(plan: Plan, state: State, slot: int) -> float:
    return plan.b[np.uint64(state.shelf[np.uint64(slot)])]
