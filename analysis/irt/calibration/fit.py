"""Calibration by marginal maximum likelihood."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from analysis.irt.arrays import Flags, Floats, Progress
from analysis.irt.calibration import information
from analysis.irt.calibration.batch import Scale
from analysis.irt.calibration.design import Sample, checked_sample, describe_sample
from analysis.irt.calibration.expansion import ExpandedStep
from analysis.irt.calibration.latent import MAX_POINTS, GroupBatch
from analysis.irt.calibration.likelihood import Likelihood, Point, batch_items, joined
from analysis.irt.calibration.optimiser import Solution, maximise
from analysis.irt.calibration.plan import Key, PlannedItem, plan_items
from analysis.irt.calibration.priors import GUESSING_PRIOR, Prior
from analysis.irt.calibration.result import Calibration, Group
from analysis.irt.calibration.scale import discriminations, standardising_scale, upside_down, working_scale
from analysis.irt.item import UNIT_SLOPE_MODELS, Item
from analysis.irt.items import Items
from analysis.irt.population import Population
from analysis.irt.scores import Scores
from itembank.errors import Refusal, name_some

LATENT_DISTRIBUTIONS = ("normal", "histogram")
_RUNAWAY_ERROR = 25.0
_NO_SLOPE = 1e-4  # b is an intercept divided by the slope, so under this it means nothing


def calibrate(
    scores: Scores | ArrayLike,
    model: str | Mapping[str, str] = "2pl",
    *,
    codes: Sequence[str] | None = None,
    standard_errors: bool = True,
    groups: Sequence[Hashable] | np.ndarray | None = None,
    anchors: Items | None = None,
    priors: Sequence[Prior] | None = None,
    latent: str = "normal",
    points: int | None = None,
    max_scores: Sequence[int | None] | Mapping[str, int] | None = None,
    keys: Sequence[Key | None] | Mapping[str, Key] | None = None,
    min_slope: float = 0.2,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Calibration:
    """Estimate item parameters (logistic, D=1) by marginal maximum likelihood, or the posterior mode under priors.

    Args:
        scores: Candidates x items, with -1 or NaN for an item not presented, which is left out of the likelihood.
        model: One model's name, or one for each code. Binary items are Rasch under pcm, and 2PL under gpcm and grm.
        codes: The items' codes; by default "1", "2" and so on.
        standard_errors: Whether to give errors and correlations, from the observed information.
        groups: A label for each candidate. Each group has its own distribution. Without anchors, the first has a
            mean of 0, and a variance of 1 unless a Rasch or partial credit item sets the unit.
        anchors: Items held at their values, under their own models. Every group's distribution is then estimated.
        priors: Added to the default, Beta(5, 17) on c. A prior for named items overrides a general one.
        latent: "normal", or "histogram" for distributions whose shape is estimated too.
        points: The fewest quadrature points. The grid grows by itself to whatever the data need.
        max_scores: Each item's highest possible score, by position or code, where known.
        keys: Each nominal item's right category or categories, by position or code, where known.
        min_slope: Items with a lower slope are held back, but stay in the fit.
        threads: How many to use. The result does not depend on it.
        progress: Called after each cycle.
    """
    if latent not in LATENT_DISTRIBUTIONS:
        raise Refusal(f"The latent distribution must be normal or histogram, not {latent!r}.")
    if points is not None and not 2 <= points <= MAX_POINTS:
        raise Refusal(f"The number of quadrature points must be from 2 to {MAX_POINTS:,}, not {points}.")
    report = progress or (lambda share, step: None)
    sample = checked_sample(scores, codes, groups, anchors)
    planned = plan_items(sample.scores, sample.codes, model, sample.anchors, max_scores, keys)
    obstacles = {item.code: obstacle for item in planned if (obstacle := item.obstacle)}
    usable = [item for item in planned if item.code not in obstacles]
    if not usable:
        reasons = [f"{code} ({reason})" for code, reason in obstacles.items()]
        raise Refusal(f"No item can be estimated: {name_some(reasons, limit=5)}.")
    # One BLAS thread keeps sums in one order. Trial steps may overflow, and are then rejected.
    with threadpool_limits(1, user_api="blas"), np.errstate(all="ignore"):
        design = describe_sample(sample, np.array([code not in obstacles for code in sample.codes]))
        likelihood = _likelihood(sample, usable, priors or [], latent == "histogram", points or 0, threads)
        point, converged, cycles = _solve(likelihood, lambda share, step: report(0.8 * share, step))
        runaway, settled = _runaways(likelihood, point)
        covariances = [np.full(terms.information.shape, np.nan) for terms in point.terms]
        if standard_errors:
            report(0.8, "Standard errors")
            covariances = information.covariances(likelihood, point, settled)
        scale, fitted_groups = _groups(sample, likelihood, point)
        items = _items(likelihood, point, covariances, scale, runaway)
    for code, item in items.items():
        if code not in sample.anchors and abs(item.values.get("a", 1)) * scale.unit < _NO_SLOPE:
            obstacles[code] = "its slope is 0, so it has no difficulty"
    held_back = _weak_items(likelihood, point, scale, min_slope) | runaway | obstacles
    warnings = [*map(str, design.weak_links), *_warnings(sample, likelihood, settled, converged)]
    if standard_errors and (loose := _without_errors(items, sample.anchors, held_back)):
        held_back |= dict.fromkeys(loose, "the responses do not determine its parameters")
    report(1.0, "Calibrated")
    return Calibration(
        items=Items(items[item.code] for item in usable if item.code not in obstacles),
        held_back={code: held_back[code] for code in sample.codes if code in held_back},
        converged=converged,
        cycles=cycles,
        log_likelihood=point.expectation.log_likelihood,
        log_prior=sum(terms.log_prior for terms in point.terms[:-1]),
        free_parameters=int(likelihood.free.sum()),
        groups=fitted_groups,
        design=design,
        points=point.grid.points,
        warnings=tuple(warnings),
    )


def _likelihood(
    sample: Sample, items: list[PlannedItem], priors: Sequence[Prior], histogram: bool, points: int, threads: int | None
) -> Likelihood:
    if unknown := sorted({code for prior in priors for code in prior.items} - set(sample.codes)):
        raise Refusal(f"A prior names items that are not in the responses: {name_some(unknown)}.")
    ranked = [GUESSING_PRIOR, *sorted(priors, key=lambda prior: (bool(prior.items), prior.parameter[-1].isdigit()))]
    batches = batch_items(items, ranked, working_scale(items))
    names = {name for batch in batches for name in batch.estimated_names}
    if idle := [str(prior) for prior in priors if not any(map(prior.covers, names))]:
        raise Refusal(f"No item that is being estimated has a parameter for these priors: {name_some(idle)}.")
    anchored = len(sample.anchors) > 0
    unit_is_set = anchored or any(item.model in UNIT_SLOPE_MODELS for item in items)
    groups = GroupBatch(len(sample.groups), histogram=histogram, free_mean=anchored, free_variance=unit_is_set)
    unknowns = sum(batch.free.sum() - sum(members.sum() for *_, members in batch.priors) for batch in batches)
    patterns = math.prod(len(item.counts) for item in items[:64])
    if int(unknowns + groups.free[:, :2].sum()) > len(sample.groups) * (patterns - 1):
        raise Refusal(
            f"Too few items can be estimated to determine this model: {name_some([item.code for item in items])}. "
            "Add items, or choose a simpler model."
        )
    return Likelihood(sample.scores, sample.membership, batches, groups, min_points=points, threads=threads)


def _solve(likelihood: Likelihood, progress: Progress) -> Solution:
    solution = maximise(likelihood, likelihood.start, likelihood.first_grid(), progress)
    point = solution.point
    if likelihood.groups.free[0, 1] or not upside_down(likelihood, point.x):
        return solution
    parts = zip(likelihood.batches, likelihood.split(point.x), strict=True)
    mirrored = [(batch, batch.mirrored(x)) for batch, x in parts]
    if not all(batch.feasible(x).all() for batch, x in mirrored):
        return solution
    grid = replace(point.grid, low=-point.grid.high, high=-point.grid.low)
    upright = maximise(likelihood, joined([x for _, x in mirrored]), grid, lambda _, step: progress(1.0, step))
    return upright._replace(cycles=solution.cycles + upright.cycles)


def _runaways(likelihood: Likelihood, point: Point) -> tuple[dict[str, str], Flags]:
    """Items whose likelihood has no maximum in reach, and the parameters that did settle."""
    inside = (likelihood.lower < point.x) & (point.x < likelihood.upper)
    settled = likelihood.free & inside & (ExpandedStep(likelihood, point).rough_errors() < _RUNAWAY_ERROR)
    reasons = {}
    for batch, own in zip(likelihood.items, likelihood.split(settled), strict=False):
        curve = slice(batch.intercepts.stop)  # c may rest at 0 without harm
        for member in np.flatnonzero((batch.free & ~own)[:, curve].any(axis=1)).tolist():
            reasons[batch.items[member].code] = "its estimate runs away, as the responses set no limit to it"
    return reasons, settled


def _groups(sample: Sample, likelihood: Likelihood, point: Point) -> tuple[Scale, tuple[Group, ...]]:
    batch, x, theta = likelihood.groups, likelihood.split(point.x)[-1], point.grid.theta
    populations = [Population.weighted(theta, weights) for weights in batch.probabilities(x, theta)[:, 0]]
    scale = likelihood.items[0].scale
    if batch.histogram and not len(sample.anchors):
        scale = standardising_scale(likelihood, populations[0])
    sizes = np.bincount(likelihood.responses.groups - likelihood.rows[-1].start).tolist()
    groups = []
    for name, size, population, own in zip(sample.groups, sizes, populations, x, strict=True):
        mean, sd = (population.mean, population.sd) if batch.histogram else (float(own[0]), math.exp(own[1]))
        reported = population.rescaled(scale.unit, scale.centre)
        groups.append(Group(name, size, scale.centre + scale.unit * mean, (scale.unit * sd) ** 2, reported))
    return scale, tuple(groups)


def _items(
    likelihood: Likelihood, point: Point, covariances: list[Floats], scale: Scale, runaway: Mapping[str, str]
) -> dict[str, Item]:
    items: dict[str, Item] = {}
    for batch, x, own in zip(likelihood.items, likelihood.split(point.x), covariances, strict=False):
        if batch.anchored:
            items |= {item.code: item.anchor for item in batch.items if item.anchor}
        else:
            own[[item.code in runaway for item in batch.items]] = np.nan
            items |= {item.code: item for item in batch.finished(x, own, scale)}
    return items


def _weak_items(likelihood: Likelihood, point: Point, scale: Scale, min_slope: float) -> dict[str, str]:
    slopes = discriminations(likelihood, point.x)
    return {
        item.code: f"its slope of {slopes[item.code] / scale.unit:.3f} is under {min_slope:g}"
        for batch in likelihood.items
        for item in batch.items
        if batch.free[0, 0] and slopes[item.code] / scale.unit < min_slope
    }


def _without_errors(items: Mapping[str, Item], anchors: Items, held_back: Mapping[str, str]) -> list[str]:
    return [code for code, item in items.items() if not item.errors and code not in anchors and code not in held_back]


def _warnings(sample: Sample, likelihood: Likelihood, settled: Flags, converged: bool) -> list[str]:
    warnings = [] if converged else ["The estimates did not converge."]
    stuck = (likelihood.groups.free & ~likelihood.split(settled)[-1]).any(axis=1)
    for group in np.flatnonzero(stuck):
        warnings.append(
            f"The responses do not determine the mean and spread of ability in group {sample.groups[group]}, "
            "whose candidates are too few, too alike or too extreme."
        )
    items = [item for batch in likelihood.items for item in batch.items]
    if all(item.model == "nominal" and not item.keys and not item.anchor for item in items):
        warnings.append("No keys were given, so the direction of the scale was inferred from the responses.")
    return warnings
