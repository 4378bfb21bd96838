"""Maximises the marginal log posterior: EM steps, corrected by limited-memory BFGS.

Plain EM is slowest along the shift and the stretch of the whole scale, which only the reference group or the anchors
resist. Its step is therefore extended along those two, which is parameter expansion to first order. BFGS then learns
whatever else is slow, such as a weak link between groups.
"""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analysis.irt.arrays import Flags, Floats, Progress
from analysis.irt.calibration.latent import Grid
from analysis.irt.calibration.likelihood import Likelihood, Point, joined

TOLERANCE = 5e-6
MAX_CYCLES = 1000
_MEMORY = 30
_HALVINGS = 12
_RIDGE = 1e-4
_NOISE = 1e-11  # relative rounding and truncation in the objective


class Solution(NamedTuple):
    point: Point
    converged: bool
    cycles: int


def invert_blocks(blocks: Floats, free: Flags) -> Floats:
    """Invert each member's block over its free parameters, leaving zeros for the rest."""
    both, identity = free[:, :, None] & free[:, None, :], np.eye(free.shape[1])
    return np.linalg.inv(np.where(both, blocks + _RIDGE * identity, identity)) * both


def multiply_blocks(likelihood: Likelihood, blocks: Sequence[Floats], vector: Floats) -> Floats:
    pairs = zip(blocks, likelihood.split(vector), strict=True)
    return joined([np.einsum("npr,nr->np", block, part) for block, part in pairs])


class ExpandedStep:
    """Turns a gradient into the step of parameter-expanded EM."""

    def __init__(self, likelihood: Likelihood, point: Point) -> None:
        gradient = point.gradient
        pinned = np.where(gradient > 0, point.x >= likelihood.upper, point.x <= likelihood.lower)
        self.likelihood, self.free = likelihood, likelihood.free & ~pinned
        self.inverses, drifts, resistance = [], [], _RIDGE * np.eye(2)
        by_batch = likelihood.batches, point.terms, likelihood.split(point.x), likelihood.split(self.free)
        for batch, terms, x, free in zip(*by_batch, strict=True):
            self.inverses.append(invert_blocks(terms.information + terms.prior_curvature, free))
            drift = batch.drifts(x)
            moved, held = drift * free[:, :, None], drift * ~free[:, :, None]
            resistance += np.einsum("npi,npj->ij", held, terms.information @ held)
            resistance += np.einsum("npi,npj->ij", moved, terms.prior_curvature @ moved)
            drifts.append(moved.reshape(-1, 2))
        self.drifts, self.compliance = np.concatenate(drifts), np.linalg.inv(resistance)

    def __call__(self, gradient: Floats) -> Floats:
        expansion = self.drifts @ (self.compliance @ (gradient @ self.drifts))
        return multiply_blocks(self.likelihood, self.inverses, gradient) + expansion

    def rough_errors(self) -> Floats:
        """The standard errors that the parameters would have if every ability were known."""
        return np.sqrt(joined([np.einsum("npp->np", inverse) for inverse in self.inverses]))


def maximise(likelihood: Likelihood, x: Floats, grid: Grid, progress: Progress) -> Solution:
    point = likelihood.evaluate(x, grid)
    history: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY)
    done = 0.0
    for cycle in range(1, MAX_CYCLES + 1):
        expanded = ExpandedStep(likelihood, point)
        step = _corrected_step(expanded, point.gradient, history)
        change = float(np.max(np.abs(step) / np.maximum(expanded.rough_errors(), 1)))
        grid = likelihood.suitable_grid(point)
        if change < TOLERANCE and grid == point.grid:
            return Solution(point, True, cycle)
        done = max(done, min(math.log(max(change, TOLERANCE)) / math.log(TOLERANCE), 1))
        progress(done, f"Cycle {cycle}")
        better = _search(likelihood, point, step, grid, halvings=2 if history else _HALVINGS)
        if better is None:
            if not history:
                break
            history.clear()
            continue
        if better.grid == point.grid:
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
        if trial.objective >= point.objective - _NOISE * abs(point.objective):
            return trial
        if grid != point.grid:
            return likelihood.evaluate(point.x, grid)  # objectives on two grids may differ by more than the gain
    return None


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
