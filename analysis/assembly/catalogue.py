"""The items that assembly may choose from, with everything that a condition can ask about them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np

from analysis.assembly.attributes import Attribute, as_text
from analysis.irt.arrays import Flags, Integers
from analysis.irt.item import Item
from analysis.irt.items import Items
from itembank.errors import Refusal, name_some

_FROM_PARAMETERS: dict[str, Callable[[Item], Any]] = {
    "model": lambda item: item.model,
    "a": lambda item: item.values.get("a"),
    "b": lambda item: item.values.get("b"),
    "c": lambda item: item.values.get("c", 0.0),
    "difficulty": lambda item: item.difficulty,
    "points": lambda item: max(item.category_scores),
}
# Having none of these is a fact about an item, and not a gap in its record.
_OPTIONAL = ("form", "stimulus")


class Catalogue:
    """Calibrated `items`, and a table of `attributes` with a column `item`.

    An item that is in the table but has no parameters can fill a pretest slot; these come last in `codes`.
    `stimulus` names an item's set, and `form` is a tuple of the earlier forms that hold it. Each group of `enemies`
    gives one item to a form at most. `model`, `a`, `b`, `c`, `difficulty`, `points` and `uses` (the number of earlier
    forms) need no column.
    """

    def __init__(
        self, items: Items, attributes: Iterable[Mapping[str, Any]] = (), *, enemies: Iterable[Sequence[str]] = ()
    ) -> None:
        self.items = items
        records: dict[str, dict[str, Any]] = {}
        for record in attributes:
            cells = {str(name).strip().lower(): value for name, value in record.items()}
            code = as_text(cells.get("item"))
            if not code or code in records:
                raise Refusal(f"Each row of attributes needs an item code of its own, which {code!r} is not.")
            records[code] = cells
        self.codes = (*items.codes, *(code for code in records if code not in items))
        self.positions = {code: position for position, code in enumerate(self.codes)}
        self.records = [records.get(code, {}) for code in self.codes]
        self.scored: Flags = np.arange(len(self.codes)) < len(items)
        groups = ({self.positions[code] for code in group if code in self.positions} for group in enemies)
        self.enemies = [sorted(group) for group in groups if len(group) > 1]
        self.names = sorted({"item", "uses", *_OPTIONAL, *_FROM_PARAMETERS}.union(*self.records))
        self._attributes: dict[str, Attribute] = {}

    def __len__(self) -> int:
        return len(self.codes)

    def attribute(self, name: str) -> Attribute:
        if name not in self._attributes:
            if name not in self.names:
                close = get_close_matches(name, self.names, n=1)
                hint = f"Did you mean {close[0]}?" if close else f"There are: {name_some(self.names, 40)}."
                raise Refusal(f"No eligible item has the attribute {name!r}. {hint}")
            self._attributes[name] = Attribute(self._values(name))
        return self._attributes[name]

    @property
    def content(self) -> list[str]:
        """Each item's own content code, or nothing."""
        return self.attribute("content").labels if "content" in self.names else [""] * len(self)

    def _values(self, name: str) -> Sequence[Any]:
        if name == "item":
            return self.codes
        if name == "uses":
            return [len(forms) if isinstance(forms, tuple) else 1 for forms in self.attribute("form").values]
        if name in _OPTIONAL:
            return [record[name] if as_text(record.get(name)) else () for record in self.records]
        values = [record.get(name) for record in self.records]
        if name in _FROM_PARAMETERS and all(value is None for value in values):
            values[: len(self.items)] = map(_FROM_PARAMETERS[name], self.items)
        return values

    def locate(self, codes: Iterable[str]) -> Integers:
        codes = list(codes)
        if unknown := [code for code in codes if code not in self.positions]:
            raise Refusal(f"These items are not eligible: {name_some(unknown)}.")
        return np.array([self.positions[code] for code in codes], dtype=np.int64)

    def codes_of(self, chosen: Flags) -> list[str]:
        return [self.codes[position] for position in np.flatnonzero(chosen[: len(self)])]
