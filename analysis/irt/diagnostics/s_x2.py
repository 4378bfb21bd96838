"""Orlando and Thissen's S-X2: observed against expected item scores at each total score."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from analysis.irt.arrays import Floats, Integers
from analysis.irt.diagnostics.criterion import Booklet, Criterion
from analysis.irt.diagnostics.tallies import ratio, root
from analysis.irt.item import UNIT_SLOPE_MODELS, Item
from analysis.irt.items import Items
from analysis.irt.population import Population
from analysis.irt.scores import Scores
from analysis.irt.scoring.abilities import checked_scores
from itembank.errors import Refusal

MAX_BOOKLETS = 50


@dataclass(frozen=True)
class SummedScoreFit:
    """One entry per item. `rmsea`, sqrt(max(statistic - df, 0) / (df (n - 1))), is the size of the misfit."""

    statistic: Floats
    df: Floats
    p_value: Floats
    rmsea: Floats


def s_x2(
    scores: Scores | ArrayLike, items: Items, population: Population, *, min_expected: float = 1.0
) -> SummedScoreFit:
    """S-X2, in Kang and Chen's form for several score points, summed over the 50 largest booklets.

    A total score that only one candidate has joins the next. Totals are then merged until each expects `min_expected`
    candidates on both sides of the item's most even split, and neighbouring item scores until each cell does.
    """
    if any(item.model == "nominal" for item in items):
        raise Refusal("S-X2 needs ordered scores, which nominal items do not have.")
    return booklet_fit(Criterion.of(checked_scores(scores, items)).booklets, items, population, min_expected)


def booklet_fit(
    booklets: list[Booklet], items: Items, population: Population, min_expected: float = 1.0
) -> SummedScoreFit:
    statistic, cells, size = np.zeros((3, len(items)))
    by_point = items.probabilities(population.theta).transpose(1, 2, 0)
    for booklet in booklets[:MAX_BOOKLETS]:
        curves = [by_point[item, : items.curves.categories[item]] for item in booklet.items]
        totals = booklet.matrix.sum(axis=1, dtype=np.int64)
        joints = _joint_distributions(curves, population.weights[None])
        for item, answers, joint in zip(booklet.items, booklet.matrix.T, joints, strict=True):
            observed = np.bincount(totals * joint.shape[1] + answers, minlength=joint.size).reshape(joint.shape)
            chi_square, free = _pearson(observed[1:-1], joint[1:-1], min_expected)
            statistic[item] += chi_square
            cells[item] += free
            size[item] += len(totals)
    df = cells - [_parameter_count(item) for item in items]
    statistic, df = np.where(df > 0, [statistic, df], np.nan)
    return SummedScoreFit(statistic, df, chdtrc(df, statistic), root(ratio(statistic - df, df * (size - 1))))


def _parameter_count(item: Item) -> int:
    return len(item.locations) + (item.model not in UNIT_SLOPE_MODELS) + (item.model == "3pl")


def _joint_distributions(curves: list[Floats], others: Floats) -> Iterator[Floats]:
    """P(total, item score) for each item. `others` is the weight of each score x point on the items not in `curves`.

    Halving the list shares the work, so that J items take J log J steps of the recursion and not J squared.
    """
    if len(curves) == 1:
        yield _with_item(others, curves[0]).sum(axis=2).T
        return
    halves = curves[: len(curves) // 2], curves[len(curves) // 2 :]
    for studied, rest in (halves, halves[::-1]):
        grown = others
        for curve in rest:
            grown = _with_item(grown, curve).sum(axis=0)
        yield from _joint_distributions(studied, grown)


def _with_item(distribution: Floats, curve: Floats) -> Floats:
    """Item score x new total x point."""
    joint = np.zeros((len(curve), len(distribution) + len(curve) - 1, curve.shape[1]))
    for score, probability in enumerate(curve):
        joint[score, score : score + len(distribution)] = distribution * probability
    return joint


def _pearson(observed: Integers, joint: Floats, min_expected: float) -> tuple[float, int]:
    """The statistic and its free cells, from tables of total score x item score."""
    expected = ratio(joint * observed.sum(axis=1, keepdims=True), joint.sum(axis=1, keepdims=True))
    filled = expected.sum(axis=1) > 0
    tables = _merged(np.stack([observed[filled], expected[filled]]), observed[filled].sum(axis=1, dtype=float), 2)
    below = np.cumsum(tables[1], axis=1)
    evenest = np.minimum(below, below[:, -1:] - below).max(axis=1)
    chi_square, free = 0.0, 0
    for row in _merged(tables, evenest, min_expected).transpose(1, 0, 2):
        counts, predicted = _merged(row, row[1], max(min_expected, 1e-300)) if row[1].min() <= min_expected else row
        chi_square += ((counts - predicted) ** 2 / predicted).sum()
        free += len(counts) - 1
    return chi_square, free


def _merged(tables: Floats, sizes: Floats, least: float) -> Floats:
    """Add up runs along the second axis until each reaches `least`. What is left over joins the last run."""
    starts, reached = [0], 0.0
    for position, size in enumerate(sizes.tolist(), 1):
        reached += size
        if reached >= least:
            starts.append(position)
            reached = 0.0
    return np.add.reduceat(tables, starts[:-1] or [0], axis=1) if len(sizes) else tables
