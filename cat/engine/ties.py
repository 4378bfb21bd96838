"""Packs what ties items together: enemies, stimulus sets, and the groups that the rules' constraints count."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from analysis.assembly.blueprint import Constraint
from analysis.assembly.catalogue import Catalogue
from analysis.assembly.translation import coverage
from analysis.irt.arrays import Flags, Integers
from cat.engine.plan import GROUP, Ties
from cat.engine.rules import Rules
from cat.engine.sections import MAX_LENGTH
from itembank.errors import Refusal, name_some

MAX_GROUPS = 5000


class Group(NamedTuple):
    name: str
    members: Flags
    least: int
    most: int


def covered_by(constraint: Constraint, catalogue: Catalogue) -> Flags:
    """The items that a constraint covers. One that lacks an attribute which it uses is refused, by name."""
    try:
        covered, lacking = coverage(constraint, catalogue)
    except Refusal as refusal:
        raise Refusal(f"{constraint.name}: {refusal.message}") from None
    if lacking.any():
        used, codes = " or ".join(constraint.attributes_used), name_some(catalogue.codes_of(lacking))
        raise Refusal(f"The constraint {constraint.name} uses {used}, which these items of the pool lack: {codes}.")
    return covered


def counted_groups(rules: Rules, catalogue: Catalogue) -> Iterator[Group]:
    for constraint in rules.blueprint.of_type("count"):
        covered, limits = covered_by(constraint, catalogue), np.clip(constraint.limits, 0, MAX_LENGTH + 1).astype(int)
        if not constraint.attribute:
            yield Group(constraint.name, covered, *limits)
            continue
        holders = catalogue.attribute(constraint.attribute).holders
        if len(holders) > MAX_GROUPS:
            raise Refusal(f"{constraint.name} counts {len(holders):,} values, and the limit is {MAX_GROUPS:,}.")
        for value in sorted(holders):
            members = np.zeros(len(covered), bool)
            members[holders[value]] = True
            if (members & covered).any():
                yield Group(f"{constraint.name} ({value})", members & covered, *limits)


def pack_ties(catalogue: Catalogue, rules: Rules, groups: Sequence[Group]) -> Ties:
    size = len(catalogue)
    stated = (np.flatnonzero(covered_by(row, catalogue)).tolist() for row in rules.blueprint.of_type("enemy"))
    enemies = [*catalogue.enemies, *stated]
    holders = catalogue.attribute("stimulus").holders
    sets = [holders[name] for name in sorted(holders)]
    own: list[list[int]] = [[] for _ in range(size)]
    for number, members in enumerate(enemies, size):
        for item in members:
            own[item].append(number)
    stimulus = np.full(size, -1, np.int32)
    for number, members in enumerate(sets, size + len(enemies)):
        stimulus[members] = number
    lists = [*own, *enemies, *sets]
    entries = np.array([entry for members in lists for entry in members], np.int32)
    return Ties(entries, np.cumsum([0, *map(len, lists)], dtype=np.int32), stimulus, *_families(groups, size))


def _families(groups: Sequence[Group], size: int) -> tuple[Integers, Integers, np.ndarray]:
    """Sort groups into families that share no item. One item then serves just one of a family's minimums."""
    families: list[tuple[Flags, list[Group]]] = []
    for group in groups:
        family = next((family for family in families if not (family[0] & group.members).any()), None)
        if family is None:
            families.append(family := (np.zeros(size, bool), []))
        family[0][group.members] = True
        family[1].append(group)
    membership, starts = np.empty((len(families), size), np.int32), [0]
    limits: list[tuple[int, ...]] = []
    for row, (taken, members) in zip(membership, families, strict=True):
        for group in [*members, Group("", ~taken, 0, MAX_LENGTH + 1)]:
            row[group.members] = len(limits)
            limits.append((group.least, group.most))
        starts.append(len(limits))
    return membership, np.array(starts, np.int32), np.array(limits, GROUP)
