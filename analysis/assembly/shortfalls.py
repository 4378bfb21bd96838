"""What a bank lacks for a blueprint and a target, as numbers of items to write."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any

import numpy as np

from analysis.assembly.blueprint import TYPES, Blueprint, Constraint
from analysis.assembly.catalogue import Catalogue
from analysis.assembly.conflicts import diagnose
from analysis.assembly.criterion import target_rules
from analysis.assembly.forms import MAX_FORMS, Job
from analysis.assembly.goal import Goal
from analysis.assembly.model import FormModel
from analysis.assembly.sharing import Sharing
from analysis.assembly.specification import Specification
from analysis.irt.item import Item
from analysis.irt.items import Items
from itembank.errors import Refusal

BAND_EDGES = (-2.5, -1.5, -0.5, 0.5, 1.5, 2.5)
_MAX_PATTERNS = 2000
# A new item takes these from nobody: it has its own parameters, and no set or history.
_NOT_COPIED = ("item", "stimulus", "form", "model", "a", "b", "c", "difficulty")


@dataclass(frozen=True)
class Need:
    """`needed` items must survive pretesting, so `to_write` are asked for. They should also meet `conditions`."""

    content: str
    min_difficulty: float
    max_difficulty: float
    conditions: tuple[str, ...]
    needed: int
    to_write: int


@dataclass(frozen=True)
class Shortfalls:
    """New items are taken to have the bank's median `slope` and `guessing`, and the middle difficulty of their band."""

    needs: list[Need]
    slope: float
    guessing: float
    warnings: list[str]


def find_shortfalls(
    catalogue: Catalogue,
    blueprint: Blueprint,
    goal: Goal,
    *,
    count: int = 1,
    survival: float = 0.7,
    bands: Sequence[float] = BAND_EDGES,
    time_limit: float = 60.0,
) -> Shortfalls:
    """The fewest new items with which `count` forms meet the blueprint and reach the goal's target information.

    `bands` are the edges of the difficulty bands, and `survival` is the share of written items that passes pretesting.
    A goal with no target only decides the band of items that the blueprint lacks. Raises `Infeasible` when no
    new items would do.
    """
    _validate(goal, count, survival, bands)
    blueprint = Blueprint(tuple(constraint for constraint in blueprint.constraints if constraint.type != "pretest"))
    job = Job.of(catalogue, blueprint, goal, count, time_limit)
    slope, guessing = _typical(catalogue.items.a, 1.0), _typical(catalogue.items.c, 0.0)
    kinds = list(product(_patterns(job.specification), pairwise(bands)))
    specification = Specification(blueprint, _with_new_items(catalogue, kinds, slope, guessing), unwritten=len(kinds))
    new = np.flatnonzero(specification.unwritten)
    targets = target_rules(goal, specification) if goal.has_target else ()
    model = FormModel(specification, [*specification.rules, *targets], [count], whole=[True])
    program = model.program
    Sharing.of(specification, count).restrict(program, model.blocks, ())
    worth = np.array(goal.levels) @ specification.catalogue.items.information(goal.theta)[:, new]
    # Among equally few new items, prefer those that measure best where the goal is.
    program.gains[new] = 0.01 * worth / worth.max() - 1
    solution = model.search(job.clock, gap=0.002)
    if solution.infeasible:
        raise diagnose(specification, targets, count, job.clock)
    if solution.values is None:
        raise job.clock.expired()
    scarce = list(_scarce(job.specification, count))
    needed: Counter[tuple[str, float, float, tuple[str, ...]]] = Counter()
    for column, (_, band) in zip(new, kinds, strict=True):
        if solution.values[column]:
            conditions = tuple(c.condition for c in scarce if specification.covered[c.name][column])
            needed[specification.catalogue.content[column], *band, conditions] += int(solution.values[column])
    needs = [Need(*kind, number, math.ceil(number / survival - 1e-9)) for kind, number in sorted(needed.items())]
    return Shortfalls(needs, slope, guessing, job.specification.warnings)


def _validate(goal: Goal, count: int, survival: float, bands: Sequence[float]) -> None:
    if goal.objective == "target-score":
        raise Refusal("Shortfalls are found against target information or errors, not expected scores.")
    if not 1 <= count <= MAX_FORMS:
        raise Refusal(f"Ask for 1 to {MAX_FORMS} forms, not {count}.")
    if not 0 < survival <= 1:
        raise Refusal("The share of new items that survives pretesting must be above 0 and at most 1.")
    if not 2 <= len(bands) <= 21 or not all(-20 <= low < high <= 20 for low, high in pairwise(bands)):
        raise Refusal("Give 2 to 21 rising edges for the difficulty bands, from -20 to 20.")


def _typical(values: Any, default: float) -> float:
    return default if np.isnan(values).all() else float(np.nanmedian(values))


def _patterns(specification: Specification) -> list[dict[str, Any]]:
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
    typical = {name: _typical(catalogue.attribute(name).numbers, 0.0) for name in measured if name != "points"}
    chosen = np.random.default_rng(0).permutation([members[0] for members in examples.values()])[:_MAX_PATTERNS]
    patterns = [catalogue.records[position] | typical for position in chosen]
    for constraint in specification.blueprint.of_type("count", "share"):
        if not specification.covered[constraint.name][chosen].any():
            patterns += [pattern | _example(constraint) for pattern in patterns[: min(len(chosen), 50)]]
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


def _with_new_items(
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


def _scarce(specification: Specification, count: int) -> Iterator[Constraint]:
    """Counts and shares, on more than content, that the bank as it stands cannot fill."""
    allowed = specification.allowed(specification.rules)[: len(specification.catalogue)]
    lengths = [c.min or 0 for c in specification.blueprint.lengths]
    for constraint in specification.blueprint.of_type("count", "share"):
        wanted = count * (constraint.min or 0) * (max(lengths, default=1) if constraint.type == "share" else 1)
        particular = constraint.condition and constraint.attributes_used != ["content"]
        if particular and (specification.covered[constraint.name] & allowed).sum() < wanted:
            yield constraint
