"""Keeps items out of selection: enemies, finished sets, full or needless groups, and exposure control."""

from typing import Any

from analysis.irt.arrays import Flags, Floats, Integers
from cat.engine.draws import ADMISSION, uniform
from cat.engine.plan import Ties, inner_kernel
from cat.engine.state import COUNT, EXPOSURE, NEVER, SET, Stock, set_bar


@inner_kernel
def note_ties(ties: Ties, now: Any, stock: Stock, group_counts: Integers, item: int) -> None:
    """What follows for other items from giving this one."""
    for slot in range(ties.list_starts[item], ties.list_starts[item + 1]):
        _bar_list(ties.lists, ties.list_starts, stock, ties.lists[slot])
    for family in range(len(ties.membership)):
        group_counts[ties.membership[family, item]] += 1
    if ties.stimulus[item] != now.open_set:
        close_set(ties, now, stock)
        now.open_set = ties.stimulus[item]
    now.set_count += 1


@inner_kernel
def close_set(ties: Ties, now: Any, stock: Stock) -> None:
    """A test never comes back to a stimulus."""
    if now.open_set >= 0:
        _bar_list(ties.lists, ties.list_starts, stock, now.open_set)
    now.open_set, now.set_count = -1, 0


@inner_kernel
def _bar_list(lists: Integers, starts: Integers, stock: Stock, number: int) -> None:
    for slot in range(starts[number], starts[number + 1]):
        set_bar(stock, lists[slot], NEVER, True)


@inner_kernel
def set_needs(settings: Any, ties: Ties, number: int) -> int:
    """The fewest items to take from a set. One that is smaller than the minimum is taken whole."""
    return min(settings.set_min, ties.list_starts[number + 1] - ties.list_starts[number])


@inner_kernel
def bar_long_sets(settings: Any, ties: Ties, now: Any, stock: Stock) -> None:
    """Near the end, keep out the sets whose minimum no longer fits."""
    room = settings.max_items - now.length
    for item in range(len(ties.stimulus) if room < settings.set_min else 0):
        number = ties.stimulus[item]
        if number >= 0 and number != now.open_set and set_needs(settings, ties, number) > room:
            set_bar(stock, item, SET, True)


@inner_kernel
def bar_by_counts(ties: Ties, stock: Stock, counts: Integers, is_closed: Flags, room: int) -> bool:
    """Close each group that is full, and once a family's minimums need all the `room` that is left, each of its groups
    that has enough. Returns whether every minimum still fits."""
    fits, has_changed = True, False
    for family in range(len(ties.membership)):
        first, end, lacking = ties.family_starts[family], ties.family_starts[family + 1], 0
        for group in range(first, end):
            lacking += max(ties.groups[group].least - counts[group], 0)
        fits &= lacking <= max(room, 0)
        is_tight = lacking > 0 and lacking >= room
        for group in range(first, end):
            limits = ties.groups[group]
            closes = counts[group] >= limits.most or (is_tight and counts[group] >= limits.least)
            has_changed |= closes != is_closed[group]
            is_closed[group] = closes
    for item in range(len(stock.bars) if has_changed else 0):
        is_barred = False
        for family in range(len(ties.membership)):
            is_barred |= is_closed[ties.membership[family, item]]
        set_bar(stock, item, COUNT, is_barred)
    return fits


@inner_kernel
def bar_by_lottery(bands: Floats, admission: Floats, now: Any, stock: Stock) -> None:
    """Sympson-Hetter. An examinee has one draw for each item, so it makes no difference that all are made ahead."""
    band = 0
    for edge in range(len(bands)):
        band += now.theta >= bands[edge]
    if band != now.band:
        now.band = band
        for item in range(len(stock.bars)):
            chance = admission[band, item]
            if chance < 1.0 or stock.bars[item] & EXPOSURE:
                set_bar(stock, item, EXPOSURE, uniform(now.key, ADMISSION, item) >= chance)
