"""Which anchors have moved."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Flags, Floats
from analysis.irt.items import Items
from analysis.irt.linking.anchors import Anchors, Estimates
from analysis.irt.linking.common_items import link_anchors, solve
from analysis.irt.linking.methods import check_method, default_method
from analysis.irt.linking.transformation import Link
from analysis.irt.population import Population
from itembank.errors import Refusal
from itembank.thresholds import Thresholds

SIGNIFICANT_Z = 1.96
_UNMISTAKABLE_Z = 4.0
# Under this, a spread is the rounding of the parameters, and may be 0.
_LEAST_SPREAD = 0.01
# Of two anchors that disagree, neither can be called the one that moved.
FEWEST_TO_JUDGE = 3


@dataclass(frozen=True)
class AnchorStatistics:
    """Each common item under one link, on the base scale.

    `displacement` is the linked difficulty minus the base one, so an item that has become easier is negative;
    `errors` are its standard errors, or NaN. `robust_z` is that of the displacement and `slope_z` that of the
    logarithm of the ratio of slopes. `curve_distance` is the root mean squared gap between the expected scores
    over the population, as a share of the item's range of scores.
    """

    codes: tuple[str, ...]
    base_difficulty: Floats
    displacement: Floats
    errors: Floats
    robust_z: Floats
    slope_z: Floats
    curve_distance: Floats


@dataclass(frozen=True)
class Screening:
    """`flagged` is in the order found, worst first. `statistics` are under the link that drops them."""

    flagged: tuple[str, ...]
    keeping: Link
    dropping: Link
    statistics: AnchorStatistics


def screen_anchors(
    new: Items,
    base: Items,
    method: str | None = None,
    *,
    thresholds: Thresholds | None = None,
    exclude: Iterable[str] = (),
    population: Population | None = None,
) -> Screening:
    """Flag the worst anchor, link again without it, and repeat until none is left to flag.

    On a Rasch scale an anchor is flagged when its displacement reaches `drift_watch` and is significant. Otherwise
    its robust z must be over `max_robust_z`. So that no item is flagged merely for being less well estimated than the
    rest, its difficulty or its mean expected score must also have moved by as many standard errors, if it has any.
    Whatever its robust z, one that is `drift_watch` from the median anchor is flagged if it moved by 4 standard errors.
    The default method is mean-mean on a Rasch scale and Stocking-Lord otherwise.
    """
    anchors = Anchors.between(new, base)
    method = method or default_method(rasch=anchors.rasch)
    check_method(method)
    offered = anchors.without(exclude)
    keeping = link_anchors(anchors, offered, method, population)
    kept, flagged = offered.copy(), []
    slope, intercept = keeping.slope, keeping.intercept
    severity_under = _severity(anchors, keeping, population or Population.normal(), thresholds or Thresholds())
    while kept.sum() >= FEWEST_TO_JUDGE:
        severity = severity_under(kept, slope, intercept)
        worst = int(severity.argmax())
        if severity[worst] == 0:
            break
        kept[worst] = False
        try:
            slope, intercept, *_ = solve(anchors, kept, method, population)
        except Refusal:  # The method cannot do without this anchor.
            kept[worst] = True
            break
        flagged.append(anchors.codes[worst])
    dropping = link_anchors(anchors, kept, method, population) if flagged else keeping
    return Screening(tuple(flagged), keeping, dropping, describe_anchors(anchors, dropping, population))


def reaches(displacement: ArrayLike, errors: ArrayLike, size: float) -> Flags:
    """Whether displacements are at least `size` and significant. With no standard error, size alone decides."""
    distance = np.abs(displacement)
    return (distance >= size - 1e-12) & (distance > SIGNIFICANT_Z * np.nan_to_num(errors))


def _displacements(anchors: Anchors, slope: float, intercept: float) -> tuple[Floats, Floats]:
    new, base = anchors.new, anchors.base
    errors = np.sqrt(slope**2 * new.difficulty_variances + base.difficulty_variances)
    return slope * new.difficulty + intercept - base.difficulty, errors


def _severity(
    anchors: Anchors, start: Link, population: Population, thresholds: Thresholds
) -> Callable[[Flags, float, float], Floats]:
    """A function of the kept anchors and their link, which is above 0 for each one that is past the thresholds."""

    def by_displacement(kept: Flags, slope: float, intercept: float) -> Floats:
        displacement, errors = _displacements(anchors, slope, intercept)
        return np.abs(displacement) * (kept & reaches(displacement, errors, thresholds.drift_watch))

    if anchors.rasch:
        return by_displacement

    # A mean score is well determined even where b is not, as on a 3PL item or a very easy one.
    def mean_scores(estimates: Estimates, slope: float = 1.0, intercept: float = 0.0) -> Floats:
        return (population.weights @ estimates.items.expected_scores((population.theta - intercept) / slope))[:, None]

    variances = anchors.new.covariances(lambda moved: mean_scores(moved, start.slope, start.intercept))
    score_errors = np.sqrt(variances + anchors.base.covariances(mean_scores)).ravel()
    base_scores, limit = mean_scores(anchors.base), thresholds.max_robust_z

    def by_robust_z(kept: Flags, slope: float, intercept: float) -> Floats:
        displacement, errors = _displacements(anchors, slope, intercept)
        gaps = (mean_scores(anchors.new, slope, intercept) - base_scores).ravel()
        beyond_chance = (np.abs(displacement) >= limit * errors) | (np.abs(gaps) > limit * score_errors)
        z = np.abs(_robust_z(displacement, kept))
        # Once over a quarter of the anchors move one way, they widen the IQR enough to hide in it.
        distance = np.abs(displacement - np.median(displacement[kept]))
        unmistakable = (distance > _UNMISTAKABLE_Z * errors) | (np.abs(gaps) > _UNMISTAKABLE_Z * score_errors)
        hidden = (distance >= thresholds.drift_watch) & (errors > 0) & unmistakable
        return z * (kept & ((z > limit) | hidden) & beyond_chance)

    return by_robust_z


def _robust_z(values: Floats, kept: Flags) -> Floats:
    """(value - median) / (0.74 IQR), after Huynh and Meyer (2010)."""
    lower, median, upper = np.percentile(values[kept], [25, 50, 75])
    return (values - median) / max(0.74 * (upper - lower), _LEAST_SPREAD)


def describe_anchors(anchors: Anchors, link: Link, population: Population | None) -> AnchorStatistics:
    """Every common item under `link`. Robust z takes its centre and spread from the link's own anchors."""
    new, base, population = anchors.new, anchors.base, population or Population.normal()
    kept = np.isin(anchors.codes, link.anchors or anchors.codes)
    displacement, errors = _displacements(anchors, link.slope, link.intercept)
    gaps = new.items.expected_scores((population.theta - link.intercept) / link.slope)
    gaps -= base.items.expected_scores(population.theta)
    score_range = np.ptp(base.items.category_scores, axis=1)
    return AnchorStatistics(
        codes=anchors.codes,
        base_difficulty=base.difficulty,
        displacement=displacement,
        errors=np.where(errors > 0, errors, np.nan),
        robust_z=_robust_z(displacement, kept),
        slope_z=_robust_z(np.log(np.abs(new.slopes / base.slopes)), kept),
        curve_distance=np.sqrt(population.weights @ gaps**2) / np.where(score_range > 0, score_range, 1.0),
    )
