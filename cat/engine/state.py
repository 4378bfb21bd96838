"""The state of one sitting, as the kernels keep it."""

from typing import Any, NamedTuple

import numpy as np

from analysis.irt.arrays import Flags, Floats, Integers
from cat.engine.plan import TERMS, Plan, inner_kernel, record

# Why an item may not be given, as bits. When none is free, the lower bits give way first. NEVER does not give way,
# and SHARE is only ever recorded.
CONSTRAINTS = ("exposure control", "set size", "content share", "blueprint", "seen before")
EXPOSURE, SET, SHARE, COUNT, SEEN, NEVER = (1 << bit for bit in range(len(CONSTRAINTS) + 1))

STANDING = record(
    key=np.uint64,
    theta=float,
    se=float,
    prior_mean=float,
    prior_sd=float,
    rescale=float,
    length=int,
    total_score=int,
    points_lost=int,
    band=int,
    open_set=int,
    set_count=int,
    ending=int,
    gave_way=np.uint8,
)
# One position: the item, how it was chosen, and the estimate once it was answered.
TURN = record(
    theta=float,
    se=float,
    item=np.int32,
    row=np.int32,
    rank=np.int16,
    choices=np.int16,
    score=np.int8,
    gave_way=np.uint8,
    continues_set=bool,
)
# `supply` counts the items with no bar. A shelf that is stale must be restocked before it is used.
AREA = record(given=np.int32, supply=np.int32, gap_start=np.int32, gap_end=np.int32, is_stale=bool)


class Evidence(NamedTuple):
    """`trail[now.length]` is the item that awaits an answer."""

    trail: Any  # TURN records
    sums: Floats  # kind x cell x coefficient: the series of the first `summed[kind, cell]` answers, added up
    summed: Integers
    weights: Floats  # the likelihood at each node, times `prior_weights` if the estimator is Bayesian
    prior_weights: Floats


class Stock(NamedTuple):
    """What is left to give."""

    bars: Integers
    area_of: Integers
    areas: Any  # AREA records


class Workspace(NamedTuple):
    """Under the Rasch model each area's stretch of `shelf` holds its free items in order of difficulty, on both sides
    of a gap that follows the estimate."""

    shelf: Integers
    candidates: Integers
    merits: Floats
    best_items: Integers
    best_merits: Floats


class State(NamedTuple):
    now: Any  # a STANDING record
    evidence: Evidence
    stock: Stock
    work: Workspace
    group_counts: Integers
    is_closed: Flags


def new_state(plan: Plan) -> State:
    items, nodes, groups = len(plan.order.twins), len(plan.tables.nodes), len(plan.ties.groups)
    kinds, cells = plan.tables.series.shape[:2]
    sizes, choices = np.diff(plan.order.area_starts), plan.settings["randomesque"]
    return State(
        now=apart(1, STANDING)[0],
        evidence=Evidence(
            trail=apart(plan.settings["max_items"] + 1, TURN),
            sums=apart(kinds * cells * 2 * TERMS, float).reshape(kinds, cells, 2 * TERMS),
            summed=apart(kinds * cells, np.int32).reshape(kinds, cells),
            weights=apart(nodes, float),
            prior_weights=apart(nodes, float),
        ),
        stock=Stock(
            apart(items, np.uint8), np.arange(len(sizes), dtype=np.int32).repeat(sizes), apart(len(sizes), AREA)
        ),
        work=Workspace(
            shelf=apart(items, np.int32),
            candidates=apart(items, np.int32),
            merits=apart(items, float),
            best_items=apart(choices, np.int32),
            best_merits=apart(choices, float),
        ),
        group_counts=apart(groups, np.int32),
        is_closed=apart(groups, bool),
    )


def apart(count: int, dtype: Any) -> Any:
    """Zeros on cache lines of their own, so that threads do not slow each other down."""
    size = count * np.dtype(dtype).itemsize
    memory = np.zeros(size + 256, np.uint8)
    start = 64 + -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype)


@inner_kernel
def set_bar(stock: Stock, item: int, bar: int, is_on: bool) -> None:
    before = stock.bars[item]
    after = before | bar if is_on else before & ~bar
    stock.bars[item] = after
    if (before == 0) != (after == 0):
        area = stock.areas[stock.area_of[item]]
        area.supply += 1 if after == 0 else -1
        area.is_stale = True
