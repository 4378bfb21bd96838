"""Maximises the marginal log posterior: steps of parameter-expanded EM, corrected by limited-memory BFGS."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analysis.irt.arrays import Floats, Progress
from analysis.irt.calibration.expansion import ExpandedStep
from analysis.irt.calibration.latent import Grid
from analysis.irt.calibration.likelihood import Likelihood, Point

TOLERANCE = 1e-5
MAX_CYCLES = 1000
_MEMORY = 30
_BOLD_HALVINGS, _PLAIN_HALVINGS = 3, 15
# Far from the maximum the objective is not quadratic, and what BFGS learnt there would mislead it for long.
_EARLY_CYCLES, _NEAR = 8, 0.1
_NOISE = 1e-9  # in the objective, for each candidate, from rounding and from the ends of posteriors


class Solution(NamedTuple):
    point: Point
    converged: bool
    cycles: int


def maximise(likelihood: Likelihood, x: Floats, grid: Grid, progress: Progress) -> Solution:
    point = likelihood.evaluate(x, grid)
    history: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY)
    done, near = 0.0, False
    for cycle in range(1, MAX_CYCLES + 1):
        expanded = ExpandedStep(likelihood, point)
        step = _corrected_step(expanded, point.gradient, history)
        change = float(np.max(np.abs(step) / np.maximum(expanded.rough_errors(), 1)))
        grid = likelihood.suitable_grid(point)
        if change < TOLERANCE and grid == point.grid:
            return Solution(point, True, cycle)
        done = max(done, min(math.log(max(change, TOLERANCE)) / math.log(TOLERANCE), 1))
        progress(done, f"Cycle {cycle}")
        better = _search(likelihood, point, _within_reach(likelihood, step), grid, _BOLD_HALVINGS)
        if better is None:
            history.clear()
            plain = likelihood.multiply(expanded.inverses, point.gradient)
            better = _search(likelihood, point, plain, grid, _PLAIN_HALVINGS)
        if better is None:
            break
        near = near or cycle >= _EARLY_CYCLES or np.abs(better.x - point.x).max() < _NEAR
        if near and better.grid == point.grid:
            history.append((better.x - point.x, point.gradient - better.gradient))
        point = better
    return Solution(point, False, cycle)


def _corrected_step(expanded: ExpandedStep, gradient: Floats, history: Sequence[tuple[Floats, Floats]]) -> Floats:
    """The two-loop recursion of L-BFGS, over the parameters that are free now."""
    remainder, used = gradient * expanded.free, []
    for move, change in reversed(history):
        move, change = move * expanded.free, change * expanded.free
        curvature = move @ change
        if curvature > 0:
            share = move @ remainder / curvature
            remainder = remainder - share * change
            used.append((move, change, curvature, share))
    step = expanded(remainder)
    for move, change, curvature, share in reversed(used):
        step += move * (share - change @ step / curvature)
    return step


def _search(likelihood: Likelihood, point: Point, step: Floats, grid: Grid, halvings: int) -> Point | None:
    """Halve the step until the objective does not fall."""
    step = _restrained(likelihood, point.x, step)
    for halving in range(halvings + 1):
        trial = likelihood.evaluate(np.clip(point.x + step / 2**halving, likelihood.lower, likelihood.upper), grid)
        if trial.objective >= point.objective - _NOISE * (len(likelihood.responses.groups) + 100):
            return trial
        if grid != point.grid:
            return likelihood.evaluate(point.x, grid)  # objectives on two grids may differ by more than the gain
    return None


def _within_reach(likelihood: Likelihood, step: Floats) -> Floats:
    """Groups carry their items with them, so if any would go too far the whole step is shortened."""
    return step / max(np.abs(likelihood.split(step)[-1] / likelihood.groups.longest_step).max(), 1)


def _restrained(likelihood: Likelihood, x: Floats, step: Floats) -> Floats:
    """Shorten each member's own step as far as it needs, so that one wild item does not hold back the others."""
    step = step.copy()
    for batch, values, own in zip(likelihood.batches, likelihood.split(x), likelihood.split(step), strict=True):
        own /= np.maximum(np.abs(own / batch.longest_step).max(axis=1, keepdims=True), 1)
        for _ in range(60):
            feasible = batch.feasible(values + 1.25 * own)
            if feasible.all():
                break
            own[~feasible] /= 2
    return step
