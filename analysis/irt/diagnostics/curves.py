"""Empirical curves from sums of candidates' posteriors: by score, by option and by group."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Flags, Floats, Integers
from analysis.irt.diagnostics import dif, tallies
from analysis.irt.diagnostics.criterion import one_each
from analysis.irt.diagnostics.options import checked_choices
from analysis.irt.items import Items
from analysis.irt.population import Population
from analysis.irt.scores import Scores
from analysis.irt.scoring.abilities import checked_scores, estimate_abilities, posteriors
from itembank.errors import Refusal
from itembank.thresholds import Thresholds

POINTS, WIDTH = 64, 5.0
MAX_PRIOR_CYCLES = 100


@dataclass(frozen=True)
class Posteriors:
    """`weights` is `candidates` (row numbers) x the population's points, and each row sums to 1."""

    population: Population
    candidates: Integers
    weights: Floats

    @classmethod
    def of(cls, scores: Scores, items: Items, theta: Floats) -> Self:
        """Under the normal population that fits the responses best. `theta`, any estimates, only places the points."""
        answered = np.flatnonzero(np.diff(scores.starts))
        if not len(answered):
            raise Refusal("There are no responses to items with parameters.")
        middle = np.clip(theta[answered], *np.percentile(theta[answered], [1, 99]))
        start = Population.normal(middle.mean(), max(middle.std(), 0.25), points=POINTS, width=WIDTH)
        return cls(start, answered, posteriors(scores, items, start)[answered])._refitted()

    def within(self, members: Flags) -> Self:
        """Of some candidates, under their own population, so that a weaker group is not drawn to the common mean."""
        rows = members[self.candidates]
        return replace(self, candidates=self.candidates[rows], weights=self.weights[rows])._refitted()

    def means(self, count: int) -> Floats:
        """EAP estimates for `count` rows, with NaN where there is no posterior."""
        means = np.full(count, np.nan)
        means[self.candidates] = np.einsum("cp,p->c", self.weights, self.population.theta)
        return means

    def summed(self, answers: Scores) -> Floats:
        """Item x category x point: the sum of the posteriors of those who gave each answer."""
        return tallies.sum_rows(answers, self.weights, self.candidates, tallies.category_count(answers))

    def _refitted(self) -> Self:
        if not len(self.candidates):
            return self
        theta, fitted = self.population.theta, self.population
        for _ in range(MAX_PRIOR_CYCLES):
            change = fitted.weights / self.population.weights
            scales = 1 / np.einsum("cp,p->c", self.weights, change)
            seen = Population.weighted(theta, np.einsum("cp,c->p", self.weights, scales) * change)
            if max(abs(seen.mean - fitted.mean), abs(seen.sd - fitted.sd)) < 1e-4:
                break
            z = (theta - seen.mean) / max(seen.sd, theta[1] - theta[0])
            fitted = Population.weighted(theta, np.exp(-z * z / 2) + 1e-100)
        weights = self.weights * change
        weights *= scales[:, None]
        return replace(self, population=fitted, weights=weights)


@dataclass(frozen=True)
class PosteriorCurves:
    """`counts` is items x categories x `theta`: the expected number of candidates there who gave each answer."""

    theta: Floats
    counts: Floats

    @cached_property
    def candidates(self) -> Floats:
        """Items x theta."""
        return self.counts.sum(axis=1)

    @cached_property
    def proportions(self) -> Floats:
        """Items x categories x theta."""
        return tallies.ratio(self.counts, self.candidates[:, None])

    @cached_property
    def mean_scores(self) -> Floats:
        """Items x theta, where the categories are scores."""
        return np.einsum("ikp,k->ip", self.proportions, np.arange(self.counts.shape[1]))


@dataclass(frozen=True)
class PosteriorDif:
    """The statistics of `mantel_haenszel` with points of ability as strata, and each group's curves."""

    statistics: dif.Dif
    reference: PosteriorCurves
    focal: PosteriorCurves


def posterior_curves(
    scores: Scores | ArrayLike,
    items: Items,
    *,
    choices: Scores | ArrayLike | None = None,
    among: ArrayLike | None = None,
) -> PosteriorCurves:
    """Sum candidates' posteriors by their score on each item, or by their entry in `choices`.

    The prior is the normal population that fits best. `among` marks the candidates to use.
    """
    scores = checked_scores(scores, items)
    beliefs = fitted_posteriors(scores, items)
    if among is not None:
        beliefs = beliefs.within(one_each(among, scores.candidate_count, "among", "candidate").astype(bool))
    return summed_curves(beliefs, scores if choices is None else checked_choices(scores, choices))


def posterior_dif(
    scores: Scores | ArrayLike,
    items: Items,
    groups: ArrayLike,
    *,
    reference: Any,
    focal: Any = None,
    thresholds: Thresholds | None = None,
) -> PosteriorDif:
    """Compare two groups' posterior curves, each under the group's own population. It suits any design."""
    scores = checked_scores(scores, items)
    contrast = dif.Contrast.of(groups, scores.candidate_count, reference, focal)
    binary = items.curves.categories == 2
    return compare_curves(fitted_posteriors(scores, items), scores, binary, contrast, thresholds or Thresholds())


def fitted_posteriors(scores: Scores, items: Items) -> Posteriors:
    return Posteriors.of(scores, items, estimate_abilities(scores, items, "wle").theta)


def summed_curves(beliefs: Posteriors, answers: Scores) -> PosteriorCurves:
    return PosteriorCurves(beliefs.population.theta, beliefs.summed(answers))


def compare_curves(
    beliefs: Posteriors, scores: Scores, binary: Flags, contrast: dif.Contrast, thresholds: Thresholds
) -> PosteriorDif:
    reference, focal = (
        summed_curves(beliefs.within(contrast.membership == group), scores) for group in (dif.REFERENCE, dif.FOCAL)
    )
    tables = np.stack([reference.counts, focal.counts]).transpose(1, 3, 0, 2)
    return PosteriorDif(dif.from_tables(tables, binary, contrast, thresholds), reference, focal)
