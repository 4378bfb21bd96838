"""What a pool holds, and how well it met the blueprint."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analysis.irt.arrays import Floats
from cat.engine.plan import RAN_OUT
from cat.engine.pool import Pool
from cat.engine.tally import Tally


@dataclass(frozen=True)
class Stock:
    """A group of items: their number, their difficulties, and their total information at each grid point."""

    area: str
    items: int
    lowest: float
    highest: float
    mean: float
    sd: float
    information: Floats


@dataclass(frozen=True)
class Share:
    """A content area's share of a test: as asked, and as achieved over all simulated tests."""

    area: str
    target: float
    mean: float
    lowest: float
    highest: float


def take_stock(pool: Pool, theta: Floats) -> tuple[Stock, list[Stock]]:
    """The whole pool, and each of its content areas."""
    information, difficulty, content = (
        pool.items.information(theta),
        pool.items.difficulty,
        np.array(pool.content, dtype=str),
    )

    def stock(area: str, members: np.ndarray) -> Stock:
        b = difficulty[members]
        lowest, highest, mean = (b.min(), b.max(), b.mean()) if len(b) else (np.nan,) * 3
        sd = b.std(ddof=1) if len(b) > 1 else np.nan
        return Stock(area, len(b), lowest, highest, mean, sd, information[:, members].sum(axis=1))

    areas = pool.rules.content or (sorted(set(pool.content)) if any(pool.content) else ())
    return stock("", pool.in_use), [stock(area, pool.in_use & (content == area)) for area in areas]


def shares_achieved(tally: Tally) -> list[Share]:
    means = tally.share_sums.sum(axis=0) / tally.tests.sum()
    columns = tally.pool.plan.order.shares, means, tally.lowest_shares.min(axis=0), tally.highest_shares.max(axis=0)
    return [Share(area, *row) for area, *row in zip(tally.pool.rules.content, *columns, strict=False)]


def faults(tally: Tally) -> list[str]:
    """Why the pool fails whatever its statistics, each as words that follow its name."""
    pool, tests, found = tally.pool, tally.tests.sum(), []
    if ran_out := tally.endings[:, RAN_OUT].sum():
        found.append(
            f"ran out of items in {ran_out:,.0f} of {tests:,} tests: it has {pool.in_use.sum():,} to give, "
            f"and a test may need {pool.rules.max_items:,}"
        )
    if missed := tally.off_blueprint.sum():
        causes = ", ".join(_shortages(pool)) or (
            "no whole test meets it" if pool.rules.shadow else "its rules left no item that suits them all"
        )
        found.append(f"could not meet the blueprint in {missed:,} of {tests:,} tests: {causes}")
    return found


def _shortages(pool: Pool) -> Iterator[str]:
    content = np.array(pool.content, dtype=str)[pool.in_use]
    supply = np.array([(content == area).sum() for area in pool.rules.content])
    needs = np.ceil(pool.plan.order.shares[: len(supply)] * pool.rules.max_items - 1e-9)
    # Rounding can make an area due once more than its share suggests.
    for area in np.flatnonzero(supply < needs if (supply < needs).any() else supply == needs):
        need = max(needs[area], supply[area] + 1)
        yield f"{pool.area_names[area]} has {supply[area]:,} items and may need {need:,.0f}"
    for group in pool.groups:
        if (held := (group.members & pool.in_use).sum()) < group.least:
            yield f"{group.name} has {held:,} items and needs {group.least:,}"
