"""Ability estimates and posteriors from response patterns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Floats
from analysis.irt.compiled import map_threads
from analysis.irt.items import Items
from analysis.irt.population import Population
from analysis.irt.scores import Scores
from analysis.irt.scoring import kernels
from analysis.irt.scoring.methods import ESTIMATORS
from analysis.irt.scoring.prior import fine_prior, logarithm, mean_and_sd, normal_parameters
from itembank.errors import Refusal

CANDIDATES_PER_TASK = 1024
PRIOR_WIDTHS = (7.0, 28.0, 112.0)  # in standard deviations
MAX_MASS_AT_EDGE = 1e-7


@dataclass(frozen=True)
class Abilities:
    """An estimate and a standard error for each candidate, both NaN for a candidate with no responses."""

    theta: Floats
    se: Floats


def estimate_abilities(
    scores: Scores | ArrayLike,
    items: Items,
    method: str = "eap",
    *,
    population: Population | None = None,
    threads: int | None = None,
) -> Abilities:
    """Estimate each candidate's ability, taking the items' parameters as known.

    `scores` is candidates x `items`, in category numbers, with -1 or NaN for an item not presented.
    `population` is the prior, N(0, 1) by default.

    - `eap`: the posterior mean and SD. Points are added as the test's length requires.
    - `map`: the posterior mode under a normal prior with the population's mean and SD; the error is
      1 / sqrt(information + 1 / SD^2).
    - `ml`: the likelihood's global maximum; the error is 1 / sqrt(information). Where the likelihood is highest
      at an end of the scale (all right, all wrong, or below chance) the estimate and its error are infinite.
    - `wle`: Warm's (1989) weighted likelihood, which is always finite; the error is 1 / sqrt(information).
    """
    if method not in ESTIMATORS:
        raise Refusal(f"The estimator must be one of {', '.join(ESTIMATORS)}, not {method!r}.")
    scores = checked_scores(scores, items)
    if not len(scores.values):
        estimates = np.empty((2, scores.candidate_count))
    elif method == "eap":
        estimates = _posterior_means(scores, items, population, threads)
    else:
        estimates = _modes(scores, items, method, population, threads)
    estimates[:, np.diff(scores.starts) == 0] = np.nan
    return Abilities(theta=estimates[0], se=estimates[1])


def posteriors(
    scores: Scores | ArrayLike, items: Items, population: Population, *, threads: int | None = None
) -> Floats:
    """Candidates x the population's points. Each row sums to 1, and is the prior where there are no responses."""
    scores = checked_scores(scores, items)
    log_p, log_prior = _table(logarithm(items.probabilities(population.theta))), logarithm(population.weights)
    rows = np.empty((scores.candidate_count, len(log_prior)))

    def fill(first: int) -> None:
        starts = scores.starts[first : first + CANDIDATES_PER_TASK + 1]
        rows[first : first + CANDIDATES_PER_TASK] = kernels.posterior_rows(
            starts, scores.items, scores.values, log_p, log_prior
        )

    map_threads(fill, range(0, scores.candidate_count, CANDIDATES_PER_TASK), threads)
    return rows


def checked_scores(scores: Scores | ArrayLike, items: Items) -> Scores:
    """Refuse scores that the items cannot have given, since kernels do not check their indices."""
    scores = Scores.of(scores)
    if scores.item_count != len(items):
        raise Refusal(f"The scores have {scores.item_count} columns, but there are {len(items)} items.")
    highest = (items.curves.categories - 1).astype(np.int8)
    if len(scores.values) and scores.values.max() > highest.min():
        for response in np.flatnonzero(scores.values > highest[scores.items])[:1]:
            item = int(scores.items[response])
            raise Refusal(
                f"Item {items.codes[item]} is scored from 0 to {highest[item]}, but row "
                f"{scores.candidates()[response]} has {scores.values[response]}."
            )
    return scores


def peak_information(items: Items) -> Floats:
    """An upper bound on each item's information at any ability."""
    curves = items.curves
    # A graded item's slopes are not cumulative, and its information approaches a^2 / 3.
    return np.ptp(curves.slopes, axis=1) ** 2 / np.where(curves.categories > 2, 3, 4)


def search_grid(items: Items) -> Floats:
    """Points that are close together among the items and reach far into both tails."""
    curves = items.curves
    slopes = np.ptp(curves.slopes, axis=1) / (curves.categories - 1)
    located = items.difficulty[np.isfinite(items.difficulty)]
    centre = np.median(located) if len(located) else 0.0
    return centre + 3 / max(float(np.median(slopes)), 0.05) * np.sinh(np.linspace(-4, 4, 128))


def _posterior_means(scores: Scores, items: Items, population: Population | None, threads: int | None) -> Floats:
    information = np.sort(peak_information(items))[::-1][: np.diff(scores.starts).max()].sum()
    estimates = np.empty((2, scores.candidate_count))
    pending = np.arange(scores.candidate_count)
    for width in PRIOR_WIDTHS:
        moments = _posterior_moments(scores, items, *fine_prior(population, information, width), threads)
        estimates[:, pending] = moments[:2]
        # A long test can pull a posterior past the prior's usual range.
        cut_off = moments[2] > MAX_MASS_AT_EDGE
        if not (cut_off.any() and normal_parameters(population)):
            break
        scores, pending = scores.keep_candidates(cut_off), pending[cut_off]
    return estimates


def _posterior_moments(scores: Scores, items: Items, theta: Floats, log_prior: Floats, threads: int | None) -> Floats:
    """The mean, the SD and the mass on the two outermost points, as 3 x candidates."""
    log_p = _table(logarithm(items.probabilities(theta)))

    def moments(starts: np.ndarray) -> Floats:
        rows = kernels.posterior_rows(starts, scores.items, scores.values, log_p, log_prior)
        mean = np.einsum("cp,p->c", rows, theta)
        variance = np.einsum("cp,p->c", rows, theta * theta) - mean * mean
        return np.array([mean, np.sqrt(np.maximum(variance, 0)), rows[:, 0] + rows[:, -1]])

    return _by_block(moments, scores, threads)


def _modes(scores: Scores, items: Items, method: str, population: Population | None, threads: int | None) -> Floats:
    mean, sd = mean_and_sd(population) if method == "map" else (0.0, np.inf)
    if sd == 0:
        raise Refusal("MAP needs a population that is spread over more than one point.")
    grid, curves = search_grid(items), items.curves
    p, first, second = items.terms(grid)
    gradients, warm = _table(first), np.empty((0, 2, 0))
    if method == "wle":
        warm = _table(np.stack([(p * first**2).sum(axis=2), (p * first * (second + first**2)).sum(axis=2)], axis=2))
    arguments = (scores.items, scores.values, curves, grid, gradients, warm, float(mean), float(sd**-2))
    return _by_block(lambda starts: kernels.modes(starts, *arguments), scores, threads)


def _by_block(work: Callable[[np.ndarray], Floats], scores: Scores, threads: int | None) -> Floats:
    firsts = range(0, scores.candidate_count, CANDIDATES_PER_TASK)
    return np.hstack(map_threads(work, (scores.starts[i : i + CANDIDATES_PER_TASK + 1] for i in firsts), threads))


def _table(by_point: Floats) -> Floats:
    return np.ascontiguousarray(by_point.transpose(1, 2, 0))
