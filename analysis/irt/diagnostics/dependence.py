"""Whether one ability explains how items go together: Q3 for pairs, and the scree plot for the whole test."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Floats, Integers
from analysis.irt.diagnostics.criterion import Booklet, Criterion
from analysis.irt.diagnostics.mean_squares import response_fit
from analysis.irt.diagnostics.tallies import ratio, root
from analysis.irt.items import Items
from analysis.irt.population import Population
from analysis.irt.scores import Scores
from analysis.irt.scoring.abilities import checked_scores
from itembank.errors import Refusal

MAX_ITEMS = 500
CANDIDATES_PER_BLOCK = 2048
EIGENVALUES = 15
REPLICATIONS = 40


@dataclass(frozen=True)
class Q3:
    """Correlations of residuals between the item numbers in `items`, and how many candidates took each pair."""

    items: Integers
    correlations: Floats
    candidates: Integers

    @property
    def mean(self) -> float:
        """Over all pairs. It is about -1 / (length - 1) even when the model holds."""
        weights = np.triu(self.candidates, 1) * np.isfinite(self.correlations)
        return float(ratio(np.nansum(weights * self.correlations), weights.sum()))


@dataclass(frozen=True)
class Scree:
    """The leading eigenvalues of the items' correlations, with their 95th percentiles in samples of the same size.

    `random` is for unrelated items (Horn's parallel analysis) and `one_dimension` for the fitted model, which allows
    for the further factors that items of unequal difficulty show without any second ability.
    """

    candidates: int
    items: int
    eigenvalues: Floats
    random: Floats
    one_dimension: Floats

    @property
    def dimensions(self) -> int:
        """1, and one more for each following eigenvalue that is over the model's by 5% of the first."""
        excess = self.eigenvalues[1:] - self.one_dimension[1:]
        return 1 + int(np.cumprod(excess > 0.05 * self.eigenvalues[0]).sum())


def q3(scores: Scores | ArrayLike, items: Items, theta: ArrayLike) -> Q3:
    """Yen's Q3 at `theta`, usually EAP, over the candidates who took both items, for the 500 most answered items."""
    scores = checked_scores(scores, items)
    residuals = response_fit(scores, items, theta).residuals
    chosen = np.sort(np.argsort(-np.bincount(scores.items, minlength=len(items)), kind="stable")[:MAX_ITEMS])
    # Items that are not chosen land in a spare column.
    column = np.full(len(items), len(chosen))
    column[chosen] = np.arange(len(chosen))
    count, sums, squares, products = np.zeros((4, len(chosen), len(chosen)))
    for first in range(0, scores.candidate_count, CANDIDATES_PER_BLOCK):
        starts = scores.starts[first : first + CANDIDATES_PER_BLOCK + 1]
        rows, responses = np.repeat(np.arange(len(starts) - 1), np.diff(starts)), slice(starts[0], starts[-1])
        block = np.full((len(starts) - 1, len(chosen) + 1), np.nan, dtype=np.float32)
        block[rows, column[scores.items[responses]]] = residuals[responses]
        present = ~np.isnan(block[:, :-1])
        block, taken = np.where(present, block[:, :-1], 0), present.astype(np.float32)
        count += taken.T @ taken
        sums += block.T @ taken
        squares += (block * block).T @ taken
        products += block.T @ block
    spread = np.where(count > 2, count * squares - sums**2, 0)
    return Q3(chosen, ratio(count * products - sums * sums.T, root(spread * spread.T)), count.astype(np.int64))


def scree(scores: Scores | ArrayLike, items: Items, population: Population, *, seed: int = 0) -> Scree:
    """Eigenvalues and parallel analyses of the largest booklet's Pearson correlations."""
    booklets = Criterion.of(checked_scores(scores, items)).booklets
    result = booklet_scree(booklets[0], items, population, seed) if booklets else None
    if result is None:
        raise Refusal(f"A scree plot needs 3 to {MAX_ITEMS} items that vary, all taken by more candidates than that.")
    return result


def booklet_scree(booklet: Booklet, items: Items, population: Population, seed: int) -> Scree | None:
    varies = np.ptp(booklet.matrix, axis=0) > 0
    candidates, count = len(booklet.candidates), int(varies.sum())
    if not 3 <= count <= min(MAX_ITEMS, candidates - 1):
        return None
    items = items.select(booklet.items[varies].tolist())
    sums, products = np.zeros(count), np.zeros((count, count))
    for block in np.array_split(booklet.matrix, 1 + candidates // CANDIDATES_PER_BLOCK):
        block = block[:, varies].astype(float)
        sums += block.sum(axis=0)
        products += block.T @ block

    probabilities, points = items.probabilities(population.theta), np.arange(items.category_scores.shape[1])
    curves = probabilities @ points
    centred = curves - population.weights @ curves
    implied = (centred.T * population.weights) @ centred
    implied += np.diag(population.weights @ (probabilities @ points**2 - curves**2) + 1e-12)
    rng = np.random.default_rng(seed)
    observed = _eigenvalues(products - np.outer(sums, sums) / candidates)
    return Scree(candidates, count, observed, *(_parallel(each, candidates, rng) for each in (np.eye(count), implied)))


def _eigenvalues(covariance: Floats) -> Floats:
    sd = np.sqrt(np.diag(covariance))
    return np.linalg.eigvalsh(covariance / np.outer(sd, sd))[::-1][:EIGENVALUES]


def _parallel(covariance: Floats, candidates: int, rng: np.random.Generator) -> Floats:
    """Draws sample covariances by Bartlett's decomposition, which costs the same for any number of candidates."""
    factor, size = np.linalg.cholesky(covariance), len(covariance)
    draws = []
    for _ in range(REPLICATIONS):
        diagonal = np.sqrt(rng.chisquare(candidates - 1 - np.arange(size)))
        sample = factor @ (np.tril(rng.standard_normal((size, size)), -1) + np.diag(diagonal))
        draws.append(_eigenvalues(sample @ sample.T))
    return np.quantile(draws, 0.95, axis=0)
