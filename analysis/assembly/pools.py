"""Parallel pools: alike in counts, difficulty and information within each content area."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.assembly.attributes import as_text
from analysis.assembly.catalogue import Catalogue
from analysis.assembly.matching import Kind, fill_pools, sort_into_kinds
from analysis.irt.arrays import Flags, Floats, Integers
from itembank.errors import Refusal, name_some

MAX_POOLS = 100
# A gap in information beyond this is pointed out. The comparability study decides whether it matters.
CLOSE = 0.02
THETA = np.linspace(-3, 3, 13)
CENTRAL = np.abs(THETA) <= 2

# Features: difficulty, its square, information, then information cubed. An adaptive test takes the best items at each
# ability, and pools with equal totals can differ in those; cubes weigh them most.
_INFORMATION = slice(2, 2 + len(THETA))
_WEIGHTS = np.concatenate([[0.5, 0.2], np.where(CENTRAL, 1.0, 0.3), np.where(CENTRAL, 0.07, 0.02)])


@dataclass(frozen=True)
class ParallelPools:
    """`pools` hold item codes. The arrays are pools x `areas`, and x `theta` for information.

    A pool that was matched or repaired comes last in the arrays, after the new one.
    """

    pools: list[list[str]]
    areas: list[str]
    theta: Floats
    counts: Integers
    mean_difficulty: Floats
    sd_difficulty: Floats
    information: Floats
    warnings: list[str]

    @property
    def gaps(self) -> Floats:
        """For each area, the most that one pool's information exceeds another's on -2..2, as a share.

        An area that some pools lack altogether counts as 1.
        """
        central = self.information[:, :, CENTRAL]
        least, most = central.min(axis=0), central.max(axis=0)
        return ((most - least) / np.maximum(np.where(least > 0, least, most), 1e-12)).max(axis=1)

    @property
    def largest_gap(self) -> float:
        return float(self.gaps.max())


def assemble_pools(
    catalogue: Catalogue,
    *,
    count: int,
    size: int,
    shares: Mapping[str, float] | None = None,
    overlap: int = 0,
    leave_out: Collection[str] = (),
    seed: int = 0,
) -> ParallelPools:
    """`count` pools of `size` items, each a likeness of the eligible bank, with `overlap` items common to all.

    Areas are the codes of `shares`, and are filled in those shares as far as the bank allows. With no shares they are
    the top-level content codes, in the bank's own proportions. Stimulus sets stay whole.
    """
    if not 1 <= count <= MAX_POOLS or size < 1 or not 0 <= overlap < size:
        raise Refusal(f"Ask for 1 to {MAX_POOLS} pools of 1 item or more, with an overlap below their size.")
    stock = _Stock(catalogue, shares, leave_out, seed)
    used = overlap + count * (size - overlap)
    stock.require(stock.available, used, f"{count} pools of {size:,}")
    held, totals = stock.totals(np.flatnonzero(stock.available))
    weights = np.array(list(shares.values()), dtype=float) if shares else held.astype(float)
    quotas = _apportion(size, weights, held * size / used)
    for area, share, quota in zip(stock.areas, weights / weights.sum(), quotas, strict=True):
        if shares and quota < share * size - 1:
            stock.warnings.append(f"{area} has items for {quota:,} in each pool; its share is {share * size:,.0f}.")
    target = totals * (quotas / np.maximum(held, 1))[:, None]
    common = stock.draw_part(stock.available, overlap, quotas, target)
    return stock.describe(stock.complete(common, stock.available, count, quotas, target))


def match_pool(
    catalogue: Catalogue,
    live: Sequence[str],
    *,
    shares: Mapping[str, float] | None = None,
    overlap: int = 0,
    leave_out: Collection[str] = (),
    seed: int = 0,
) -> ParallelPools:
    """One new pool like `live`, which shares `overlap` items with it. The catalogue must hold the live items."""
    if not 0 <= overlap < len(live):
        raise Refusal(f"The overlap must be from 0 and below the pool's size of {len(live):,}.")
    stock = _Stock(catalogue, shares, leave_out, seed)
    original = stock.mask(live)
    quotas, target = stock.totals(np.flatnonzero(original))
    stock.require(stock.available & original, overlap, "The items to keep")
    kept = stock.draw_part(stock.available & original, overlap, quotas, target)
    return stock.describe(stock.complete(kept, stock.available & ~original, 1, quotas, target), original)


def repair_pool(
    catalogue: Catalogue,
    pool: Sequence[str],
    lost: Collection[str],
    *,
    shares: Mapping[str, float] | None = None,
    leave_out: Collection[str] = (),
    seed: int = 0,
) -> ParallelPools:
    """`pool` with new items in place of the `lost` ones. The catalogue must hold all of its items, lost or not."""
    stock = _Stock(catalogue, shares, leave_out, seed)
    original = stock.mask(pool)
    quotas, target = stock.totals(np.flatnonzero(original))
    kept = np.flatnonzero(original & ~stock.mask(lost)).tolist()
    if len(kept) == original.sum():
        raise Refusal("The pool has lost no item, so there is nothing to repair.")
    fresh = stock.available & ~original & ~stock.mask(lost)
    return stock.describe(stock.complete(kept, fresh, 1, quotas, target), original)


class _Stock:
    """The calibrated items, each with its area and the features on which pools are matched."""

    def __init__(
        self, catalogue: Catalogue, shares: Mapping[str, float] | None, leave_out: Collection[str], seed: int
    ) -> None:
        if seed < 0 or not all(0 < share < np.inf for share in (shares or {}).values()):
            raise Refusal("Shares must be above 0, and the seed cannot be negative.")
        self.catalogue, self.rng = catalogue, np.random.default_rng(seed)
        items = catalogue.items
        contents = catalogue.attribute("content").values if "content" in catalogue.names else [""] * len(catalogue)
        labels = [_area_of(content, shares) for content in contents[: len(items)]]
        self.areas = list(shares) if shares else sorted(set(labels))
        numbers = {area: number for number, area in enumerate(self.areas)}
        self.area = np.array([numbers.get(label, -1) for label in labels], dtype=np.int64)
        self.available = (self.area >= 0) & ~self.mask(code for code in leave_out if code in items)
        outside = [items.codes[position] for position in np.flatnonzero(self.area < 0)]
        self.warnings = [f"These items are in no content area and are left out: {name_some(outside)}."] * bool(outside)
        information, difficulty = items.information(THETA).T, np.nan_to_num(items.difficulty)
        self.features = np.column_stack([difficulty, difficulty**2, information, information**3])

    def mask(self, codes: Iterable[str]) -> Flags:
        return np.isin(np.arange(len(self.area)), self.catalogue.locate(codes))

    def require(self, items: Flags, wanted: int, purpose: str) -> None:
        if items.sum() < wanted:
            raise Refusal(" ".join([f"{purpose} need {wanted:,} items; {items.sum():,} are eligible.", *self.warnings]))

    def totals(self, items: Sequence[int] | Integers) -> tuple[Integers, Floats]:
        """The number of items in each area, and the sums of their features."""
        placed = np.array([item for item in items if self.area[item] >= 0], dtype=np.int64)
        sums = np.zeros((len(self.areas), self.features.shape[1]))
        np.add.at(sums, self.area[placed], self.features[placed])
        return np.bincount(self.area[placed], minlength=len(self.areas)), sums

    def draw_part(self, source: Flags, size: int, quotas: Integers, target: Floats) -> list[int]:
        """`size` items that are a small likeness of a pool."""
        part = _apportion(size, quotas.astype(float), self.totals(np.flatnonzero(source))[0].astype(float))
        share = (part / np.maximum(quotas, 1))[:, None]
        return fill_pools(self._kinds(source), 1, part, target * share, _scale(quotas, target), self.rng)[0]

    def complete(
        self, start: list[int], source: Flags, pools: int, quotas: Integers, target: Floats
    ) -> list[list[int]]:
        """Pools that each hold `start`, and are filled from `source` up to the quotas and the target."""
        held, sums = self.totals(start)
        source = source.copy()
        source[start] = False
        wanted = int(quotas.sum()) - len(start)
        self.require(source, pools * wanted, "The new places")
        lacking = _apportion(wanted, np.maximum(quotas - held, 0.0), np.full(len(held), np.inf))
        parts = fill_pools(self._kinds(source), pools, lacking, target - sums, _scale(quotas, target), self.rng)
        return [sorted(start + part) for part in parts]

    def _kinds(self, source: Flags) -> list[Kind]:
        stimuli = self.catalogue.attribute("stimulus").labels
        units: dict[str | int, list[int]] = {}
        for position in np.flatnonzero(source).tolist():
            units.setdefault(stimuli[position] or position, []).append(position)
        return sort_into_kinds(list(units.values()), self.area, len(self.areas), self.features)

    def describe(self, pools: list[list[int]], original: Flags | None = None) -> ParallelPools:
        shown = pools if original is None else [*pools, np.flatnonzero(original).tolist()]
        counts, sums = map(np.array, zip(*map(self.totals, shown), strict=True))
        mean, mean_square = np.moveaxis(sums[:, :, :2] / np.where(counts, counts, np.nan)[:, :, None], 2, 0)
        uneven = [area for area, spread in zip(self.areas, np.ptp(counts, axis=0), strict=True) if spread]
        notes = [f"The eligible items did not allow equal counts in: {name_some(uneven)}."] * bool(uneven)
        return ParallelPools(
            pools=[[self.catalogue.codes[item] for item in pool] for pool in pools],
            areas=self.areas,
            theta=THETA,
            counts=counts,
            mean_difficulty=mean,
            sd_difficulty=np.sqrt(np.maximum(mean_square - mean**2, 0)),
            information=sums[:, :, _INFORMATION],
            warnings=self.warnings + notes,
        )


def _area_of(content: object, shares: Mapping[str, float] | None) -> str:
    """The deepest code on an item's path that has a share; with no shares, the top of the path."""
    path = [as_text(code) for code in (content if isinstance(content, tuple) else (content,))]
    return next((code for code in reversed(path) if code in shares) if shares else iter(path), "")


def _scale(quotas: Integers, target: Floats) -> Floats:
    """Misses in difficulty count in logits per item, and misses in information as shares of the target."""
    sizes = np.maximum(np.abs(target), 1e-9)
    sizes[:, :2] = np.maximum(quotas, 1)[:, None]
    return np.where(quotas[:, None] > 0, sizes, 1.0) / _WEIGHTS


def _apportion(total: int, weights: Floats, most: Floats) -> Integers:
    """Whole numbers in proportion to `weights` that sum to `total`, with none above `most` if that can be helped."""
    numbers = np.zeros(len(weights), dtype=np.int64)
    for _ in range(total):
        room = most - numbers
        numbers[np.where(room >= 1, weights / (numbers + 0.5), room - 1).argmax()] += 1
    return numbers
