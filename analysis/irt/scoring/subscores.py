"""Raw scores, and scores on the parts of a test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Floats
from analysis.irt.items import Items
from analysis.irt.population import Population
from analysis.irt.scores import Scores
from analysis.irt.scoring.abilities import Abilities, checked_scores, estimate_abilities
from itembank.errors import Refusal


@dataclass(frozen=True)
class Subscore:
    """For each candidate: the points earned, the points possible on the items given, and an estimate."""

    raw: Floats
    possible: Floats
    abilities: Abilities


def raw_scores(scores: Scores, items: Items) -> tuple[Floats, Floats]:
    """Each candidate's points, and the most that the items given to them allow."""
    rows, points = scores.candidates(), items.category_scores
    earned = np.bincount(rows, points[scores.items, scores.values], scores.candidate_count)
    possible = np.bincount(rows, points.max(axis=1)[scores.items], scores.candidate_count)
    return earned.astype(float), possible.astype(float)


def subscores(
    scores: Scores | ArrayLike,
    items: Items,
    areas: Sequence[str],
    method: str = "wle",
    *,
    population: Population | None = None,
) -> dict[str, Subscore]:
    """Score each content area from its own items. `areas` names each item's area; "" is none."""
    scores = checked_scores(scores, items)
    if len(areas) != len(items):
        raise Refusal(f"There are {len(items)} items, but {len(areas)} content areas.")
    found = {}
    for area in sorted(set(areas) - {""}):
        inside = np.array(areas) == area
        part, part_items = scores.keep_items(inside), items.select(np.flatnonzero(inside).tolist())
        abilities = estimate_abilities(part, part_items, method, population=population)
        found[area] = Subscore(*raw_scores(part, part_items), abilities)
    return found
