"""Deals items and whole sets into pools, and swaps them until each pool's curves meet a target in every area."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from analysis.assembly.program import Program
from analysis.irt.arrays import Floats, Integers
from itembank.errors import Refusal

RESERVE = -1
_SAMPLE = 128
_ROUNDS = 400
_PATIENCE = 8
_CLOSE_ENOUGH = 1e-6
_SHARING_SECONDS = 20.0


@dataclass(frozen=True)
class Kind:
    """Units that can stand in for each other, since each has `counts` items in each area. A unit is an item or a set.

    `features` is units x areas used x features.
    """

    counts: Integers
    units: list[list[int]]
    features: Floats

    @property
    def areas(self) -> Integers:
        return np.flatnonzero(self.counts)


def sort_into_kinds(units: Sequence[list[int]], area: Integers, areas: int, features: Floats) -> list[Kind]:
    """`area` and `features` have a row for each item."""
    alike: dict[tuple[int, ...], list[list[int]]] = {}
    for unit in units:
        members = sorted(unit, key=area.__getitem__)
        alike.setdefault(tuple(area[members].tolist()), []).append(members)
    kinds = []
    for pattern, members_of_kind in alike.items():
        starts = np.unique(pattern, return_index=True)[1]
        summed = np.add.reduceat(features[np.array(members_of_kind)], starts, axis=1)
        kinds.append(Kind(np.bincount(pattern, minlength=areas), members_of_kind, summed))
    return kinds


def fill_pools(
    kinds: Sequence[Kind], pools: int, quotas: Integers, target: Floats, scale: Floats, rng: np.random.Generator
) -> list[list[int]]:
    """Each pool's items: `quotas` in each area as nearly as sets allow, with features that sum to nearly `target`.

    A miss counts by its square in units of `scale`, which like `target` is areas x features.
    """
    if not quotas.any():
        return [[] for _ in range(pools)]
    owners = [_deal(kind, shares, rng) for kind, shares in zip(kinds, _share_out(kinds, pools, quotas).T, strict=True)]
    features = [kind.features / scale[kind.areas] for kind in kinds]
    misses = np.repeat(-(target / scale)[None], pools, axis=0)
    for (kind, owner, scaled), pool in product(zip(kinds, owners, features, strict=True), range(pools)):
        misses[pool, kind.areas] += scaled[owner == pool].sum(axis=0)
    idle = np.zeros(len(kinds), dtype=int)
    for _, number in product(range(_ROUNDS), range(len(kinds))):
        areas = kinds[number].areas
        if idle[number] < _PATIENCE:
            own = misses[:, areas].reshape(pools, -1)
            improved = _swap_round(features[number].reshape(len(owners[number]), -1), owners[number], own, rng)
            misses[:, areas] = own.reshape(pools, len(areas), -1)
            idle[number] = 0 if improved else idle[number] + 1
    return [
        [
            item
            for kind, owner in zip(kinds, owners, strict=True)
            for at in np.flatnonzero(owner == pool)
            for item in kind.units[at]
        ]
        for pool in range(pools)
    ]


def _share_out(kinds: Sequence[Kind], pools: int, quotas: Integers) -> Integers:
    """Pools x kinds: how many units each pool takes.

    The total is exact, the areas are as near their quotas as can be, and each kind is drawn on in proportion.
    """
    counts = np.array([kind.counts for kind in kinds]).T
    stock = np.array([len(kind.units) for kind in kinds])
    rate = quotas / np.maximum(counts @ stock, 1)
    fair = stock * (rate @ counts) / counts.sum(axis=0)
    for copies in (1, pools):  # pools of one make-up are sought first
        program = Program()
        taken = [program.add_columns(len(kinds), upper=stock, integer=True) for _ in range(copies)]
        program.add_rows([(columns, pools / copies) for columns in taken], upper=stock)
        for columns in taken:
            program.add_rows([(columns, counts.sum(axis=0)[None])], quotas.sum(), quotas.sum())
            program.add_soft_rows(columns, counts, quotas, quotas, 1.0)
            program.add_soft_rows(columns, 1.0, np.floor(fair), np.ceil(fair), 1e-3)
        solution = program.solve(_SHARING_SECONDS, gap=0.05, nodes=200)
        if solution.values is not None:
            return np.repeat(solution.values[np.array(taken)].astype(np.int64), pools // copies, axis=0)
    raise Refusal(f"No choice of whole stimulus sets gives each pool {quotas.sum():,} more items. Try another size.")


def _deal(kind: Kind, shares: Integers, rng: np.random.Generator) -> Integers:
    """The owner of each unit. Every owner's units are spread evenly over the range of difficulty."""
    sizes = [len(kind.units) - shares.sum(), *shares]
    places = np.concatenate([(np.arange(size) + rng.random(size)) / max(size, 1) for size in sizes])
    owners = np.empty(len(kind.units), dtype=np.int64)
    by_difficulty = kind.features[:, :, 0].sum(axis=1).argsort(kind="stable")
    owners[by_difficulty] = np.repeat(np.arange(RESERVE, len(shares)), sizes)[places.argsort()]
    return owners


def _swap_round(features: Floats, owners: Integers, misses: Floats, rng: np.random.Generator) -> bool:
    """Give each pool its best swap with the reserve, and with another pool, among a sample of their units."""
    pools, improved = len(misses), False
    for pool in range(pools):
        partners = [RESERVE] if pools == 1 else [RESERVE, (pool + int(rng.integers(1, pools))) % pools]
        for partner in partners:
            ours, theirs = (rng.permutation(np.flatnonzero(owners == who))[:_SAMPLE] for who in (pool, partner))
            if not len(ours) or not len(theirs) or misses[pool] @ misses[pool] < _CLOSE_ENOUGH:
                continue
            # Swapping moves our miss by d = theirs - ours, and changes the squared misses by 2 d.pull + d.d.
            pull = misses[pool] if partner == RESERVE else (misses[pool] - misses[partner]) / 2
            given, gained = features[ours] - pull, features[theirs]
            change = (given**2).sum(axis=1)[:, None] - 2 * given @ gained.T + (gained**2).sum(axis=1) - pull @ pull
            out, into = np.unravel_index(change.argmin(), change.shape)
            if change[out, into] < -1e-12:
                moved = features[theirs[into]] - features[ours[out]]
                misses[pool] += moved
                if partner != RESERVE:
                    misses[partner] -= moved
                owners[ours[out]], owners[theirs[into]], improved = partner, pool, True
    return improved
