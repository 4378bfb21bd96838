"""Checks what was asked for, and decides each item's model and whether it can be estimated at all."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.irt.arrays import Floats, Integers
from analysis.irt.compiled import kernel
from analysis.irt.item import BINARY_MODELS, MODELS, UNIT_SLOPE_MODELS, Item
from analysis.irt.items import Items
from analysis.irt.scores import MAX_SCORE, Scores
from itembank.errors import Refusal, name_some

Key = int | Collection[int]
_BINARY_FORM = {"pcm": "rasch", "gpcm": "2pl", "grm": "2pl"}


@dataclass(frozen=True)
class PlannedItem:
    code: str
    column: int
    model: str
    counts: Integers  # responses in each category
    anchor: Item | None
    keys: tuple[int, ...]  # a nominal item's right categories, where known

    @property
    def obstacle(self) -> str:
        """Why no estimate exists, or nothing."""
        if self.anchor:
            return ""
        if not self.counts.any():
            return "no responses"
        if self.counts.all():
            return ""
        if self.model in BINARY_MODELS:
            return "everyone answered it rightly" if self.counts[1] else "everyone answered it wrongly"
        empty = ", ".join(map(str, np.flatnonzero(self.counts == 0)))
        return f"nobody chose category {empty}" if self.model == "nominal" else f"nobody scored {empty}"

    @property
    def merits(self) -> Floats:
        """1 for a nominal item's keys, or failing that for its most popular category; otherwise 0."""
        return np.isin(np.arange(len(self.counts)), self.keys or self.counts.argmax()).astype(float)

    @property
    def constants(self) -> dict[str, float]:
        """The reported values that are not estimated."""
        if self.model == "nominal":
            return {f"score{k}": merit for k, merit in enumerate(self.merits.tolist(), 1)} if self.keys else {}
        slope = {"a": 1.0} if self.model in UNIT_SLOPE_MODELS else {}
        return slope | ({"c": 0.0} if self.model in ("rasch", "2pl") else {})


def plan_items(
    scores: Scores,
    codes: Sequence[str],
    model: str | Mapping[str, str],
    anchors: Items,
    max_scores: Sequence[int | None] | Mapping[str, int] | None,
    keys: Sequence[Key | None] | Mapping[str, Key] | None,
) -> list[PlannedItem]:
    tally = _tally(scores.items, scores.values, scores.item_count, int(scores.values.max(initial=1)) + 1)
    highest = ((tally > 0) * np.arange(tally.shape[1])).max(axis=1).tolist()
    models = [anchors[code].model if code in anchors else _model_of(code, model) for code in codes]
    declared, item_keys = _per_item(max_scores, codes, "max_scores"), _per_item(keys, codes, "keys")
    planned, not_binary, too_high = [], [], []
    for column, code in enumerate(codes):
        anchor = anchors[code] if code in anchors else None
        top = len(anchor.category_scores) - 1 if anchor else _top_score(code, declared[column], highest[column])
        if models[column] in BINARY_MODELS and max(top, highest[column]) > 1:
            not_binary.append(code)
        elif highest[column] > top:
            too_high.append(code)
        counts = np.zeros(top + 1, dtype=np.int64)
        counts[: tally.shape[1]] = tally[column, : top + 1]
        own_model = _BINARY_FORM.get(models[column], models[column]) if top == 1 else models[column]
        own_keys = _checked_keys(code, item_keys[column], top) if own_model == "nominal" else ()
        planned.append(PlannedItem(code, column, own_model, counts, anchor, own_keys))
    if not_binary:
        raise Refusal(
            f"These items have scores above 1, so they need pcm, gpcm, grm or nominal: {name_some(not_binary)}."
        )
    if too_high:
        raise Refusal(f"These items have scores above their maximum: {name_some(too_high)}.")
    return planned


def _model_of(code: str, model: str | Mapping[str, str]) -> str:
    name = model if isinstance(model, str) else model.get(code)
    if name is None:
        raise Refusal(f"No model is given for item {code}.")
    if name not in MODELS:
        raise Refusal(f"The model must be one of {', '.join(MODELS)}, not {name!r}.")
    return name


def _per_item(values: Sequence[Any] | Mapping[str, Any] | None, codes: Sequence[str], name: str) -> list[Any]:
    if values is None or isinstance(values, Mapping):
        return [(values or {}).get(code) for code in codes]
    if len(values) != len(codes):
        raise Refusal(f"There are {len(codes):,} items, but {name} has {len(values):,} entries.")
    return list(values)


def _top_score(code: str, declared: int | None, highest: int) -> int:
    if declared is None:
        return max(highest, 1)
    if declared not in range(1, MAX_SCORE + 1):
        raise Refusal(f"The maximum score of item {code} must be a whole number from 1 to {MAX_SCORE}, not {declared}.")
    return int(declared)


def _checked_keys(code: str, key: Key | None, top: int) -> tuple[int, ...]:
    keys = [] if key is None else list(key) if isinstance(key, Collection) else [key]
    if any(category not in range(top + 1) for category in keys):
        raise Refusal(f"The key of item {code} must be among its categories, 0 to {top}, not {key}.")
    return tuple(map(int, keys))


@kernel()
def _tally(items: Integers, values: Integers, item_count: int, categories: int) -> Integers:
    tally = np.zeros((item_count, categories), dtype=np.int64)
    for response in range(len(items)):
        tally[np.uint32(items[response]), np.uint8(values[response])] += 1
    return tally
