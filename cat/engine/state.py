"""What the kernels work on: a pool packed under its rules, and the state of one sitting."""

from typing import Any, NamedTuple

import numpy as np

from analysis.irt.arrays import Flags, Floats, Integers
from analysis.irt.compiled import kernel

OWEN_ML, EAP, ML = 0, 1, 2
NO_ITEM = -1
TERMS = 8
SLICES_PER_CELL = 8

# The step allocates nothing, so it does without reference counts. Those, and passing a `Plan` in calls that are not
# inlined, would cost more than its arithmetic.
_OPTIONS = {"_nrt": False, "fastmath": {"contract", "reassoc", "nsz"}, "forceinline": True}
entry_kernel = kernel(**_OPTIONS)
# Only other kernels may call these: leaving out the entry from Python shortens the time to compile.
inner_kernel = kernel(**_OPTIONS, no_cpython_wrapper=True, no_cfunc_wrapper=True)


class Plan(NamedTuple):
    """A pool under its rules. Items are in order of area and then of parameters; no sitting changes any of it.

    The estimator's range, `low` to `high`, is cut into equal cells. `polynomials` (cell x item x score) holds `TERMS`
    coefficients for the slope of the log-likelihood, and as many for the information. Each cell is cut into slices,
    and `ranking` (slice x item) lists each area's items by `ceilings`, the most information that they reach there.
    """

    estimator: int
    cut: float
    min_items: int
    max_items: int
    randomesque: int
    stop_z: float
    stop_se: float
    prior_mean: float
    prior_sd: float
    is_rasch: bool
    has_guessing: bool
    low: float
    high: float
    cells_per_unit: float
    shares: Floats
    area_starts: Integers
    a: Floats
    b: Floats
    c: Floats
    twins: Integers  # item x 2: where the run of items with the same area and parameters starts and ends
    polynomials: Floats
    ranking: Integers
    ceilings: Floats
    nodes: Floats
    prior_weights: Floats
    likelihoods: Floats  # item x score x node


STANDING = np.dtype(
    [
        ("key", np.uint64),
        ("length", np.int64),
        ("total_score", np.int64),
        ("gave_way", np.int64),
        ("theta", np.float64),
        ("se", np.float64),
        ("rescale", np.float64),
        ("ran_out", np.bool_),
    ],
    align=True,
)


class State(NamedTuple):
    """One sitting so far. `items[now.length]` is the item that awaits an answer.

    Under the Rasch model each area's stretch of `shelf` holds its available items in order of difficulty, on both
    sides of a gap (`gap_starts` to `gap_ends`) that follows the estimate.
    """

    now: Any  # a STANDING record
    items: Integers
    scores: Integers
    area_counts: Integers
    available: Flags
    area_supply: Integers
    shelf: Integers
    gap_starts: Integers
    gap_ends: Integers
    best_items: Integers
    best_information: Floats
    sums: Floats  # cell x coefficient: the polynomials of the first `summed[cell]` answers, added up
    summed: Integers
    weights: Floats


def new_state(plan: Plan) -> State:
    items, areas, cells = len(plan.b), len(plan.shares), len(plan.polynomials)
    return State(
        now=_apart(1, STANDING)[0],
        items=_apart(plan.max_items, np.int32),
        scores=_apart(plan.max_items, np.int8),
        area_counts=_apart(areas, np.int32),
        available=_apart(items, np.bool_),
        area_supply=_apart(areas, np.int32),
        shelf=_apart(items, np.int32),
        gap_starts=_apart(areas, np.int32),
        gap_ends=_apart(areas, np.int32),
        best_items=_apart(plan.randomesque, np.int32),
        best_information=_apart(plan.randomesque, np.float64),
        sums=_apart(cells * 2 * TERMS, np.float64).reshape(cells, 2 * TERMS),
        summed=_apart(cells, np.int32),
        weights=_apart(len(plan.nodes), np.float64),
    )


def _apart(count: int, dtype: Any) -> Any:
    """Zeros on cache lines of their own, so that threads do not slow each other down."""
    size = count * np.dtype(dtype).itemsize
    memory = np.zeros(size + 256, np.uint8)
    start = 64 + -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype)


@inner_kernel
def locate(plan: Plan, theta: float) -> tuple[int, float]:
    """The cell that holds `theta`, and the place within it, from -0.5 to 0.5."""
    place = (theta - plan.low) * plan.cells_per_unit
    cell = max(min(int(place), len(plan.polynomials) - 1), 0)
    return cell, place - 0.5 - cell


@inner_kernel
def polynomial(terms: Floats, first: int, x: float) -> float:
    """The polynomial whose coefficients start at `terms[first]`, by Estrin's scheme, which waits less than Horner's."""
    square = x * x
    lower = terms[first] + x * terms[first + 1] + square * (terms[first + 2] + x * terms[first + 3])
    upper = terms[first + 4] + x * terms[first + 5] + square * (terms[first + 6] + x * terms[first + 7])
    return lower + square * square * upper


@inner_kernel
def derivative(terms: Floats, x: float) -> float:
    square = x * x
    lower = terms[1] + x * (2 * terms[2]) + square * (3 * terms[3] + x * (4 * terms[4]))
    upper = 5 * terms[5] + x * (6 * terms[6]) + square * (7 * terms[7])
    return lower + square * square * upper
