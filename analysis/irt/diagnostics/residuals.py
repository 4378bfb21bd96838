"""Standardised residuals by ability group, and what they go with (Hambleton and Swaminathan, 1985, chapter 9)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from analysis.irt.arrays import Floats, Integers
from analysis.irt.diagnostics import tallies
from analysis.irt.diagnostics.criterion import one_each
from analysis.irt.diagnostics.curves import Posteriors, fitted_posteriors
from analysis.irt.diagnostics.tallies import ratio, root
from analysis.irt.items import Items
from analysis.irt.scores import Scores
from analysis.irt.scoring.abilities import checked_scores

ABILITY_GROUPS = 12
MIN_GROUP_SIZE = 5
# Under this variance of a group's total score, its residual is far from normal.
MIN_GROUP_VARIANCE = 1.0


@dataclass(frozen=True)
class Residuals:
    """Arrays are items x ability groups, with NaN for a group that is too small.

    `observed` and `expected` are mean scores, and `theta` the group's mean ability. `rmsd` has one entry per item:
    the root mean square distance between its posterior curve and the model's, as a share of its maximum score.
    """

    theta: Floats
    candidates: Floats
    observed: Floats
    expected: Floats
    standardised: Floats
    rmsd: Floats

    @property
    def mean_absolute(self) -> Floats:
        return ratio(np.nansum(np.abs(self.standardised), axis=1), np.isfinite(self.standardised).sum(axis=1))

    @property
    def largest(self) -> Floats:
        return np.fmax.reduce(np.abs(self.standardised), axis=1)

    @property
    def distribution(self) -> Floats:
        """The share of all residuals with a size of 0 to 1, 1 to 2, 2 to 3 and over 3."""
        sizes = np.abs(self.standardised[np.isfinite(self.standardised)])
        return ratio(np.histogram(sizes, [0, 1, 2, 3, np.inf])[0], len(sizes))


@dataclass(frozen=True)
class Association:
    """For each label: its items, how many have a mean absolute residual over 1, and that residual's mean and SD.

    `chi_square` is Pearson's, without correction, for labels against being over 1.
    """

    labels: list[str]
    items: Integers
    misfitting: Integers
    mean: Floats
    sd: Floats
    chi_square: float
    df: int
    p_value: float


def standardised_residuals(scores: Scores | ArrayLike, items: Items) -> Residuals:
    """Observed against expected scores in 12 groups, half a standard deviation wide, with the outer two open.

    A candidate belongs to each group by their posterior. Grouping by a point estimate would show its error as
    misfit, more clearly the larger the sample.
    """
    scores = checked_scores(scores, items)
    return group_residuals(fitted_posteriors(scores, items), scores, items)


def group_residuals(beliefs: Posteriors, scores: Scores, items: Items) -> Residuals:
    population, points = beliefs.population, items.category_scores
    edges = population.mean + population.sd * np.linspace(-3, 3, ABILITY_GROUPS + 1)[1:-1]
    groups = np.eye(ABILITY_GROUPS)[np.digitize(population.theta, edges)]
    counts = tallies.sum_rows(scores, beliefs.weights, beliefs.candidates, points.shape[1])
    at_point, earned = counts.sum(axis=1), np.einsum("ikp,ik->ip", counts, points)
    probabilities = items.probabilities(population.theta)
    curve = np.einsum("pik,ik->ip", probabilities, points)
    variance = np.einsum("pik,ik->ip", probabilities, points**2) - curve**2

    size = at_point @ groups
    spread = (at_point * variance) @ groups
    # Shared out over several groups, a candidate adds less than a whole response's variance to each.
    shares = (beliefs.weights @ groups) ** 2
    squares = tallies.sum_rows(scores, shares, beliefs.candidates, points.shape[1]).sum(axis=1)
    size = np.where(size >= MIN_GROUP_SIZE, size, np.nan)
    error = np.where(spread >= MIN_GROUP_VARIANCE, root(spread * squares / size), np.nan)
    squared_distance = np.nansum(ratio((earned - at_point * curve) ** 2, at_point), axis=1)
    return Residuals(
        theta=(at_point * population.theta) @ groups / size,
        candidates=size,
        observed=earned @ groups / size,
        expected=(at_point * curve) @ groups / size,
        standardised=ratio((earned - at_point * curve) @ groups, error),
        rmsd=ratio(root(ratio(squared_distance, at_point.sum(axis=1))), points.max(axis=1)),
    )


def residual_association(mean_absolute: ArrayLike, labels: Sequence[str]) -> Association:
    """Whether misfit goes with a classification of the items, such as content. Items with NaN or "" are left out."""
    residuals = np.asarray(mean_absolute, dtype=float)
    named = one_each(labels, len(residuals), "labels", "item").astype(str)
    kept = ~np.isnan(residuals) & (named != "")
    names, kinds = np.unique(named[kept], return_inverse=True)
    residuals = residuals[kept]
    items, misfitting = np.bincount(kinds), np.bincount(kinds, residuals > 1)
    mean = np.bincount(kinds, residuals) / items
    sd = root(ratio(np.bincount(kinds, (residuals - mean[kinds]) ** 2), items - 1))
    share = ratio(misfitting.sum(), items.sum())
    chi_square = float(ratio((misfitting - items * share) ** 2, items * share * (1 - share)).sum())
    df = max(len(names) - 1, 0)
    p_value = float(chdtrc(df, chi_square)) if df else np.nan
    return Association(names.tolist(), items, misfitting.astype(np.int64), mean, sd, chi_square, df, p_value)
