"""What a bank lacks for a blueprint and a target, as numbers of items to write."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from analysis.assembly.blueprint import Blueprint, Constraint
from analysis.assembly.catalogue import Catalogue
from analysis.assembly.conflicts import diagnose
from analysis.assembly.criterion import target_rules
from analysis.assembly.forms import MAX_FORMS
from analysis.assembly.goal import Goal
from analysis.assembly.model import FormModel
from analysis.assembly.program import Clock
from analysis.assembly.sharing import Sharing
from analysis.assembly.specification import Specification
from analysis.assembly.unwritten import attribute_patterns, from_nothing, typical, with_new_items
from itembank.errors import Refusal

BAND_EDGES = (-2.5, -1.5, -0.5, 0.5, 1.5, 2.5)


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
    clock = Clock(time_limit)
    warnings: list[str] = []
    if not len(catalogue.items):
        catalogue, blueprint, warnings = from_nothing(blueprint)
    present = Specification(blueprint, catalogue)
    slope, guessing = typical(catalogue.items.a, 1.0), typical(catalogue.items.c, 0.0)
    kinds = list(product(attribute_patterns(present), pairwise(bands)))
    specification = Specification(blueprint, with_new_items(catalogue, kinds, slope, guessing), unwritten=len(kinds))
    new = np.flatnonzero(specification.unwritten)
    targets = target_rules(goal, specification) if goal.has_target else ()
    model = FormModel(specification, [*specification.rules, *targets], [count], whole=[True])
    program = model.program
    Sharing.of(specification, count).restrict(program, model.blocks, ())
    worth = np.array(goal.levels) @ specification.catalogue.items.information(goal.theta)[:, new]
    # Among equally few new items, prefer those that measure best where the goal is.
    program.gains[new] = 0.01 * worth / worth.max() - 1
    solution = model.search(clock, gap=0.002)
    if solution.infeasible:
        raise diagnose(specification, targets, count, clock)
    if solution.values is None:
        raise clock.expired()
    scarce = list(_scarce(present, count))
    needed: Counter[tuple[str, float, float, tuple[str, ...]]] = Counter()
    for column, (_, (low, high)) in zip(new, kinds, strict=True):
        if solution.values[column]:
            conditions = tuple(c.condition for c in scarce if specification.covered[c.name][column])
            needed[specification.catalogue.content[column], low, high, conditions] += int(solution.values[column])
    needs = [Need(*kind, number, math.ceil(number / survival - 1e-9)) for kind, number in sorted(needed.items())]
    return Shortfalls(needs, slope, guessing, warnings or present.warnings)


def _validate(goal: Goal, count: int, survival: float, bands: Sequence[float]) -> None:
    if goal.objective == "target-score":
        raise Refusal("Shortfalls are found against target information or errors, not expected scores.")
    if not 1 <= count <= MAX_FORMS:
        raise Refusal(f"Ask for 1 to {MAX_FORMS} forms, not {count}.")
    if not 0 < survival <= 1:
        raise Refusal("The share of new items that survives pretesting must be above 0 and at most 1.")
    if not 2 <= len(bands) <= 21 or not all(-20 <= low < high <= 20 for low, high in pairwise(bands)):
        raise Refusal("Give 2 to 21 rising edges for the difficulty bands, from -20 to 20.")


def _scarce(specification: Specification, count: int) -> Iterator[Constraint]:
    """Counts and shares, on more than content, that the bank as it stands cannot fill."""
    allowed = specification.allowed(specification.rules)[: len(specification.catalogue)]
    lengths = [c.min or 0 for c in specification.blueprint.lengths]
    for constraint in specification.blueprint.of_type("count", "share"):
        wanted = count * (constraint.min or 0) * (max(lengths, default=1) if constraint.type == "share" else 1)
        particular = constraint.condition and constraint.attributes_used != ["content"]
        if particular and (specification.covered[constraint.name] & allowed).sum() < wanted:
            yield constraint
