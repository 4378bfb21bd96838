"""The marginal log posterior of all items and groups, with its gradient."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from analysis.irt.arrays import Floats, Integers
from analysis.irt.calibration import posterior
from analysis.irt.calibration.batch import Batch, Scale
from analysis.irt.calibration.design import count_responses
from analysis.irt.calibration.item_batch import STEEPEST_SLOPE, ItemBatch
from analysis.irt.calibration.lanes import aligned_zeros
from analysis.irt.calibration.latent import Grid, GroupBatch
from analysis.irt.calibration.patterns import compress
from analysis.irt.calibration.plan import PlannedItem
from analysis.irt.calibration.priors import Prior
from analysis.irt.compiled import map_threads
from analysis.irt.scores import Scores

_CELLS_PER_BATCH = 2048  # members x categories squared, which keeps a batch's derivatives in the processor's cache
_ROWS_WORTH_THREADS = 1000
# The grid's spacing, at most: in standard deviations of the narrowest posterior and of a group, and in logits
# of the steepest item. The first and last each bound a candidate's error of integration near 1e-5.
_SPACING_PER_POSTERIOR, _SPACING_PER_GROUP, _SPACING_PER_LOGIT = 1.25, 0.35, 1.5


class Terms(NamedTuple):
    """One batch's part in a point."""

    log_prior: float
    gradient: Floats
    information: Floats  # expected, for complete data: members x parameters x parameters
    prior_curvature: Floats


@dataclass(frozen=True)
class Point:
    """Everything known at one value of the parameters."""

    x: Floats
    grid: Grid
    table: Floats
    expectation: posterior.Expectation
    terms: list[Terms]

    @property
    def objective(self) -> float:
        return self.expectation.log_likelihood + sum(terms.log_prior for terms in self.terms)

    @cached_property
    def gradient(self) -> Floats:
        return joined([terms.gradient for terms in self.terms])


def joined(parts: Sequence[np.ndarray]) -> np.ndarray:
    return np.concatenate([part.ravel() for part in parts])


def block_diagonal(blocks: Sequence[Floats]) -> Floats:
    return joined([np.einsum("npp->np", block) for block in blocks])


def batch_items(items: Sequence[PlannedItem], priors: Sequence[Prior], scale: Scale) -> list[ItemBatch]:
    alike = defaultdict(list)
    for item in items:
        alike[item.model, len(item.counts), item.anchor is None].append(item)
    batches = []
    for (_, categories, _), members in alike.items():
        size = math.ceil(_CELLS_PER_BATCH / categories**2)
        batches += [ItemBatch(members[at : at + size], priors, scale) for at in range(0, len(members), size)]
    return batches


class Likelihood:
    """Lays the batches' parameters end to end in one vector, and their rows in one table. The groups come last."""

    def __init__(
        self,
        scores: Scores,
        membership: Integers,
        items: list[ItemBatch],
        groups: GroupBatch,
        *,
        min_points: int,
        threads: int | None,
    ) -> None:
        self.items, self.groups, self.min_points, self.threads = items, groups, min_points, threads
        self.batches: list[Batch] = [*items, groups]
        self._spans = _spans([batch.start.size for batch in self.batches])
        self.rows = _spans([len(batch.start) * batch.categories for batch in self.batches])
        first_rows = np.full(scores.item_count, -1)
        for batch, span in zip(items, self.rows, strict=False):
            first_rows[[item.column for item in batch.items]] = np.arange(span.start, span.stop, batch.categories)
        self.responses = posterior.pack(scores, first_rows, membership + self.rows[-1].start)
        categories = self.rows[-1].start / sum(len(batch.items) for batch in items)
        starts, rows, self._patterns = compress(
            self.responses.starts, self.responses.rows, self.rows[-1].stop, categories
        )
        self._compressed = self.responses._replace(starts=starts, rows=rows)
        self.group_shares = _group_shares(scores, membership, items)
        self.start = joined([batch.start for batch in self.batches])
        self.free = joined([batch.free for batch in self.batches])
        self.lower = joined([np.where(batch.free, batch.lower, -np.inf) for batch in self.batches])
        self.upper = joined([np.where(batch.free, batch.upper, np.inf) for batch in self.batches])
        self._may_have_two_peaks = any(batch.model == "3pl" for batch in items)
        self._last_grid: Grid | None = None

    def split(self, vector: np.ndarray) -> list[np.ndarray]:
        """Views by batch, each with the first axis as members x parameters."""
        pairs = zip(self.batches, self._spans, strict=True)
        return [vector[span].reshape(batch.start.shape + vector.shape[1:]) for batch, span in pairs]

    def multiply(self, blocks: Sequence[Floats], vector: Floats) -> Floats:
        """The product of a block-diagonal matrix, given by batch, with a vector."""
        pairs = zip(blocks, self.split(vector), strict=True)
        return joined([np.einsum("npr,nr->np", block, part) for block, part in pairs])

    def counts(self, expectation: posterior.Expectation, index: int) -> Floats:
        """One batch's expected counts: members x categories x points."""
        counts = expectation.counts
        return counts[self.rows[index]].reshape(-1, self.batches[index].categories, counts.shape[1])

    def map_batches[Value](self, work: Callable[[int], Value]) -> list[Value]:
        threads = self.threads if self.rows[-1].stop > _ROWS_WORTH_THREADS else 1
        return map_threads(work, range(len(self.batches)), threads)

    def first_grid(self) -> Grid:
        return Grid.covering(-7.0, 7.0, _SPACING_PER_GROUP * 0.85, self.min_points)

    def steepest(self, x: Floats) -> float:
        return max(batch.steepest(values) for batch, values in zip(self.items, self.split(x), strict=False))

    def suitable_grid(self, point: Point) -> Grid:
        groups = self.split(point.x)[-1]
        sds = np.exp(groups[:, 1])
        spacing = min(
            _SPACING_PER_POSTERIOR * point.grid.spacing / math.sqrt(max(point.expectation.sharpest, 1e-9)),
            _SPACING_PER_GROUP * (sds.min() if self.groups.histogram else sds.max()),
            _SPACING_PER_LOGIT / np.clip(self.steepest(point.x), 1e-9, STEEPEST_SLOPE),
        )
        candidates = point.expectation.counts[self.rows[-1]].sum(axis=0)
        return point.grid.refined(groups[:, 0], sds, candidates, spacing, self.min_points)

    def evaluate(self, x: Floats, grid: Grid) -> Point:
        parts, table = self.split(x), aligned_zeros(self.rows[-1].stop, grid.points)

        def tabulate(index: int) -> Floats:
            p = self.batches[index].probabilities(parts[index], grid.theta)
            np.log(p.reshape(-1, grid.points), out=table[self.rows[index]])
            return p

        def differentiate(index: int) -> Terms:
            counts = self.counts(expectation, index)
            return _terms(self.batches[index], parts[index], grid.theta, probabilities[index], counts)

        probabilities = self.map_batches(tabulate)
        self._move_peaks(grid)
        expectation = posterior.expect(self._compressed, self._patterns.extended(table), self.threads)
        expectation = expectation._replace(counts=self._patterns.folded(expectation.counts))
        return Point(x, grid, table, expectation, self.map_batches(differentiate))

    def _move_peaks(self, grid: Grid) -> None:
        last, peaks, self._last_grid = self._last_grid, self.responses.peaks, grid
        if last == grid:
            return
        if self._may_have_two_peaks:
            peaks[:] = -1
        else:
            peaks[:] = np.searchsorted(grid.theta[:-1], last.theta)[peaks] if last else grid.points // 2


def _terms(batch: Batch, x: Floats, theta: Floats, p: Floats, counts: Floats) -> Terms:
    """By Fisher's identity, the marginal gradient is that of the expected complete-data log posterior."""
    scores = batch.scores(x, theta, p).reshape(*x.shape, -1)
    # A group's row is a distribution over the points; an item's rows are one over its categories at each point.
    expected = p * counts.sum(axis=2 if isinstance(batch, GroupBatch) else 1, keepdims=True)
    information = (scores * expected.reshape(len(x), 1, -1)) @ scores.transpose(0, 2, 1)
    prior = batch.prior(x)
    gradient = np.einsum("npc,nc->np", scores, counts.reshape(len(x), -1)) + prior.gradient
    return Terms(float(prior.log_density.sum()), gradient, information, prior.curvature)


def _group_shares(scores: Scores, membership: Integers, items: list[ItemBatch]) -> list[Floats]:
    """By batch, members x groups: the share of each member's responses that came from each group."""
    counts = np.ones((1, scores.item_count), dtype=np.int32)
    if membership.any():
        everyone = np.arange(len(membership))
        counts = count_responses(
            scores.starts, scores.items, everyone, membership, np.ones_like(everyone), scores.item_count
        )
    by_batch = [counts[:, [item.column for item in batch.items]].T for batch in items]
    return [*(own / own.sum(axis=1, keepdims=True) for own in by_batch), np.eye(len(counts))]


def _spans(sizes: list[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]
