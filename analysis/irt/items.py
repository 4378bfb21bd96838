"""A set of items in order, and their curves."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt import parameter_table, response
from analysis.irt.arrays import Floats
from analysis.irt.item import BINARY_MODELS, Item
from itembank.errors import Refusal, name_some


class Items:
    """Items of any mix of models, found by position or code. Arrays have one entry per item, in order."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._items = tuple(items)
        self.codes = tuple(item.code for item in self._items)
        self.positions = {code: position for position, code in enumerate(self.codes)}
        if len(self.positions) < len(self.codes):
            repeated = [code for code, times in Counter(self.codes).items() if times > 1]
            raise Refusal(f"Each item needs a code of its own. Repeated: {name_some(repeated)}.")

    @classmethod
    def from_records(cls, records: Iterable[Mapping[str, Any]]) -> Self:
        """Read the rows of a parameter table, such as those of a `csv.DictReader`."""
        return cls(parameter_table.read_records(records))

    def to_records(self) -> list[dict[str, Any]]:
        """The rows of a parameter table, all with the same columns."""
        return parameter_table.write_records(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items)

    def __contains__(self, code: object) -> bool:
        return code in self.positions

    def __getitem__(self, key: int | str) -> Item:
        return self._items[self.positions[key] if isinstance(key, str) else key]

    def __repr__(self) -> str:
        return f"<Items: {name_some(self.codes, limit=5)}>"

    def select(self, keys: Iterable[int | str]) -> Self:
        return type(self)(self[key] for key in keys)

    def rescaled(self, slope: float, intercept: float) -> Self:
        """The same curves on the scale slope * theta + intercept."""
        return type(self)(item.rescaled(slope, intercept) for item in self)

    def column(self, name: str) -> Floats:
        """One parameter of every item, with NaN where an item lacks it."""
        return np.array([item.values.get(name, np.nan) for item in self], dtype=float)

    def errors(self, name: str) -> Floats:
        """One parameter's standard errors, with NaN where there is none."""
        return np.array([item.errors.get(name, np.nan) for item in self], dtype=float)

    @property
    def a(self) -> Floats:
        return self.column("a")

    @property
    def b(self) -> Floats:
        return self.column("b")

    @property
    def c(self) -> Floats:
        return self.column("c")

    @cached_property
    def difficulty(self) -> Floats:
        """b, or the mean of the steps or thresholds."""
        return np.array([item.difficulty for item in self], dtype=float)

    @cached_property
    def category_scores(self) -> Floats:
        """Items x categories: what each category adds to a raw score, padded with zeros."""
        return _padded([item.category_scores for item in self])

    @cached_property
    def curves(self) -> response.Curves:
        packed = [_slopes_and_intercepts(item) for item in self]
        return response.Curves(
            family=np.array([family for family, _, _ in packed], dtype=np.int64),
            categories=np.array([len(slopes) for _, slopes, _ in packed], dtype=np.int64),
            slopes=_padded([slopes for _, slopes, _ in packed]),
            intercepts=_padded([intercepts for _, _, intercepts in packed]),
            guessing=np.nan_to_num(self.c),
        )

    def terms(self, theta: ArrayLike) -> tuple[Floats, Floats, Floats]:
        """Probabilities and the first two derivatives of their logarithms, each theta x items x categories."""
        return response.tabulate(self.curves, np.array(theta, dtype=float).ravel())

    def probabilities(self, theta: ArrayLike) -> Floats:
        """Theta x items x categories."""
        return self.terms(theta)[0]

    def expected_scores(self, theta: ArrayLike) -> Floats:
        """Theta x items. A row's sum is the test characteristic curve."""
        return np.einsum("tik,ik->ti", self.probabilities(theta), self.category_scores)

    def information(self, theta: ArrayLike) -> Floats:
        """Fisher information, theta x items."""
        p, first, _ = self.terms(theta)
        return np.einsum("tik,tik,tik->ti", p, first, first)


def _slopes_and_intercepts(item: Item) -> tuple[int, list[float], list[float]]:
    if item.model == "nominal":
        return response.DIVIDED, item.numbered("slope"), item.numbered("intercept")
    a = item.values["a"]
    intercepts = [0.0, *(-a * location for location in item.locations)]
    if item.model in (*BINARY_MODELS, "grm"):
        family = response.GRADED if item.model == "grm" else response.BINARY
        return family, [0.0] + [a] * (len(intercepts) - 1), intercepts
    return response.DIVIDED, [a * k for k in range(len(intercepts))], list(accumulate(intercepts))


def _padded(rows: list[list[float]]) -> Floats:
    width = max(map(len, rows), default=2)
    return np.array([row + [0.0] * (width - len(row)) for row in rows], dtype=float).reshape(-1, width)
