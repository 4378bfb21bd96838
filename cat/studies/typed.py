"""Settings that people type as TOML, on a page or a command line."""

import tomllib
from typing import Any

from cat.engine.rules import Rules
from itembank.errors import Refusal


def read_toml(text: str, example: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refusal(f"That is not valid TOML: {error}. Write, for example, {example}") from None


def read_variations(text: str) -> dict[str, Any]:
    """TOML reads `stop.z = [1, 2]` as a table within a table, and a study names it as it was typed."""
    return _dotted(read_toml(text, "max_items = [100, 150]"))


def read_changes(text: str) -> dict[str, Any]:
    """A stopping rule with no `rule` is a change to the exam's own, as in `stop.z = 1.96`."""
    changes = read_toml(text, "max_items = 60")
    if unknown := changes.keys() - Rules.model_fields.keys():
        raise Refusal(f"The rules have no setting {min(unknown)}.")
    if isinstance(stop := changes.get("stop"), dict) and "rule" not in stop:
        changes |= _dotted({"stop": changes.pop("stop")})
    return changes


def read_scenario(text: str) -> dict[str, Any]:
    """A kind and then its settings, such as `leak share=0.1 known_by=0.5`."""
    kind, *settings = text.replace(",", " ").replace(" =", "=").replace("= ", "=").split() or [""]
    return {"kind": kind.lower()} | {name: value for name, _, value in (each.partition("=") for each in settings)}


def _dotted(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in table.items():
        found |= _dotted(value, f"{prefix}{name}.") if isinstance(value, dict) and value else {prefix + name: value}
    return found
