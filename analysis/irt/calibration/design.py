"""Who took what: whether responses can be put on one scale, and a picture of how they are linked."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from analysis.irt.arrays import Flags, Integers
from analysis.irt.compiled import kernel
from analysis.irt.items import Items
from analysis.irt.scores import MAX_SCORE, Scores
from itembank.errors import Refusal, name_some
from itembank.thresholds import Thresholds

MAX_GROUPS = 500
MAX_ROWS = MAX_BLOCKS = 30
_FEW_COMMON_ITEMS = Thresholds.model_fields["min_anchors"].default


@dataclass(frozen=True)
class Block:
    """Items that were given to the same rows of the picture."""

    name: str
    items: tuple[str, ...]
    anchors: bool


@dataclass(frozen=True)
class WeakLink:
    """The best path from `group` to the scale passes through few items. `other` is None for the anchors."""

    group: str
    other: str | None
    items: tuple[str, ...]

    def __str__(self) -> str:
        count = f"{len(self.items)} item{'s' * (len(self.items) != 1)}"
        other = "the anchors" if self.other is None else f"group {self.other}"
        return f"Group {self.group} is linked to {other} by only {count}: {name_some(self.items)}."


@dataclass(frozen=True)
class Design:
    """`counts` is `rows` x `blocks`, at most 30 x 30: the mean responses to an item of the block.

    Rows are booklets where there are few and groups otherwise; `candidates` has their sizes. `common_items` is
    `groups` x `groups`, with each group's own number of items on the diagonal.
    """

    rows: tuple[str, ...]
    candidates: tuple[int, ...]
    blocks: tuple[Block, ...]
    counts: Integers
    groups: tuple[str, ...]
    common_items: Integers
    weak_links: tuple[WeakLink, ...]


class Sample(NamedTuple):
    """Checked inputs."""

    scores: Scores
    codes: tuple[str, ...]
    groups: tuple[str, ...]
    membership: Integers  # each candidate's position in `groups`
    anchors: Items


def describe_design(
    scores: Scores | ArrayLike,
    codes: Sequence[str] | None = None,
    groups: Sequence[Hashable] | np.ndarray | None = None,
    anchors: Items | None = None,
) -> Design:
    """Describe who took which items, or refuse if some cannot be put on the same scale as the rest.

    Two items are connected if one candidate took both, or through a chain of such pairs. Anchors are connected to
    each other by their scale. A link is weak if it has under 20 items and under half of the shorter test.
    """
    sample = checked_sample(scores, codes, groups, anchors)
    return describe_sample(sample, np.ones(len(sample.codes), dtype=bool))


def checked_sample(
    scores: Scores | ArrayLike,
    codes: Sequence[str] | None,
    groups: Sequence[Hashable] | np.ndarray | None,
    anchors: Items | None,
) -> Sample:
    scores = Scores.of(scores)
    names = tuple(map(str, range(1, scores.item_count + 1) if codes is None else codes))
    if len(names) != scores.item_count:
        raise Refusal(f"There are {scores.item_count:,} items, but {len(names):,} codes.")
    if repeated := [code for code, times in Counter(names).items() if times > 1]:
        raise Refusal(f"Each item needs a code of its own. Repeated: {name_some(repeated)}.")
    if not len(scores.items):
        raise Refusal("There are no responses.")
    _check_layout(scores)
    anchors = Items([]) if anchors is None else anchors
    if groups is None:
        return Sample(scores, names, ("all",), np.zeros(scores.candidate_count, dtype=np.int64), anchors)
    if len(groups) != scores.candidate_count:
        raise Refusal(f"There are {scores.candidate_count:,} candidates, but {len(groups):,} group labels.")
    positions: dict[str, int] = {}
    labels = groups.tolist() if isinstance(groups, np.ndarray) else groups
    membership = np.array([positions.setdefault(str(label), len(positions)) for label in labels])
    if len(positions) > MAX_GROUPS:
        raise Refusal(f"There are {len(positions):,} groups. One calibration takes up to {MAX_GROUPS}.")
    return Sample(scores, names, tuple(positions), membership, anchors)


def _check_layout(scores: Scores) -> None:
    """Kernels trust these arrays as indices, and they may have been put together by hand."""
    starts, items, values = scores.starts, scores.items, scores.values
    if not (starts[0] == 0 and starts[-1] == len(items) == len(values) and (np.diff(starts) >= 0).all()):
        raise Refusal("The starts of the scores must rise from 0 to the number of responses.")
    if min(items.min(), values.min()) < 0 or items.max() >= scores.item_count or values.max() > MAX_SCORE:
        raise Refusal(
            f"Each response needs an item from 0 to {scores.item_count - 1} and a score from 0 to {MAX_SCORE}."
        )


def describe_sample(sample: Sample, usable: Flags) -> Design:
    """Only `usable` items count as links."""
    scores, codes = sample.scores, np.array(sample.codes, dtype=object)
    anchored = np.array([code in sample.anchors for code in sample.codes])
    salts = np.random.default_rng(0).integers(2**62, size=len(codes) + len(sample.groups))
    booklets = _fingerprints(scores.starts, scores.items, salts) + salts[len(codes) + sample.membership]
    examples, row_of_candidate, sizes = np.unique(booklets, return_index=True, return_inverse=True, return_counts=True)[
        1:
    ]
    by_group = count_responses(scores.starts, scores.items, examples, sample.membership[examples], sizes, len(codes))
    seen = (by_group > 0) & usable
    answered = set(codes[by_group.any(axis=0)])
    if unanswered := [code for code in sample.anchors.codes if code not in answered]:
        raise Refusal(f"These anchors have no responses, so they cannot fix the scale: {name_some(unanswered)}.")
    if empty := [name for name, items in zip(sample.groups, seen, strict=True) if not items.any()]:
        raise Refusal(f"These groups have no responses to an item that can be estimated: {name_some(empty)}.")
    _check_connected(_components(scores.starts, scores.items, examples, usable), seen.sum(axis=0) > 0, anchored, codes)
    rows, row_of_booklet = _rows(sample, examples)
    by_row = count_responses(scores.starts, scores.items, examples, row_of_booklet, sizes, len(codes))
    columns = _blocks(by_row, anchored)
    common = (seen.astype(np.float32) @ seen.T.astype(np.float32)).astype(np.int64)
    return Design(
        rows=rows,
        candidates=tuple(np.bincount(row_of_booklet[row_of_candidate]).tolist()),
        blocks=tuple(_block(codes[block], bool(anchored[block].all())) for block in columns),
        counts=np.ceil([by_row[:, block].mean(axis=1) for block in columns]).T.astype(np.int64),
        groups=sample.groups,
        common_items=common,
        weak_links=_weak_links(sample.groups, seen, common, anchored, codes),
    )


def _check_connected(components: Integers, seen: Flags, anchored: Flags, codes: np.ndarray) -> None:
    if anchored.any():
        on_scale, others = np.isin(components, components[anchored]), "the anchors"
    else:
        on_scale = components == np.bincount(components[seen]).argmax()
        others = f"the rest ({name_some(list(codes[seen & on_scale]), limit=10)})"
    if adrift := list(codes[seen & ~on_scale]):
        raise Refusal(
            f"The design is not connected: no candidate or common item links {name_some(adrift)} to {others}. "
            "Add common items or anchors, or calibrate the parts separately."
        )


def _rows(sample: Sample, examples: Integers) -> tuple[tuple[str, ...], Integers]:
    """The picture's row names, and the row of each booklet."""
    groups = sample.membership[examples]
    if len(examples) > MAX_ROWS or len(examples) == len(sample.groups):
        if len(sample.groups) <= MAX_ROWS:
            return sample.groups, groups
        others = f"{len(sample.groups) - MAX_ROWS + 1} other groups"
        return (*sample.groups[: MAX_ROWS - 1], others), np.minimum(groups, MAX_ROWS - 1)
    order = np.lexsort((examples, groups))
    names = [
        f"{sample.groups[groups[booklet]]}, booklet {number}" if len(sample.groups) > 1 else f"Booklet {number}"
        for number, booklet in enumerate(order, 1)
    ]
    return tuple(names), np.argsort(order)


def _blocks(by_row: Integers, anchored: Flags) -> list[Integers]:
    """The columns of each block, in an order that follows the rows. The smallest blocks are pooled if need be."""
    answered = np.flatnonzero(by_row.any(axis=0))
    patterns = (2 ** np.arange(len(by_row), 0, -1) @ (by_row > 0) + anchored)[answered]
    kinds, sizes = np.unique(patterns, return_counts=True)
    if len(kinds) > MAX_BLOCKS:
        kinds = kinds[np.argsort(-sizes, kind="stable")[: MAX_BLOCKS - 1]]
    blocks = [answered[patterns == kind] for kind in kinds]
    blocks.sort(key=lambda block: (np.flatnonzero(by_row[:, block[0]]).mean(), block[0]))
    rest = answered[~np.isin(patterns, kinds)]
    return [*blocks, rest] if len(rest) else blocks


def _block(codes: np.ndarray, anchors: bool) -> Block:
    name = codes[0] if len(codes) == 1 else f"{codes[0]} and {len(codes) - 1:,} more"
    return Block(f"{name} (anchors)" if anchors else name, tuple(codes), anchors)


def _weak_links(
    groups: tuple[str, ...], seen: Flags, common: Integers, anchored: Flags, codes: np.ndarray
) -> tuple[WeakLink, ...]:
    """Grow the strongest spanning tree from the anchors or the first group, and name its weak edges."""
    root = -1 if anchored.any() else 0
    strength = (seen & anchored).sum(axis=1) if anchored.any() else common[0].copy()
    parents, waiting, links = np.full(len(groups), root), np.arange(len(groups)) != root, []
    while waiting.any():
        group = int(np.where(waiting, strength, -1).argmax())
        parent, waiting[group] = parents[group], False
        shorter = common[group, group] if parent < 0 else min(common[group, group], common[parent, parent])
        if strength[group] < min(_FEW_COMMON_ITEMS, shorter / 2):
            shared = seen[group] & (anchored if parent < 0 else seen[parent])
            links.append(WeakLink(groups[group], None if parent < 0 else groups[parent], tuple(codes[shared])))
        stronger = common[group] > strength
        strength[stronger], parents[stronger] = common[group, stronger], group
    return tuple(links)


@kernel()
def _fingerprints(starts: Integers, items: Integers, salts: Integers) -> Integers:
    """A number for each candidate's set of items, whatever their order."""
    fingerprints = np.empty(len(starts) - 1, dtype=np.int64)
    for candidate in range(len(fingerprints)):
        total = 0
        for response in range(np.uint64(starts[candidate]), np.uint64(starts[candidate + 1])):
            total += salts[np.uint32(items[response])]
        fingerprints[candidate] = total
    return fingerprints


@kernel()
def count_responses(
    starts: Integers, items: Integers, examples: Integers, rows: Integers, sizes: Integers, item_count: int
) -> Integers:
    """Rows x items, from example candidates who each stand for `sizes` candidates in one of the `rows`."""
    counts = np.zeros((rows.max() + 1, item_count), dtype=np.int32)
    for booklet, candidate in enumerate(examples):
        for response in range(starts[candidate], starts[candidate + 1]):
            counts[rows[booklet], items[response]] += sizes[booklet]
    return counts


@kernel()
def _components(starts: Integers, items: Integers, examples: Integers, usable: Flags) -> Integers:
    """Label items that candidates connect, by union-find."""
    parents = np.arange(len(usable))
    for candidate in examples:
        first = -1
        for response in range(starts[candidate], starts[candidate + 1]):
            item = int(items[response])
            if usable[item] and parents[item] != first:
                while parents[item] != item:
                    parents[item] = parents[parents[item]]
                    item = parents[item]
                first = item if first < 0 else first
                parents[max(item, first)] = min(item, first)
                first = min(item, first)
    for item in range(len(parents)):
        parents[item] = parents[parents[item]]
    return parents
