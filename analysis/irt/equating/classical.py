"""Equating from observed score frequencies, with no response model."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import batched

import numpy as np
from threadpoolctl import threadpool_limits

from analysis.irt.arrays import Floats
from analysis.irt.compiled import map_threads
from analysis.irt.equating import linear
from analysis.irt.equating.designs import EquatingDesign
from analysis.irt.equating.methods import ANCHOR_METHODS, GROUP_METHODS, MAX_REPLICATIONS, PERCENTILE_METHODS
from analysis.irt.equating.percentiles import equipercentile, equipercentile_errors
from analysis.irt.equating.result import Equating
from analysis.irt.equating.smoothing import LogLinear
from itembank.errors import Refusal


def equate_classically(
    design: EquatingDesign,
    method: str,
    *,
    degree: int | None = None,
    weight: float | None = None,
    replications: int = 0,
    seed: int = 0,
    at: Floats | None = None,
) -> Equating:
    """Equate the design's new form to its base form, by the formulas of Kolen and Brennan (2004).

    Single and random groups take `mean`, `linear` or `equipercentile`. Anchor designs take `tucker`, `levine`,
    `levine-true`, `chained-linear`, `chained-equipercentile` or `frequency-estimation`. Any design takes
    `circle-arc` and `identity`, which suit small groups.

    `degree` presmooths the frequencies of a percentile method by a log-linear model that keeps that many moments.
    `weight` is the new form's group's share of the synthetic population; by default, its share of the candidates.
    `replications` gives bootstrap errors. Without them, only unsmoothed `equipercentile` for random groups has
    errors, from Lord's formula. `at` equates these scores in place of every raw score.
    """
    _check(design, method, degree, weight, replications)
    share = design.new.sum() / (design.new.sum() + design.base.sum()) if weight is None else weight
    scores = np.arange(len(design.new), dtype=float) if at is None else at
    tables = (design.new, design.base)
    smoothers = [] if degree is None else [LogLinear(table, design.possible(table), degree) for table in tables]

    def convert(sample: EquatingDesign) -> Floats:
        if smoothers:
            sample = replace(sample, new=smoothers[0].smooth(sample.new), base=smoothers[1].smooth(sample.base))
        return _equivalents(sample, method, share, scores)

    equivalents, errors = convert(design), None
    if replications:
        errors = np.broadcast_to(_bootstrap(design, convert, replications, seed), scores.shape)
    elif (method, degree, design.name) == ("equipercentile", None, "random groups"):
        errors = equipercentile_errors(design.new[:, 0], design.base[:, 0], scores)
    return Equating(method, equivalents, errors=errors)


def _check(design: EquatingDesign, method: str, degree: int | None, weight: float | None, replications: int) -> None:
    methods = ANCHOR_METHODS if design.has_anchor else GROUP_METHODS
    if method not in methods:
        raise Refusal(f"With {design.name}, the method must be one of {', '.join(methods)}, not {method!r}.")
    if degree is not None and method not in PERCENTILE_METHODS:
        raise Refusal(f"Presmoothing applies only to {', '.join(PERCENTILE_METHODS)}.")
    if weight is not None and not 0 <= weight <= 1:
        raise Refusal(f"The new group's weight must be from 0 to 1, not {weight}.")
    if replications and not 2 <= replications <= MAX_REPLICATIONS:
        raise Refusal(f"The bootstrap takes from 2 to {MAX_REPLICATIONS:,} replications, not {replications:,}.")


def _equivalents(design: EquatingDesign, method: str, weight: float, scores: Floats) -> Floats:
    new, base = design.new, design.base
    match method:
        case "identity":
            return scores * (len(base) - 1) / (len(new) - 1)
        case "circle-arc":
            return _circle_arc(design, scores)
        case "equipercentile":
            return equipercentile(new[:, 0], base[:, 0], scores)
        case "chained-equipercentile":
            on_anchor = equipercentile(new.sum(axis=1), new.sum(axis=0), scores)
            return equipercentile(base.sum(axis=0), base.sum(axis=1), on_anchor)
        case "frequency-estimation":
            anchors = weight * new.sum(axis=0) / new.sum() + (1 - weight) * base.sum(axis=0) / base.sum()
            return equipercentile(_reweighted(new, anchors), _reweighted(base, anchors), scores)
    slope, intercept = _line(design, method, weight)
    return slope * scores + intercept


def _line(design: EquatingDesign, method: str, weight: float) -> linear.Line:
    new, base = linear.moments(design.new), linear.moments(design.base)
    match method:
        case "tucker":
            return linear.tucker(new, base, weight)
        case "levine":
            return linear.levine(new, base, weight, design.internal)
        case "levine-true":
            return linear.levine_true(new, base, design.internal)
    return {"mean": linear.mean, "linear": linear.linear, "chained-linear": linear.chained}[method](new, base)


def _reweighted(table: Floats, anchors: Floats) -> Floats:
    """The score distribution of a group with these anchor shares. An unseen anchor score borrows the nearest."""
    counts = table.sum(axis=0)
    seen = np.flatnonzero(counts > 0)
    nearest = seen[abs(np.arange(len(counts))[:, None] - seen).argmin(axis=1)]
    return table @ np.bincount(nearest, anchors / counts[nearest], len(counts))


def _circle_arc(design: EquatingDesign, scores: Floats) -> Floats:
    """Livingston and Kim's (2009) simplified arc, through both ends of the scales and the equated mean."""
    new, base = linear.moments(design.new), linear.moments(design.base)
    slope, intercept = (linear.chained if design.has_anchor else linear.mean)(new, base)
    top = len(design.new) - 1
    ratio = (len(design.base) - 1) / top
    rise = (slope - ratio) * new.mean + intercept
    if abs(rise) < 1e-9:
        return ratio * scores
    # The circle's centre is this far from the middle of the chord, on the side away from the arc.
    depth = (new.mean * (top - new.mean) - rise**2) / (2 * abs(rise))
    if depth * ratio < top / 2:
        raise Refusal("The forms differ too much in difficulty for a circle-arc: it would not rise throughout.")
    return ratio * scores + np.sign(rise) * (np.sqrt(depth**2 + scores * (top - scores)) - depth)


def _bootstrap(
    design: EquatingDesign, convert: Callable[[EquatingDesign], Floats], replications: int, seed: int
) -> Floats:
    """The SD over resamples. A few may be too degenerate to equate; more than one in twenty leaves errors unknown."""

    def replicate(numbers: tuple[int, ...]) -> list[Floats]:
        rng, tables = np.random.default_rng([seed, numbers[0]]), []
        for _ in numbers:
            with suppress(Refusal):
                tables.append(convert(design.resampled(rng)))
        return tables

    blocks = batched(range(replications), 100, strict=False)
    # The matrices are too small for BLAS's threads to pay their way.
    with threadpool_limits(1, user_api="blas"):
        tables = [table for block in map_threads(replicate, blocks) for table in block]
    return np.std(tables, axis=0, ddof=1) if len(tables) >= 0.95 * replications else np.array([np.nan])
