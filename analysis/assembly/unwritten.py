"""Stand-ins for the items that could be written, for a search for shortfalls to choose from."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from analysis.assembly.blueprint import TYPES, Blueprint, Constraint
from analysis.assembly.catalogue import Catalogue
from analysis.assembly.specification import Specification
from analysis.irt.item import Item
from analysis.irt.items import Items
from itembank.errors import name_some

_MAX_PATTERNS = 2000
_MAX_CROSSED = 50
# A new item takes these from nobody: it has its own parameters, and no set or history.
_NOT_COPIED = ("item", "stimulus", "form", "model", "a", "b", "c", "difficulty")


def from_nothing(blueprint: Blueprint) -> tuple[Catalogue, Blueprint, list[str]]:
    """For a bank with no calibrated item: one blank record, the constraints that it can be judged by, and warnings."""
    unknown = [c for c in blueprint.of_type("sum", "mean") if c.attribute not in (*_NOT_COPIED, "points")]
    kept = Blueprint(tuple(constraint for constraint in blueprint.constraints if constraint not in unknown))
    names = {name for constraint in kept.constraints for name in constraint.attributes_used} - {*_NOT_COPIED, "points"}
    warnings = ["The bank has no calibrated item, so new items are taken to be Rasch items."]
    if unknown:
        warnings.append(f"There are no values to judge these by: {name_some([c.name for c in unknown])}.")
    return Catalogue(Items([]), [dict.fromkeys(names, ()) | {"item": "(blank)"}]), kept, warnings


def typical(values: Any, default: float) -> float:
    return default if np.isnan(values).all() else float(np.nanmedian(values))


def attribute_patterns(specification: Specification) -> list[dict[str, Any]]:
    """The attributes that a new item might have: one example of each kind that the blueprint tells apart."""
    catalogue = specification.catalogue
    constraints = specification.blueprint.of_type(*TYPES)
    grouped = {c.attribute for c in specification.blueprint.of_type("count", "share") if c.attribute}
    grouped |= {"key" for _ in specification.blueprint.of_type("key_balance")}
    usable = np.flatnonzero(specification.allowed(specification.rules)[: len(catalogue.items)])
    columns = [catalogue.content, *(catalogue.attribute(name).labels for name in sorted(grouped))]
    columns += [covered.tolist() for covered in specification.covered.values()]
    examples: dict[tuple[Any, ...], list[int]] = {}
    for position in usable.tolist() or range(len(catalogue.items)):
        examples.setdefault(tuple(column[position] for column in columns), []).append(position)
    measured = [c.attribute for c in constraints if c.type in ("sum", "mean") and c.attribute not in _NOT_COPIED]
    usual = {name: typical(catalogue.attribute(name).numbers, 0.0) for name in measured if name != "points"}
    rng = np.random.default_rng(0)
    chosen = rng.permutation(np.array([members[0] for members in examples.values()], dtype=int))[:_MAX_PATTERNS]
    patterns = [catalogue.records[position] | usual for position in chosen] or [catalogue.records[0]]
    unseen: dict[frozenset[str], list[dict[str, Any]]] = {}
    for constraint in specification.blueprint.of_type("count", "share"):
        example = _example(constraint)
        if example and not specification.covered[constraint.name][chosen].any():
            unseen.setdefault(frozenset(example), []).append(example)
    # Examples for different attributes are crossed, since one new item may have to meet several conditions.
    for alternatives in unseen.values():
        bases = rng.permutation(len(patterns))[:_MAX_CROSSED]
        patterns += [patterns[base] | example for example in alternatives for base in bases]
    return [{name: value for name, value in pattern.items() if name not in _NOT_COPIED} for pattern in patterns]


def _example(constraint: Constraint) -> dict[str, Any]:
    """Attributes that meet a condition, for one that no item of the bank meets."""
    comparisons = constraint.parsed.comparisons(negated=False) if constraint.parsed else ()
    nudges = {"<": -1e-6, "<=": 0.0, ">": 1e-6, ">=": 0.0}
    return {
        c.attribute: c.values[0] if c.sign == "in" else float(c.values[0]) + nudges[c.sign]
        for c in comparisons
        if c.values
    }


def with_new_items(
    catalogue: Catalogue, kinds: Sequence[tuple[dict[str, Any], tuple[float, float]]], slope: float, guessing: float
) -> Catalogue:
    model = "3pl" if guessing else "rasch" if slope == 1 else "2pl"
    new = [
        Item(f"(new item {number})", model, {"a": slope, "b": sum(band) / 2, "c": guessing})
        for number, (_, band) in enumerate(kinds, 1)
    ]
    records = [record for record in catalogue.records[: len(catalogue.items)] if record]
    records += [pattern | {"item": item.code} for (pattern, _), item in zip(kinds, new, strict=True)]
    enemies = [[catalogue.codes[member] for member in group] for group in catalogue.enemies]
    return Catalogue(Items([*catalogue.items, *new]), records, enemies=enemies)
