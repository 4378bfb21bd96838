"""How far each item has moved from the bank's values, straight from responses, fixed or adaptive."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from analysis.irt import response
from analysis.irt.arrays import Flags, Floats, Integers
from analysis.irt.compiled import kernel, map_threads
from analysis.irt.items import Items
from analysis.irt.linking.anchors import Estimates
from analysis.irt.population import Population
from analysis.irt.scores import Scores
from analysis.irt.scoring.abilities import checked_scores, estimate_abilities, peak_information
from analysis.irt.scoring.kernels import posterior_rows
from analysis.irt.scoring.prior import fine_prior, logarithm
from itembank.errors import Refusal
from itembank.thresholds import Thresholds

# A normal prior with an SD of 3, so that an item that everyone now gets right has a finite displacement.
_PRIOR_PRECISION = 1 / 9
_FALSE_DISCOVERY_RATE = 0.05
_TOLERANCE = 2e-3
_MAX_CYCLES = 100
_CANDIDATES_PER_TASK = 4096
# Items this close to the worst are set free with it, as a cycle for each would be slow in a large pool.
_NEARLY_WORST = 0.7


@dataclass(frozen=True)
class Displacements:
    """For each item, the change in difficulty on the bank's scale, with NaN where it has no responses.

    `errors` include those of the bank's values. `flagged` are the items past `drift_watch`, worst first. As a
    pool has thousands, they must be significant at a false discovery rate of 5% (Benjamini and Hochberg, 1995).
    `mean` and `sd` describe the candidates' abilities.
    """

    codes: tuple[str, ...]
    bank_difficulty: Floats
    displacement: Floats
    errors: Floats
    responses: Integers
    flagged: tuple[str, ...]
    mean: float
    sd: float


def estimate_displacements(
    scores: Scores | ArrayLike, items: Items, *, thresholds: Thresholds | None = None, threads: int | None = None
) -> Displacements:
    """Shift each item's curves along the scale to maximise the marginal likelihood, with the others held still.

    The candidates' mean and SD are estimated too, so a more able group is not taken for easier items. Items that
    are flagged are set free, worst first, so that they do not displace the rest. Since the likelihood is marginal,
    adaptive selection does not bias it.
    """
    scores = checked_scores(scores, items)
    scores = scores.keep_candidates(np.diff(scores.starts) > 0)
    if not scores.candidate_count:
        raise Refusal("There are no responses to these items.")
    watch, bank = (thresholds or Thresholds()).drift_watch, Estimates(items)
    rough = estimate_abilities(scores, items, "wle", threads=threads).theta
    mean, sd = float(rough.mean()), max(float(rough.std()), 0.3)
    information = np.sort(peak_information(items))[::-1][: np.diff(scores.starts).max()].sum()
    counts = np.bincount(scores.items, minlength=len(items))
    shifts, free = np.zeros(len(items)), np.zeros(len(items), dtype=bool)
    for cycle in range(_MAX_CYCLES):
        theta, log_prior = fine_prior(Population.normal(mean, sd), information, 5.0)
        gradient, curvature, masses = _derivatives(scores, items, shifts, shifts * free, theta, log_prior, threads)
        precision = np.maximum(curvature, 0) + _PRIOR_PRECISION
        steps = np.clip((gradient - _PRIOR_PRECISION * shifts) / precision, -1, 1)
        shifts += steps
        found = Population.weighted(theta, masses)
        change = max(np.abs(steps * np.minimum(np.sqrt(precision) / 10, 1)).max(), abs(found.mean - mean))
        mean, sd = found.mean, max(found.sd, 0.1)
        errors = np.sqrt(1 / precision + bank.difficulty_variances)
        past = (np.abs(shifts) >= watch) & _significant(shifts / errors, int(np.count_nonzero(counts)))
        waiting = np.abs(shifts) * (past & ~free)
        if change < _TOLERANCE and not waiting.any():
            break
        # An item on the very threshold could otherwise be freed and held in turn without end.
        free = (free & (past | (cycle > 10))) | (waiting > _NEARLY_WORST * waiting.max())
    flagged = tuple(items.codes[item] for item in np.argsort(-np.abs(shifts), kind="stable") if past[item])
    shifts[counts == 0] = errors[counts == 0] = np.nan
    return Displacements(items.codes, bank.difficulty, shifts, errors, counts, flagged, mean, sd)


def _significant(z: Floats, tests: int) -> Flags:
    p = 2 * ndtr(-np.abs(z))
    ordered = np.sort(p)[:tests]
    return p <= ordered[ordered <= _FALSE_DISCOVERY_RATE * np.arange(1, tests + 1) / tests].max(initial=-1)


def _derivatives(
    scores: Scores, items: Items, tried: Floats, applied: Floats, theta: Floats, log_prior: Floats, threads: int | None
) -> list[Floats]:
    """Each item's gradient and information at its `tried` shift with the others at `applied`; the summed posteriors."""

    def terms(shifts: Floats) -> list[Floats]:
        curves = items.curves._replace(intercepts=items.curves.intercepts - items.curves.slopes * shifts[:, None])
        return [np.ascontiguousarray(table.transpose(1, 2, 0)) for table in response.tabulate(curves, theta)]

    log_p, (p, first, second) = logarithm(terms(applied)[0]), terms(tried)
    ratios = np.exp(logarithm(p) - log_p)
    tables = np.stack([ratios, ratios * first, ratios * (first**2 + second)], axis=2)

    def block(start: int) -> tuple[Floats, Floats, Floats]:
        starts = scores.starts[start : start + _CANDIDATES_PER_TASK + 1]
        rows = posterior_rows(starts, scores.items, scores.values, log_p, log_prior)
        return (*_item_sums(starts, scores.items, scores.values, rows, tables), rows.sum(axis=0))

    blocks = map_threads(block, range(0, scores.candidate_count, _CANDIDATES_PER_TASK), threads)
    return [np.sum(parts, axis=0) for parts in zip(*blocks, strict=True)]


@kernel(fastmath={"reassoc", "contract"})
def _item_sums(
    starts: Integers, items: Integers, values: Integers, posteriors: Floats, tables: Floats
) -> tuple[Floats, Floats]:
    gradient, information = np.zeros(len(tables)), np.zeros(len(tables))
    for candidate in range(len(posteriors)):
        for position in range(starts[candidate], starts[candidate + 1]):
            item, value = items[position], values[position]
            total = first = second = 0.0
            for point in range(posteriors.shape[1]):
                total += posteriors[candidate, point] * tables[item, value, 0, point]
                first += posteriors[candidate, point] * tables[item, value, 1, point]
                second += posteriors[candidate, point] * tables[item, value, 2, point]
            gradient[item] -= first / total
            information[item] += (first / total) ** 2 - second / total
    return gradient, information
