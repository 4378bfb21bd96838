"""One attribute of many items, indexed for conditions."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from analysis.irt.arrays import Flags, Floats


def as_number(value: Any) -> float:
    """The finite number that a value spells, or NaN."""
    try:
        number = float(value)
    except TypeError, ValueError:
        return math.nan
    return number if math.isfinite(number) else math.nan


def as_text(value: Any) -> str:
    """A value as a condition spells it. Text stays as typed, so that the codes 1.1 and 1.10 differ."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.12g}"
    return "" if value is None else str(value).strip()


class Attribute:
    """A value for each item: text, a number, None, or a tuple of several values.

    A tuple equals any of its members, as a content code equals each of its ancestors. An empty one is not missing.
    """

    def __init__(self, values: Sequence[Any]) -> None:
        self.values = values

    @cached_property
    def known(self) -> Flags:
        return np.array([isinstance(value, tuple) or as_text(value) != "" for value in self.values], dtype=bool)

    @cached_property
    def numbers(self) -> Floats:
        return np.array([as_number(_own(value)) for value in self.values], dtype=float)

    @cached_property
    def labels(self) -> list[str]:
        """Each item's own value: the last, where it has several."""
        return [as_text(_own(value)) for value in self.values]

    @cached_property
    def holders(self) -> dict[str, list[int]]:
        """For each value, the positions of the items that have it."""
        holders = defaultdict(list)
        for position, value in enumerate(self.values):
            for member in dict.fromkeys(value) if isinstance(value, tuple) else (value,):
                holders[as_text(member)].append(position)
        holders.pop("", None)
        return dict(holders)

    @cached_property
    def _is_numeric(self) -> bool:
        return not any(value and isinstance(value, str | tuple) for value in self.values)

    def equals_any(self, wanted: Iterable[str]) -> Flags:
        matches = np.zeros(len(self.values), dtype=bool)
        for value in wanted:
            matches[self.holders.get(value, [])] = True
            if self._is_numeric:
                matches |= self.numbers == as_number(value)
        return matches


def _own(value: Any) -> Any:
    return (value[-1] if value else None) if isinstance(value, tuple) else value
