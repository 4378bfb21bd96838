"""A pool packed under its rules, as the kernels read it. No sitting changes any of it."""

from typing import Any, NamedTuple

import numpy as np

from analysis.irt.arrays import Floats, Integers
from analysis.irt.compiled import kernel

ESTIMATORS = ("owen-ml", "eap", "map", "ml", "wle")
OWEN_ML, EAP, MAP, ML, WLE = range(len(ESTIMATORS))
SELECTIONS = ("information", "cut", "posterior", "kullback-leibler", "probability", "stratified")
INFORMATION, AT_CUT, POSTERIOR, DIVERGENCE, PROBABILITY, STRATIFIED = range(len(SELECTIONS))
ENDINGS = (None, "length", "confidence", "se", "sprt", "glr", "all", "ran-out", "time")
GOING_ON, LENGTH, CONFIDENCE, ERROR, SPRT, GLR, JOINT, RAN_OUT, TIME = range(len(ENDINGS))
# How the best items are found: by walking a shelf, down a ranking, or by weighing every item.
BY_SHELF, BY_RANKING, BY_MERIT = range(3)

NO_ITEM = -1
TERMS = 8
SLICES_PER_CELL = 16
MAIN, EXTRA = 0, 1

# The step allocates nothing, so it does without reference counts. Those, and passing tables in calls that are not
# inlined, would cost more than its arithmetic.
_OPTIONS = {"_nrt": False, "fastmath": {"contract", "reassoc", "nsz"}}
entry_kernel = kernel(**_OPTIONS)
# Only other kernels may call these: leaving out the entry from Python shortens the time to compile.
_INNER = {**_OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
inner_kernel = kernel(**_INNER, forceinline=True)


def record(**fields: Any) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


SETTINGS = record(
    cut=float,
    low=float,
    high=float,
    cells_per_unit=float,
    selection_value=float,  # z, the target or the number of strata
    cells=int,
    estimator=int,
    selection=int,
    search=int,
    min_items=int,
    max_items=int,
    staged_items=int,  # the length over which the strata are gone through
    randomesque=int,
    set_min=int,
    set_max=int,
    passing_streak=int,  # the latest estimates that must all pass in a test that is cut short
    has_guessing=bool,
    keeps_weights=bool,
    has_ties=bool,  # some items are enemies, in a set or counted
    has_bars=bool,  # some bars change in the course of a test
    is_shadow=bool,
)
# `ending` is GOING_ON where the next rule must hold as well.
STOP = record(rule=int, ending=int, value=float, upper=float, lower=float)
# Each family of groups is a run of these. Its last holds the items that are in none of the others.
GROUP = record(least=np.int32, most=np.int32)


class Tables(NamedTuple):
    """Each item has a row for each of its scores, from `rows[item]`.

    The estimator's range is cut into equal cells. `series` (kind x cell x row) holds two polynomials of `TERMS`
    coefficients: the log-likelihood's slope and the information (`MAIN`), or, where the rules need them, the
    log-likelihood and Warm's J (`EXTRA`).
    """

    rows: Integers
    series: Floats
    parameters: Floats  # (a, b, c) x item
    nodes: Floats
    likelihoods: Floats  # row x node


class Order(NamedTuple):
    """What finds the best items. They are in order of area, and then of difficulty.

    Each cell is cut into slices, and `ranking` (slice x item) lists each area's items by `ceilings`, the most
    information that they reach there. `merit_terms` has a column for each item, and is laid out in merits.py.
    """

    shares: Floats
    area_starts: Integers
    twins: Integers  # item x 2: where the run of items with the same area and parameters starts and ends
    ranking: Integers
    ceilings: Floats
    merit_terms: Floats


class Ties(NamedTuple):
    """What ties one item's chances to another's. List n of `lists` runs from `list_starts[n]` to the next start.

    List i holds the numbers of the lists of enemies that item i is in. Later lists hold items.
    """

    lists: Integers
    list_starts: Integers
    stimulus: Integers  # the list that holds the item's set, or -1
    membership: Integers  # family x item: the item's group
    family_starts: Integers
    groups: Any  # GROUP records


class Plan(NamedTuple):
    settings: Any  # a SETTINGS record
    tables: Tables
    order: Order
    ties: Ties
    cuts: Floats
    stops: Any  # STOP records
    bands: Floats
    admission: Floats  # band x item: Sympson-Hetter's chance that the item may be given


@inner_kernel
def locate(settings: Any, theta: float) -> tuple[int, float]:
    """The cell that holds `theta`, and the place within it, from -0.5 to 0.5."""
    place = (theta - settings.low) * settings.cells_per_unit
    cell = max(min(int(place), settings.cells - 1), 0)
    return cell, place - 0.5 - cell


@inner_kernel
def polynomial(terms: Floats, first: int, x: float) -> float:
    """The polynomial whose coefficients start at `terms[first]`, by Estrin's scheme, which waits less than Horner's."""
    square = x * x
    lower = terms[first] + x * terms[first + 1] + square * (terms[first + 2] + x * terms[first + 3])
    upper = terms[first + 4] + x * terms[first + 5] + square * (terms[first + 6] + x * terms[first + 7])
    return lower + square * square * upper


@inner_kernel
def derivative(terms: Floats, first: int, x: float) -> float:
    square = x * x
    lower = terms[first + 1] + x * (2 * terms[first + 2]) + square * (3 * terms[first + 3] + x * (4 * terms[first + 4]))
    upper = 5 * terms[first + 5] + x * (6 * terms[first + 6]) + square * (7 * terms[first + 7])
    return lower + square * square * upper
