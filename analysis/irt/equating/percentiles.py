"""Equipercentile equating, with each whole score spread evenly over half a point on either side."""

import numpy as np

from analysis.irt.arrays import Floats


def equipercentile(new: Floats, base: Floats, scores: Floats) -> Floats:
    """The base scores with the same percentile ranks as `scores`.

    `new` and `base` are frequencies with any totals. A rank that falls in a gap of the base distribution takes
    the gap's middle; ranks of 0 and 100 take the ends of the scale.
    """
    new, base = new / new.sum(), base / base.sum()
    # Each half is counted from its own end, since 1 - p loses the tiny tails of a long test.
    below, above = _share_below(new, scores), _share_below(new[::-1], len(new) - 1 - scores)
    return np.where(below <= above, _score_at(base, below), len(base) - 1 - _score_at(base[::-1], above))


def equipercentile_errors(new: Floats, base: Floats, scores: Floats) -> Floats:
    """Lord's (1982) standard errors for random groups without smoothing, from counts."""
    rank = _share_below(new / new.sum(), scores)
    upper = np.cumsum(base) / base.sum()
    step = np.minimum(np.searchsorted(upper, rank, side="right"), np.flatnonzero(base)[-1])
    share = base[step] / base.sum()
    within = (upper[step] - rank) * (rank - upper[step] + share) / (base.sum() * share)
    return np.sqrt(np.maximum(rank * (1 - rank) * (1 / new.sum() + 1 / base.sum()) - within, 0)) / share


def _cumulative(shares: Floats) -> Floats:
    return np.concatenate([[0.0], np.cumsum(shares)])


def _share_below(shares: Floats, scores: Floats) -> Floats:
    return np.interp(scores, np.arange(len(shares) + 1) - 0.5, _cumulative(shares))


def _score_at(shares: Floats, ranks: Floats) -> Floats:
    cumulative, total = _cumulative(shares), np.zeros(len(ranks))
    for nudge in (1 - 1e-12, 1 + 1e-12):
        score = np.minimum(np.maximum(np.searchsorted(cumulative, ranks * nudge) - 1, 0), len(shares) - 1)
        total += score - 0.5 + np.minimum((ranks - cumulative[score]) / np.maximum(shares[score], 1e-300), 1.0)
    return total / 2
