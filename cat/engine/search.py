"""Three ways to find the item that has `rank` better ones.

The busiest loops index with `uint64`, which spares the check for a negative index.
"""

import math
from typing import Any

import numpy as np

from analysis.irt.arrays import Floats, Integers
from cat.engine.draws import TWIN, uniform
from cat.engine.plan import MAIN, SLICES_PER_CELL, TERMS, Order, Tables, inner_kernel, locate, polynomial
from cat.engine.state import Workspace

# Merits this close are equal but for rounding.
_TIE = 1e-12


@inner_kernel
def search_ranking(
    settings: Any, tables: Tables, order: Order, bars: Integers, work: Workspace, area: int, theta: float, rank: int
) -> int:
    """Go down an area's ranking until no ceiling is left that could beat what has been found."""
    cell, x = locate(settings, theta)
    row = cell * SLICES_PER_CELL + max(min(int((x + 0.5) * SLICES_PER_CELL), SLICES_PER_CELL - 1), 0)
    ranking, ceilings, series = order.ranking[row], order.ceilings[row], tables.series[MAIN, cell]
    found, to_beat = 0, -math.inf
    for slot in range(order.area_starts[area], order.area_starts[area + 1]):
        if ceilings[np.uint64(slot)] <= to_beat:
            break
        item = np.uint64(ranking[np.uint64(slot)])
        if bars[item]:
            continue
        information = polynomial(series[np.uint64(tables.rows[item])], TERMS, x)
        if information > to_beat:
            to_beat = _insert(work.best_items, work.best_merits, found, rank, item, information)
            found += 1
    return work.best_items[rank]


@inner_kernel
def search_candidates(now: Any, work: Workspace, count: int, rank: int) -> int:
    """Look at each of the first `count` candidates. Those of equal merit are equally likely."""
    found, to_beat = 0, -math.inf
    for slot in range(count):
        item = np.uint64(work.candidates[slot])
        if work.merits[item] > to_beat:
            to_beat = _insert(work.best_items, work.best_merits, found, rank, item, work.merits[item])
            found += 1
    equals, near = 0, _TIE * abs(to_beat)
    for slot in range(count):
        item = np.uint64(work.candidates[slot])
        if abs(work.merits[item] - to_beat) <= near:
            work.candidates[equals] = item
            equals += 1
    return work.candidates[int(uniform(now.key, TWIN, now.length) * equals)]


@inner_kernel
def _insert(items: Integers, merits: Floats, found: int, rank: int, item: Any, merit: float) -> float:
    """Put an item in its place among the best, and return the merit that the next must beat."""
    place = min(found, rank)
    while place > 0 and merits[place - 1] < merit:
        items[place], merits[place] = items[place - 1], merits[place - 1]
        place -= 1
    items[place], merits[place] = item, merit
    return merits[rank] if found >= rank else -math.inf


@inner_kernel
def any_twin(twins: Integers, now: Any, bars: Integers, item: int) -> int:
    """One of the free items with this item's area and parameters, each as likely as the others."""
    start, end = twins[item, 0], twins[item, 1]
    if end - start == 1:
        return item
    count = 0
    for twin in range(start, end):
        count += bars[twin] == 0
    to_skip = int(uniform(now.key, TWIN, now.length) * count)
    for twin in range(start, end):
        to_skip -= bars[twin] == 0
        if to_skip < 0:
            return twin
    return item


@inner_kernel
def search_shelf(
    b: Floats, shelf: Integers, bars: Integers, area: Any, start: int, end: int, theta: float, rank: int
) -> int:
    """The slot of the item with `rank` nearer to `theta`, as with equal slopes nearer is more informative."""
    if area.is_stale:
        area.gap_start, area.gap_end, area.is_stale = start, end, False
        for item in range(start, end):
            shelf[np.uint64(area.gap_start)] = item
            area.gap_start += bars[np.uint64(item)] == 0
    left, right = int(area.gap_start), int(area.gap_end)
    while left > start and _difficulty(b, shelf, left - 1) > theta:
        left, right = left - 1, right - 1
        shelf[np.uint64(right)] = shelf[np.uint64(left)]
    while right < end and _difficulty(b, shelf, right) <= theta:
        shelf[np.uint64(left)] = shelf[np.uint64(right)]
        left, right = left + 1, right + 1
    area.gap_start, area.gap_end = left, right

    # Of the rank + 1 nearest items, count those on the left. Counting, unlike merging, has no branch to mispredict.
    easier = max(rank + 1 - (end - right), 0)
    for step in range(easier, min(rank + 1, left - start)):
        easier += _difficulty(b, shelf, left - 1 - step) + _difficulty(b, shelf, right + rank - step) > 2 * theta
    on_left, on_right = left - easier, right + rank - easier
    is_left = easier > rank or (
        easier > 0 and _difficulty(b, shelf, on_left) + _difficulty(b, shelf, on_right) <= 2 * theta
    )
    return on_left if is_left else on_right


@inner_kernel
def take_from_shelf(shelf: Integers, area: Any, slot: int, item: int) -> None:
    """Remove `item`, which is at `slot` or is the twin of the one that is."""
    while shelf[slot] != item:
        slot += 1 if shelf[slot] < item else -1
    is_left = slot < area.gap_start
    edge, inward = (area.gap_start - 1, 1) if is_left else (area.gap_end + 0, -1)
    while slot != edge:
        shelf[np.uint64(slot)] = shelf[np.uint64(slot + inward)]
        slot += inward
    area.gap_start -= is_left
    area.gap_end += 1 - is_left


@inner_kernel
def _difficulty(b: Floats, shelf: Integers, slot: int) -> float:
    return b[np.uint64(shelf[np.uint64(slot)])]
