"""One adaptive test, taken an answer at a time."""

from collections.abc import Collection
from itertools import pairwise

import numpy as np

from cat.engine.draws import checked_key
from cat.engine.pool import Pool
from cat.engine.state import NO_ITEM, new_state
from cat.engine.step import NO_ANSWER, passes, reset, step
from itembank.errors import Refusal


class Sitting:
    """A test in progress. `item` is the code of the item to answer, or None once the test is over.

    The same pool, seed, examinee, exclusions and scores always give the same test, here and in `simulate`.
    `excluded` holds the codes of items that may not come next.
    """

    def __init__(self, pool: Pool, *, seed: int, examinee: int = 0, excluded: Collection[str] = ()) -> None:
        self._pool, self._state = pool, new_state(pool.plan)
        self._excluded: frozenset[str] = frozenset()
        self.items: list[str] = []
        reset(pool.plan, self._state, checked_key(seed, "seed"), checked_key(examinee, "examinee"))
        self.item = self._advance(NO_ANSWER, excluded)

    def answer(self, score: int, *, excluded: Collection[str] | None = None) -> str | None:
        """Score the waiting item 0 or 1, and return the next. The exclusions stand until others are given."""
        if self.item is None:
            raise Refusal("This test is over.")
        if score not in (0, 1):
            raise Refusal(f"A score must be 0 or 1, not {score!r}.")
        self.item = self._advance(int(score), self._excluded if excluded is None else excluded)
        return self.item

    @property
    def theta(self) -> float:
        return float(self._state.now["theta"])

    @property
    def se(self) -> float:
        return float(self._state.now["se"])

    @property
    def passed(self) -> bool:
        """The decision, were the test to end now."""
        return passes(self._pool.plan, self._state)

    def _advance(self, score: int, excluded: Collection[str]) -> str | None:
        if frozenset(excluded) != self._excluded:
            self._excluded = frozenset(excluded)
            self._restock()
        item = step(self._pool.plan, self._state, score)
        if item == NO_ITEM:
            return None
        self.items.append(self._pool.items.codes[item])
        return self.items[-1]

    def _restock(self) -> None:
        state, positions = self._state, self._pool.items.positions
        state.available[:] = True
        state.available[[positions[code] for code in (*self._excluded, *self.items) if code in positions]] = False
        for area, (start, end) in enumerate(pairwise(self._pool.plan.area_starts)):
            stock = start + np.flatnonzero(state.available[start:end])
            state.shelf[start : start + len(stock)] = stock
            state.area_supply[area], state.gap_starts[area], state.gap_ends[area] = len(stock), start + len(stock), end
