"""Shortens the E-step where candidates take items in a common order, as on fixed forms.

A run of six binary responses has only 64 patterns. Each pattern gets a table row of its own, summed once a cycle,
and a candidate then needs one row for the run instead of six.
"""

import math
from typing import NamedTuple

import numpy as np

from analysis.irt.arrays import Floats, Integers
from analysis.irt.calibration.lanes import LANES, add_to_rows, aligned_zeros, sum_rows
from analysis.irt.compiled import kernel

_PATTERNS_PER_RUN = 64
_USES_PER_PATTERN = 25  # the fewest, on average, that repay the upkeep of its row


class Patterns(NamedTuple):
    """Pattern i has table row `first_row + i`, and stands for the rows in `members[i]`."""

    first_row: int
    members: Integers

    def extended(self, table: Floats) -> Floats:
        if not len(self.members):
            return table
        extended = aligned_zeros(self.first_row + len(self.members), table.shape[1])
        extended[: self.first_row] = table
        _sum_members(self, extended)
        return extended

    def folded(self, counts: Floats) -> Floats:
        """Hand each pattern's counts on to its members."""
        _credit_members(self, counts)
        return counts[: self.first_row]


def compress(
    starts: Integers, rows: Integers, row_count: int, categories: float
) -> tuple[Integers, Integers, Patterns]:
    """The starts and rows with each full run replaced by its pattern, or as they were if patterns seldom recur."""
    length = int(math.log(_PATTERNS_PER_RUN + 1, categories))
    if length >= 2:
        runs, rest = np.divmod(np.diff(starts), length)
        shorter = np.append(0, np.cumsum(runs + rest))
        replaced = np.empty(shorter[-1], dtype=rows.dtype)
        members = np.empty((runs.sum() // _USES_PER_PATTERN, length), dtype=rows.dtype)
        salts = np.random.default_rng(0).integers(1, 2**63, size=row_count, dtype=np.uint64)
        if found := _find_patterns(starts, rows, salts, replaced, members):
            return shorter, replaced, Patterns(row_count, members[:found])
    return starts, rows, Patterns(row_count, np.empty((0, 2), dtype=rows.dtype))


@kernel()
def _find_patterns(starts: Integers, rows: Integers, salts: np.ndarray, replaced: Integers, members: Integers) -> int:
    """Count the patterns, known by the sum of their rows' random salts; or give 0 if `members` has no room for them."""
    room, length = members.shape
    slots = 2
    while slots < 2 * room:
        slots *= 2
    keys, numbers, mask = np.zeros(slots, dtype=np.uint64), np.zeros(slots, dtype=np.uint32), np.uint64(slots - 1)
    found = written = 0
    for candidate in range(len(starts) - 1):
        at, end = starts[candidate], starts[candidate + 1]
        while at + length <= end:
            key = np.uint64(0)
            for response in range(np.uint64(at), np.uint64(at + length)):
                key += salts[rows[response]]
            slot = key & mask
            while keys[slot] != key and keys[slot] != 0:
                slot = (slot + np.uint64(1)) & mask
            if keys[slot] == 0:
                if found == room:
                    return 0
                keys[slot], numbers[slot] = key, len(salts) + found
                for member in range(length):
                    members[found, member] = rows[at + member]
                found += 1
            replaced[written] = numbers[slot]
            at, written = at + length, written + 1
        for response in range(at, end):
            replaced[written] = rows[response]
            written += 1
    return found


@kernel()
def _sum_members(patterns: Patterns, table: Floats) -> None:
    for number, rows in enumerate(patterns.members):
        for point in range(0, table.shape[1], LANES):
            sum_rows(table, rows[0], rows[1:], point, table[patterns.first_row + number])


@kernel()
def _credit_members(patterns: Patterns, counts: Floats) -> None:
    for number, rows in enumerate(patterns.members):
        for point in range(0, counts.shape[1], LANES):
            add_to_rows(counts, rows[0], rows[1:], point, counts[patterns.first_row + number])
