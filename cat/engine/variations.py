"""An exam's rules with some settings changed, as a design study names them."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from cat.engine.limits import MAX_CONDITIONS
from cat.engine.rules import Rules
from itembank.errors import Refusal

POOL_SIZE = "pool_size"
Changes = Mapping[str, Any]
# No simulated test depends on these, and they could rule out a shorter one.
_LIVE_ONLY = {"delivery", "pretest", "time_limit"}
_NOT_VARIED = {*_LIVE_ONLY, "grid", "tolerances", "score_intervals"}


def combinations(vary: Mapping[str, Sequence[Any]]) -> list[Changes]:
    """Every combination of the values, with the last setting changing fastest."""
    for name, values in vary.items():
        if not isinstance(values, list | tuple) or not values:
            raise Refusal(f"Give {name} a list of values to try, such as {name} = [1, 2].")
    if (count := math.prod(map(len, vary.values()))) > MAX_CONDITIONS:
        raise Refusal(f"These values make {count:,} conditions, and a study takes up to {MAX_CONDITIONS}.")
    return [dict(zip(vary, values, strict=True)) for values in product(*vary.values())]


def changed_rules(rules: Rules, changes: Changes) -> Rules:
    """A name with a dot, such as `stop.z`, reaches into a table. A lower `max_items` takes `min_items` down with it."""
    settings = rules.model_dump(mode="json", exclude=_LIVE_ONLY)
    for name in sorted(changes.keys() - {POOL_SIZE}, key=lambda name: name.count(".")):
        if name.partition(".")[0] in _NOT_VARIED:
            raise Refusal(f"A study cannot vary {name}, which changes no simulated test.")
        settings = _with_value(settings, name, changes[name])
    if "min_items" not in changes and isinstance(settings["max_items"], int) and settings["min_items"]:
        settings["min_items"] = min(settings["min_items"], settings["max_items"])
    try:
        return Rules.from_mapping(settings)
    except Refusal as refusal:
        raise Refusal(f"With {label(changes)}, the rules have problems.", refusal.problems) from None


def _with_value(settings: dict[str, Any], name: str, value: Any) -> dict[str, Any]:
    table, _, key = name.partition(".")
    if not key:
        return settings | {name: value}
    inner = settings.get(table) or {}
    if isinstance(inner, dict):
        return settings | {table: _with_value(inner, key, value)}
    if not isinstance(inner, list) or not any(isinstance(row, dict) and key in row for row in inner):
        raise Refusal(f"The rules have no {name} to vary.")
    return settings | {table: [row | {key: value} if key in row else row for row in inner]}


def label(changes: Changes) -> str:
    return "; ".join(f"{name} = {_spelled(value)}" for name, value in changes.items())


def _spelled(value: Any) -> str:
    if isinstance(value, Mapping):
        details = ", ".join(f"{key} {_spelled(each)}" for key, each in value.items() if key != "rule")
        return " ".join(filter(None, [value.get("rule"), details and f"({details})"])) or "none"
    return " or ".join(map(_spelled, value)) if isinstance(value, list | tuple) else str(value)
