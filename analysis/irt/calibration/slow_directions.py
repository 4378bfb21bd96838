"""Standard errors where the information matrix is too large to form.

Each item's own block misses the doubt that items share, such as that about the scale itself. This lies along a few
directions, which Lanczos iteration finds. Each product with the information is a difference of two gradients.
"""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from analysis.irt.arrays import Floats
from analysis.irt.calibration.expansion import ExpandedStep
from analysis.irt.calibration.likelihood import Likelihood, Point, block_diagonal, joined

FLAT = 1e-6  # the share of its information under which a direction counts as undetermined
_MAX_DIRECTIONS = 80
_SETTLED, _PATIENCE = 0.005, 4  # stop when no variance has moved by this share over so many directions
_NUDGE = 1e-4


def with_slow_directions(likelihood: Likelihood, point: Point, blocks: list[Floats]) -> list[Floats]:
    """Add the shared doubt to `blocks`, the covariances that each member would have if all the others were known."""
    usable = [np.nan_to_num(block) for block in blocks]
    variances = [block_diagonal(usable)]
    modes, gains = np.zeros((len(point.x), 0)), np.zeros(0)
    for directions, products in islice(_lanczos(likelihood, point, usable), _MAX_DIRECTIONS):
        values, vectors = np.linalg.eigh(directions @ products.T)
        modes, gains = directions.T @ vectors, 1 / np.maximum(values, FLAT) - 1
        variances.append(variances[0] + modes**2 @ gains)
        if len(gains) > _PATIENCE + 1 and np.allclose(variances[-1 - _PATIENCE], variances[-1], _SETTLED, 0):
            break
    shared = likelihood.split(modes)
    return [block + (own * gains) @ own.transpose(0, 2, 1) for block, own in zip(blocks, shared, strict=True)]


def _lanczos(likelihood: Likelihood, point: Point, blocks: list[Floats]) -> Iterator[tuple[Floats, Floats]]:
    """Ever more directions, orthonormal under the inverse of `blocks`, and the information's product with each.

    A direction's dual is its product with that inverse.
    """
    directions: list[Floats] = []
    duals: list[Floats] = []
    products: list[Floats] = []
    dual = _first_dual(likelihood, point, blocks)
    while True:
        for earlier, earlier_dual in 2 * list(zip(directions, duals, strict=True)):  # once leaves too much rounding
            dual = dual - (earlier @ dual) * earlier_dual
        direction = likelihood.multiply(blocks, dual)
        length = math.sqrt(max(float(direction @ dual), 0))
        if not length > FLAT:
            return
        directions.append(direction / length)
        duals.append(dual / length)
        nudge = _NUDGE / np.abs(directions[-1]).max()
        dual = (point.gradient - likelihood.evaluate(point.x + nudge * directions[-1], point.grid).gradient) / nudge
        products.append(dual)
        yield np.array(directions), np.array(products)


def _first_dual(likelihood: Likelihood, point: Point, blocks: list[Floats]) -> Floats:
    """Half the drift of the whole scale, which is always slow, and half noise, which holds whatever else is."""
    drifts = joined([drift.sum(axis=2) for drift in ExpandedStep(likelihood, point).drifts])
    drift = likelihood.multiply([terms.information for terms in point.terms], drifts)
    errors, noise = np.sqrt(block_diagonal(blocks)), np.random.default_rng(0).standard_normal(len(drift))
    noise *= np.linalg.norm(drift * errors) / np.linalg.norm(noise)
    return drift + np.where(errors > 0, noise / errors, 0)
