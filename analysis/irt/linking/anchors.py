"""The items that two calibrations share, as arrays that every method can use."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from analysis.irt.arrays import Flags, Floats
from analysis.irt.item import UNIT_SLOPE_MODELS, Item
from analysis.irt.items import Items
from itembank.errors import Refusal, name_some

# Derivatives are taken by moving an estimate this share of its standard error.
_NUDGE = 1e-5


class Estimates:
    """One calibration's values for the anchors."""

    def __init__(self, items: Items) -> None:
        self.items = items

    @cached_property
    def _summaries(self) -> list[tuple[float, list[float]]]:
        return [_slope_and_locations(item) for item in self.items]

    @cached_property
    def slopes(self) -> Floats:
        return np.array([slope for slope, _ in self._summaries])

    @cached_property
    def locations(self) -> Floats:
        """Items x steps, padded with NaN."""
        width = max(len(row) for _, row in self._summaries)
        return np.array([row + [np.nan] * (width - len(row)) for _, row in self._summaries])

    @cached_property
    def difficulty(self) -> Floats:
        return np.nanmean(self.locations, axis=1)

    @cached_property
    def location_variances(self) -> Floats:
        """Items x steps, with 0 where there is no standard error."""
        return np.einsum("ikk->ik", self.covariances(lambda moved: np.nan_to_num(moved.locations)))

    @cached_property
    def difficulty_variances(self) -> Floats:
        return self.covariances(lambda moved: moved.difficulty[:, None])[:, 0, 0]

    @cached_property
    def has_errors(self) -> Flags:
        return np.array([any(error > 0 for error in item.errors.values()) for item in self.items])

    def covariances(self, statistic: Callable[[Estimates], Floats]) -> Floats:
        """The delta method, for a statistic of items x k whose every row depends on that item alone.

        Returns items x k x k.
        """
        centre = statistic(self)
        if not self._estimated:
            return np.zeros((*centre.shape, centre.shape[1]))
        shifts = np.stack([statistic(moved) - centre for moved in self._nudged], axis=2) / _NUDGE
        return shifts @ self._correlations @ shifts.transpose(0, 2, 1)

    @cached_property
    def _estimated(self) -> list[str]:
        return sorted({name for item in self.items for name, error in item.errors.items() if error > 0})

    @cached_property
    def _nudged(self) -> list[Estimates]:
        return [Estimates(Items(_nudge(item, name) for item in self.items)) for name in self._estimated]

    @cached_property
    def _correlations(self) -> Floats:
        names = self._estimated
        matrices = np.tile(np.eye(len(names)), (len(self.items), 1, 1))
        for row, column in zip(*np.triu_indices(len(names), 1), strict=True):
            values = [item.correlation(names[row], names[column]) for item in self.items]
            matrices[:, row, column] = matrices[:, column, row] = np.nan_to_num(values)
        return matrices


class Solution(NamedTuple):
    """A method's constants.

    `pull` gives, for values near the new and base estimates, each anchor's first-order effect on (slope,
    intercept), as anchors x 2. Only its differences have meaning.
    """

    slope: float
    intercept: float
    pull: Callable[[Estimates, Estimates], Floats]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Anchors:
    """The common items, in the order of the new calibration.

    One whose slope is fixed at 1 in both calibrations gives them the `same_unit`. They are `rasch` when all are such.
    """

    new: Estimates
    base: Estimates
    same_unit: bool
    rasch: bool
    notes: tuple[str, ...]

    @classmethod
    def between(cls, new: Items, base: Items) -> Self:
        common = [code for code in new.codes if code in base]
        usable = [code for code in common if len(new[code].category_scores) == len(base[code].category_scores)]
        unlike = sorted(set(common) - set(usable))
        notes = [f"Left out, as their score categories differ in number: {name_some(unlike)}."] if unlike else []
        if not usable:
            raise Refusal(" ".join(["The two calibrations have no common item to link through.", *notes]))
        pairs = [(new[code], base[code]) for code in usable]
        check_numbers(item for pair in pairs for item in pair)
        if remodelled := [ours.code for ours, theirs in pairs if _kind(ours) != _kind(theirs)]:
            notes.append(
                "These anchors have another model in each calibration, so only their curves can be compared: "
                f"{name_some(remodelled)}."
            )
        unit = [all(item.model in UNIT_SLOPE_MODELS for item in pair) for pair in pairs]
        return cls(Estimates(new.select(usable)), Estimates(base.select(usable)), any(unit), all(unit), tuple(notes))

    @property
    def codes(self) -> tuple[str, ...]:
        return self.new.items.codes

    def without(self, excluded: Iterable[str]) -> Flags:
        """Which anchors remain."""
        excluded = {excluded} if isinstance(excluded, str) else set(excluded)
        if unknown := sorted(excluded - set(self.codes)):
            raise Refusal(f"These are not common items, so they cannot be left out: {name_some(unknown)}.")
        kept = np.array([code not in excluded for code in self.codes])
        if not kept.any():
            raise Refusal("Every common item is left out, so there is nothing to link through.")
        return kept


def check_numbers(items: Iterable[Item]) -> None:
    if broken := {item.code for item in items if not all(map(math.isfinite, item.values.values()))}:
        raise Refusal(f"These common items have parameters that are not numbers: {name_some(sorted(broken))}.")


def _kind(item: Item) -> str:
    return item.model if item.model in ("3pl", "grm", "nominal") else "partial credit"


def _nudge(item: Item, name: str) -> Item:
    error = item.errors.get(name, 0.0)
    if not 0 < error < np.inf:
        return item
    return Item(item.code, item.model, {**item.values, name: item.values[name] + _NUDGE * error})


def _slope_and_locations(item: Item) -> tuple[float, list[float]]:
    if item.model != "nominal":
        return item.values["a"], item.locations
    # The point at which the categories' logits are closest together. Both values move with the scale as a and
    # b do, and equal them when there are two categories.
    slopes = np.array(item.numbered("slope"))
    slopes -= slopes.mean()
    spread = max(float(slopes @ slopes), np.finfo(float).tiny)
    return (2 * spread) ** 0.5, [-float(slopes @ item.numbered("intercept")) / spread]
