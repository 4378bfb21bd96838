"""The test characteristic curve, in both directions."""

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Floats
from analysis.irt.items import Items
from analysis.irt.scoring.abilities import search_grid
from itembank.errors import Refusal

MAX_RAW_SCORE = 5000
ROUNDING = 1e-9
CELLS_PER_BLOCK = 500_000


def maximum_score(items: Items) -> int:
    """The highest raw score. Refuses items whose scores cannot be counted in whole points."""
    if not len(items):
        raise Refusal("A form needs at least one scored item.")
    scores = items.category_scores
    for item in np.flatnonzero(((scores < 0) | (scores != np.rint(scores))).any(axis=1))[:1]:
        raise Refusal(f"Raw scores need whole points of 0 or more, which item {items.codes[item]} does not give.")
    if (maximum := int(scores.max(axis=1).sum())) > MAX_RAW_SCORE:
        raise Refusal(f"A form of {maximum:,} raw points is over the limit of {MAX_RAW_SCORE:,}.")
    return maximum


def expected_score(items: Items, theta: ArrayLike) -> Floats:
    """The raw score expected on these items at each theta, such as on a reference form. NaN stays NaN."""
    distinct, positions = np.unique(np.asarray(theta, dtype=float).ravel(), return_inverse=True)
    return np.concatenate([items.expected_scores(block).sum(axis=1) for block in _blocks(items, distinct)])[positions]


def score_moments(items: Items, theta: Floats) -> Floats:
    """The raw score's mean, its variance and the slope of its mean, as 3 x theta."""

    def moments(block: Floats) -> list[Floats]:
        p, first, _ = items.terms(block)
        means = np.einsum("tik,ik->ti", p, items.category_scores)
        deviations = items.category_scores - means[:, :, None]
        return [means.sum(axis=1), *(np.einsum("tik,tik,tik->t", p, deviations, by) for by in (deviations, first))]

    return np.hstack([np.array(moments(block)) for block in _blocks(items, theta)])


def _blocks(items: Items, theta: Floats) -> list[Floats]:
    return np.array_split(theta, 1 + len(theta) * items.category_scores.size // CELLS_PER_BLOCK)


def rising_stretch(*forms: Items) -> Floats:
    """Points over which every form's expected score rises: the whole scale, unless some slopes are negative."""
    grid = search_grid(forms[0])
    reach = (grid[-1] - grid[0]) * np.array([1.0, 4.0, 16.0, 64.0])
    grid = np.concatenate([grid[0] - reach[::-1], grid, grid[-1] + reach])
    rises = np.array([np.diff(expected_score(form, grid)) for form in forms]).min(axis=0)
    steepest = int(np.argmax(rises / np.diff(grid)))
    if rises[steepest] <= ROUNDING:
        raise Refusal("The expected score does not rise with ability. Check the signs of the slopes.")
    falls = np.flatnonzero(rises < -ROUNDING)
    return grid[falls[falls < steepest].max(initial=-1) + 1 : falls[falls > steepest].min(initial=len(rises)) + 1]


def theta_at_score(items: Items, scores: ArrayLike, grid: Floats | None = None) -> Floats:
    """The theta at which each raw score is expected, or NaN where there is none: at or below chance, or at the top."""
    scores = np.asarray(scores, dtype=float).ravel()
    grid = rising_stretch(items) if grid is None else grid
    curve = np.maximum.accumulate(expected_score(items, grid))
    reachable = (scores > curve[0] + ROUNDING) & (scores < curve[-1] - ROUNDING)
    targets = scores[reachable]
    above = np.searchsorted(curve, targets)
    low, high, theta = grid[above - 1], grid[above], np.interp(targets, curve, grid)
    pending = np.arange(len(targets))
    for _ in range(100):
        mean, _variance, slope = score_moments(items, theta[pending])
        short = targets[pending] - mean
        unsettled = abs(short) > ROUNDING / 10
        pending, short, slope = pending[unsettled], short[unsettled], slope[unsettled]
        if not len(pending):
            break
        low[pending[short > 0]], high[pending[short < 0]] = theta[pending[short > 0]], theta[pending[short < 0]]
        newton = theta[pending] + short / np.maximum(slope, 1e-100)
        inside = (low[pending] < newton) & (newton < high[pending])
        theta[pending] = np.where(inside, newton, (low[pending] + high[pending]) / 2)
    found = np.full(len(scores), np.nan)
    found[reachable] = theta
    return found
