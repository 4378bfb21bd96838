"""What items are compared with: the total score, or theta where candidates' totals cannot be compared."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Flags, Floats, Integers
from analysis.irt.diagnostics import tallies
from analysis.irt.scores import Scores
from itembank.errors import Refusal

MIN_BOOKLET_CANDIDATES = 30


@dataclass(frozen=True)
class Booklet:
    """Candidates who answered the same scored items. `matrix` is `candidates` x `items`."""

    candidates: Integers
    items: Integers
    matrix: Integers


@dataclass(frozen=True)
class Criterion:
    """Scores, with the measure of each candidate against which items are judged."""

    scores: Scores
    scored: Flags
    maxima: Integers
    theta: Floats | None

    @classmethod
    def of(
        cls,
        scores: Scores | ArrayLike,
        *,
        scored: ArrayLike | None = None,
        maxima: ArrayLike | None = None,
        theta: ArrayLike | None = None,
    ) -> Criterion:
        """Check the arguments that the classical and DIF functions share."""
        scores = Scores.of(scores)
        if not len(scores.values):
            raise Refusal("There are no responses to analyse.")
        counts = tallies.category_counts(scores)
        highest = np.maximum(((counts > 0) * np.arange(counts.shape[1])).max(axis=1), 1)
        items, candidates = scores.item_count, scores.candidate_count
        if maxima is not None and (one_each(maxima, items, "maxima", "item") < highest).any():
            raise Refusal("An item has a score above its entry in `maxima`.")
        return cls(
            scores,
            np.ones(items, dtype=bool) if scored is None else one_each(scored, items, "scored", "item").astype(bool),
            highest if maxima is None else np.asarray(maxima, dtype=np.int64),
            None if theta is None else one_each(theta, candidates, "theta", "candidate").astype(float),
        )

    @cached_property
    def counts(self) -> Floats:
        """Responses by item x score."""
        return tallies.category_counts(self.scores)

    @property
    def width(self) -> int:
        """The number of scores from 0 to the highest given."""
        return self.counts.shape[1]

    @cached_property
    def means(self) -> Floats:
        return tallies.ratio(self.counts @ np.arange(self.width), self.counts.sum(axis=1))

    @cached_property
    def totals(self) -> Integers:
        return self._sum_over_scored(np.arange(self.width)).astype(np.int64)

    @cached_property
    def ability(self) -> Floats:
        """Theta if it was given, and otherwise the total score. NaN for a candidate with no scored answer.

        Where candidates took different items, a total is replaced by its distance from the mean on the same items,
        scaled to a test of average length.
        """
        if self.theta is not None:
            return np.where(np.isfinite(self.theta), self.theta, np.nan)
        return self._adjusted(self._surplus, self._possible)

    def ability_with(self, responses: Scores) -> Floats:
        """For each of these responses to unscored items, the adjusted total if that item alone were scored too."""
        surplus = tallies.per_response(responses, self._surplus) + responses.values - self.means[responses.items]
        return self._adjusted(surplus, tallies.per_response(responses, self._possible) + self.maxima[responses.items])

    def _adjusted(self, surplus: Floats, possible: Floats) -> Floats:
        measured = self._possible > 0
        if not measured.any():
            return np.full(len(surplus), np.nan)
        distance = tallies.ratio(surplus, possible) * self._possible[measured].mean()
        # Rounding keeps equal totals tied, whatever the order in which their items were summed.
        return np.round(self.totals[measured].mean() + distance, 6)

    @cached_property
    def rest(self) -> Floats:
        """For each response, a multiple of the candidate's ability on the other scored items, plus a constant."""
        scores = self.scores
        if self.theta is not None:
            return tallies.per_response(scores, self.ability)
        surplus = tallies.per_response(scores, self._surplus)
        surplus -= (scores.values - self.means[scores.items]) * self.scored[scores.items]
        possible = tallies.per_response(scores, self._possible) - (self.maxima * self.scored)[scores.items]
        return tallies.ratio(surplus, possible)

    @cached_property
    def item_sets(self) -> Integers:
        """The same number, from 1, for candidates with the same scored items. 0 is for those with none."""
        # Sums of random whole numbers below 2**36 are exact, and two such sums tell sets of items apart.
        marks = np.random.default_rng(0).integers(1, 2**36, (2, self.scores.item_count, 1))
        signature = self._sum_over_scored(marks[0]) + 1j * self._sum_over_scored(marks[1])
        return np.unique(np.append(signature, 0), return_inverse=True)[1][:-1]

    @cached_property
    def booklet_numbers(self) -> Integers:
        """The same number for candidates with the same scored items, or -1 where too few share them."""
        sizes = np.bincount(self.item_sets)
        sizes[0] = 0
        kept = sizes >= min(MIN_BOOKLET_CANDIDATES, max(sizes.sum() / 2, 2))
        return np.where(kept, np.cumsum(kept) - 1, -1)[self.item_sets]

    @cached_property
    def booklets(self) -> list[Booklet]:
        """Largest first. Adaptive tests have none."""
        if self.theta is not None:
            return []
        scores, numbers = self.scores, self.booklet_numbers
        if not self.scored.all():
            scores = scores.keep_responses(self.scored[scores.items])
        booklets = [_booklet(scores, np.flatnonzero(numbers == number)) for number in range(numbers.max() + 1)]
        return sorted(booklets, key=lambda booklet: -len(booklet.candidates))

    def quantile_groups(self, count: int) -> Integers:
        """Up to `count` groups of about equal size, from the weakest up, with ties together. -1 has no ability."""
        measured = ~np.isnan(self.ability)
        _, levels, sizes = np.unique(self.ability[measured], return_inverse=True, return_counts=True)
        group_of_level = ((np.cumsum(sizes) - sizes / 2) * count // (sizes.sum() or 1)).astype(np.int64)
        groups = np.full(len(measured), -1)
        groups[measured] = np.unique(group_of_level, return_inverse=True)[1][levels]
        return groups

    @cached_property
    def _possible(self) -> Floats:
        return self._sum_over_scored(self.maxima[:, None])

    @cached_property
    def _surplus(self) -> Floats:
        return self.totals - self._sum_over_scored(np.nan_to_num(self.means)[:, None])

    def _sum_over_scored(self, table: np.ndarray) -> Floats:
        return tallies.candidate_sums(self.scores, np.broadcast_to(table * self.scored[:, None], self.counts.shape))


def one_each(values: ArrayLike, count: int, name: str, unit: str) -> np.ndarray:
    array = np.asarray(values)
    if array.shape != (count,):
        raise Refusal(f"`{name}` needs one entry for each {unit}: {count:,}, not {array.size:,}.")
    return array


def _booklet(scores: Scores, candidates: Integers) -> Booklet:
    length = scores.starts[candidates[0] + 1] - scores.starts[candidates[0]]
    responses = scores.starts[candidates, None] + np.arange(length)
    items = np.sort(scores.items[responses[0]])
    column = np.zeros(scores.item_count, dtype=np.int32)
    column[items] = np.arange(length)
    matrix = np.empty(responses.shape, dtype=np.int8)
    np.put_along_axis(matrix, column[scores.items[responses]], scores.values[responses], axis=1)
    return Booklet(candidates, items, matrix)
