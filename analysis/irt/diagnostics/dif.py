"""Differential item functioning, from tables of item x matched stratum x group x score."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from analysis.irt.arrays import Flags, Floats, Integers
from analysis.irt.diagnostics import tallies
from analysis.irt.diagnostics.criterion import Criterion, one_each
from analysis.irt.diagnostics.tallies import ratio, root
from analysis.irt.scores import Scores
from itembank.errors import Refusal, name_some
from itembank.thresholds import Thresholds

REFERENCE, FOCAL = 0, 1
TOO_FEW = "too few"
DELTA_SCALE = -2.35
ABILITY_STRATA = 40
MAX_PURIFICATIONS = 10
MAX_TABLE_CELLS = 20_000_000
# Matching within booklets sets aside the candidates who are in none.
MIN_SHARE_IN_BOOKLETS = 0.8


@dataclass(frozen=True)
class Contrast:
    """Two named groups. `membership` is REFERENCE, FOCAL or -1 for each candidate."""

    reference: str
    focal: str
    membership: Integers

    @classmethod
    def of(cls, groups: ArrayLike, count: int, reference: Any, focal: Any = None) -> Self:
        """Without `focal`, everyone outside the reference group who has a label is in the focal group."""
        labels = group_labels(groups, count)
        present = sorted(set(labels.tolist()) - {""})
        for wanted in (reference, focal):
            if wanted is not None and _label(wanted) not in present:
                raise Refusal(f"Nobody is in the group {wanted!r}. The groups are: {name_some(present) or 'none'}.")
        reference = _label(reference)
        others = [label for label in present if label != reference and (focal is None or label == _label(focal))]
        if not reference or not others:
            raise Refusal("DIF needs a reference group and another group to compare with it.")
        membership = np.select([labels == reference, np.isin(labels, others)], [REFERENCE, FOCAL], -1)
        return cls(reference, others[0] if len(others) == 1 else f"not {reference}", membership)

    def count(self, scores: Scores, strata: Integers, stratum_count: int) -> Floats:
        """Responses by item x stratum x group x score."""
        cells = np.where((strata >= 0) & (self.membership >= 0), 2 * strata + self.membership, -1)
        return tallies.count_in_cells(scores, cells, 2 * stratum_count).reshape(scores.item_count, stratum_count, 2, -1)


@dataclass(frozen=True)
class Dif:
    """Arrays have one entry per item. A negative `delta` or `smd` favours the reference group.

    `odds_ratio` (reference over focal), `delta` and its Robins-Breslow-Greenland error are for binary items. `smd` is
    the focal group's mean less that of the reference group reweighted to the same strata, and `effect_size` is that
    over the item's standard deviation. `chi_square` is Mantel and Haenszel's, or Mantel's for several score points.
    `classes` holds "A", "B", "C" or "too few", and `favours` the label of the group that did better.
    """

    reference: str
    focal: str
    reference_count: Integers
    focal_count: Integers
    odds_ratio: Floats
    delta: Floats
    se_delta: Floats
    smd: Floats
    effect_size: Floats
    chi_square: Floats
    p_value: Floats
    classes: list[str]
    favours: list[str]

    @property
    def flagged(self) -> Flags:
        return np.isin(self.classes, ["B", "C"])


def mantel_haenszel(
    scores: Scores | ArrayLike,
    groups: ArrayLike,
    *,
    reference: Any,
    focal: Any = None,
    scored: ArrayLike | None = None,
    theta: ArrayLike | None = None,
    purify: bool = False,
    thresholds: Thresholds | None = None,
) -> Dif:
    """Mantel-Haenszel DIF with ETS classes, and the standardised mean difference.

    `groups` has a label for each candidate; None, NaN and "" are in no group. Candidates are matched on their total
    over the `scored` items, within booklets, or on 40 quantile groups of `theta` if that is given. `purify` takes
    items of class B or C out of the total, except when they are the item studied, until the classes settle.
    """
    criterion = Criterion.of(scores, scored=scored, theta=theta)
    contrast = Contrast.of(groups, criterion.scores.candidate_count, reference, focal)
    if purify and theta is not None:
        raise Refusal("Purification changes the total score, so it cannot be used when matching on theta.")
    return matched_dif(criterion, contrast, purify, thresholds or Thresholds())


def matched_dif(criterion: Criterion, contrast: Contrast, purify: bool, thresholds: Thresholds) -> Dif:
    left_out = np.zeros(criterion.scores.item_count, dtype=bool)
    for _ in range(MAX_PURIFICATIONS):
        result = from_tables(_tables(criterion, contrast, left_out), criterion.maxima == 1, contrast, thresholds)
        flagged = result.flagged & criterion.scored
        if not purify or np.array_equal(flagged, left_out) or np.array_equal(flagged, criterion.scored):
            break
        left_out = flagged
    return result


def from_tables(tables: Floats, binary: Flags, contrast: Contrast, thresholds: Thresholds) -> Dif:
    sizes = np.rint(tables.sum(axis=(1, 3))).astype(np.int64)
    deviation, variance, smd, sd = _mean_differences(tables)
    correction = np.where(binary & (np.abs(deviation) >= 0.5), 0.5, 0.0)
    chi_square = ratio((np.abs(deviation) - correction) ** 2, variance)
    p_value = chdtrc(1, chi_square)
    odds_ratio, delta, se_delta = (np.where(binary, values, np.nan) for values in _common_odds(tables))
    effect_size = ratio(smd, sd)

    significant = p_value < 0.05
    moderate = np.where(binary, np.abs(delta) >= 1, np.abs(effect_size) > 0.17)
    beyond_one = np.isinf(delta) | (np.abs(delta) - 1 > 1.645 * se_delta)
    large = np.where(binary, (np.abs(delta) >= 1.5) & beyond_one, np.abs(effect_size) > 0.25)
    too_few = (sizes.min(axis=1) < thresholds.min_dif_group) | np.isnan(smd)
    classes = np.select([too_few, significant & large, significant & moderate], [TOO_FEW, "C", "B"], "A")
    direction = np.where(binary, delta, smd)
    favours = np.select([direction < 0, direction > 0], [contrast.reference, contrast.focal], "")
    return Dif(
        reference=contrast.reference,
        focal=contrast.focal,
        reference_count=sizes[:, REFERENCE],
        focal_count=sizes[:, FOCAL],
        odds_ratio=odds_ratio,
        delta=delta,
        se_delta=se_delta,
        smd=smd,
        effect_size=effect_size,
        chi_square=chi_square,
        p_value=p_value,
        classes=classes.tolist(),
        favours=favours.tolist(),
    )


def group_labels(groups: ArrayLike, count: int) -> np.ndarray:
    return np.array([_label(group) for group in one_each(np.array(groups, dtype=object), count, "groups", "candidate")])


def _label(group: Any) -> str:
    if isinstance(group, float):
        return "" if np.isnan(group) else str(group).removesuffix(".0")
    return "" if group is None else str(group)


def _tables(criterion: Criterion, contrast: Contrast, left_out: Flags) -> Floats:
    scores = criterion.scores
    purified = replace(criterion, scored=criterion.scored & ~left_out) if left_out.any() else criterion
    if criterion.theta is None:
        booklets, width = criterion.booklet_numbers, int(criterion.totals.max()) + 1
        count = (int(booklets.max()) + 1) * width
        share = (booklets >= 0).sum() / (np.count_nonzero(~np.isnan(criterion.ability)) or 1)
        if share >= MIN_SHARE_IN_BOOKLETS and 2 * count * criterion.counts.size <= MAX_TABLE_CELLS:
            tables = contrast.count(scores, np.where(booklets >= 0, booklets * width + purified.totals, -1), count)
            # An item that was left out of the total goes back in for its own comparison.
            for score in range(1, tables.shape[3]):
                tables[left_out, :, :, score] = np.roll(tables[left_out, :, :, score], score, axis=1)
            return tables
    tables = contrast.count(scores, purified.quantile_groups(ABILITY_STRATA), ABILITY_STRATA)
    if left_out.any():
        tables[left_out] = _tables_with_own_score(purified, contrast, left_out, tables.shape)[left_out]
    return tables


def _tables_with_own_score(purified: Criterion, contrast: Contrast, studied: Flags, shape: tuple[int, ...]) -> Floats:
    """Quantile strata in which each `studied` item is put back into the total for its own comparison."""
    own, tables = purified.scores.keep_responses(studied[purified.scores.items]), np.zeros(shape)
    ability, groups = purified.ability_with(own), contrast.membership[own.candidates()]
    if (used := (groups >= 0) & ~np.isnan(ability)).any():
        cuts = np.quantile(ability[used], np.arange(1, ABILITY_STRATA) / ABILITY_STRATA)
        np.add.at(tables, (own.items[used], np.searchsorted(cuts, ability[used]), groups[used], own.values[used]), 1)
    return tables


def _mean_differences(tables: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The focal group's excess of points and its variance, the standardised mean difference, and the item's SD."""
    points = np.arange(tables.shape[3])
    sizes, sums, squares = tables.sum(axis=3), tables @ points, (tables @ points**2).sum(axis=2)
    size, total = sizes.sum(axis=2), sums.sum(axis=2)
    pairs = np.where(size > 1, sizes.prod(axis=2), 0)
    gaps = np.nan_to_num(np.diff(ratio(sums, sizes), axis=2)[..., 0])
    deviation = np.nansum(ratio(pairs * gaps, size), axis=1)
    variance = np.nansum(ratio(pairs * (size * squares - total**2), size**2 * (size - 1)), axis=1)
    weights = np.where(pairs > 0, sizes[..., FOCAL], 0)
    within_groups = squares.sum(axis=1) - ratio(sums.sum(axis=1) ** 2, sizes.sum(axis=1)).sum(axis=1)
    sd = root(ratio(within_groups, size.sum(axis=1) - 2))
    return deviation, variance, ratio((weights * gaps).sum(axis=1), weights.sum(axis=1)), sd


def _common_odds(tables: Floats) -> tuple[Floats, Floats, Floats]:
    shares = np.nan_to_num(ratio(tables[..., :2], tables.sum(axis=(2, 3), keepdims=True)))
    agree = tables[:, :, REFERENCE, 1] * shares[:, :, FOCAL, 0]
    differ = tables[:, :, REFERENCE, 0] * shares[:, :, FOCAL, 1]
    diagonal = shares[:, :, REFERENCE, 1] + shares[:, :, FOCAL, 0]
    top, bottom = agree.sum(axis=1), differ.sum(axis=1)
    weights = ratio(agree, top[:, None]) + ratio(differ, bottom[:, None])
    variance = (weights * (ratio(diagonal, top[:, None]) + ratio(1 - diagonal, bottom[:, None]))).sum(axis=1) / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        return top / bottom, DELTA_SCALE * np.log(top / bottom), -DELTA_SCALE * root(variance)
