"""One adaptive test, taken an answer at a time."""

from collections.abc import Collection, Iterable
from typing import Any, Literal, NamedTuple

import numpy as np

from cat.engine import reasons
from cat.engine.draws import checked_key
from cat.engine.driver import new_answers, new_people, new_results, opening_bars
from cat.engine.plan import ENDINGS
from cat.engine.pool import Pool
from cat.engine.pretest import next_pretest
from cat.engine.rules import Normal
from cat.engine.simulation import levels, simulate
from cat.engine.state import new_state
from cat.engine.step import Examinees, run
from itembank.errors import Refusal


class Step(NamedTuple):
    """One item presented, with the estimate after it. `score` is None while it waits, or if it is left unscored."""

    item: str
    score: int | None
    role: Literal["scored", "pretest", "unscored"]
    theta: float
    se: float
    reason: str
    gave_way: tuple[str, ...]


class Sitting:
    """A test in progress. `item` is the code of the item to answer, or None once the test is over.

    The same arguments and scores always give the same test, here and in `simulate`. `prior` and `start` replace the
    rules' for this candidate. `seen` items come from an earlier attempt, and are given only when nothing else is left;
    `excluded` ones are never chosen. `turn` counts the pool's earlier sittings, and spreads pretest items evenly.

    `given` resumes a sitting from the items and scores so far. They are taken as read, whatever chose them.
    """

    def __init__(
        self,
        pool: Pool,
        *,
        seed: int,
        examinee: int = 0,
        prior: Normal | None = None,
        start: float | None = None,
        seen: Collection[str] = (),
        excluded: Collection[str] = (),
        turn: int | None = None,
        given: Iterable[tuple[str, int | None]] = (),
    ) -> None:
        self.pool, self._seed = pool, checked_key(seed, "seed")
        mean, sd = (prior.mean, prior.sd) if prior else (None, None)
        self._people = new_people(pool, 1, examinee, prior_mean=mean, prior_sd=sd, start=start)
        self._seen, self._excluded = frozenset(seen), frozenset(excluded)
        self._turn = examinee if turn is None else turn
        self._state, self._answers = new_state(pool.plan), new_answers(pool.items)
        self._results = new_results(pool, 1, paths=False)
        self._given: dict[str, int | None] = {}
        # The scored items' positions and scores, one after another; and the codes of the others.
        self._script: list[int] = []
        self._unscored: list[str] = []
        self._choices: dict[str, Any] = {}
        self._cut_short: str | None = None
        for code, score in given:
            self._note(code, score)
        self.item = self._advance()

    def answer(self, score: int | None, *, excluded: Collection[str] | None = None) -> str | None:
        """Score the waiting item, or leave it unscored with None, and return the next.

        The exclusions stand until others are given.
        """
        if self.item is None:
            raise Refusal("This test is over.")
        self._note(self.item, score)
        self._excluded = self._excluded if excluded is None else frozenset(excluded)
        self.item = self._advance()
        return self.item

    def time_out(self, *, excluded: Collection[str] | None = None) -> str | None:
        """The waiting item's own time ran out."""
        return self.answer(self.pool.rules.timed_out_score, excluded=excluded)

    def end(self, why: Literal["time", "early"] = "time") -> None:
        """End the test now, and decide it by the exam's time rule. Running out of time also times out the item."""
        if self.item is not None:
            self._note(self.item, self.pool.rules.timed_out_score if why == "time" else None)
            self._people["reach"], self._cut_short = 0, why
            self.item = self._advance()

    @property
    def items(self) -> list[str]:
        """Every item presented, the waiting one included."""
        return [*self._given, *([self.item] if self.item is not None else [])]

    @property
    def is_pretest(self) -> bool:
        return self.item is not None and self.item not in self.pool.items

    @property
    def length(self) -> int:
        """The number of scored answers."""
        return len(self._script) // 2

    @property
    def theta(self) -> float:
        return float(self._state.now["theta"])

    @property
    def se(self) -> float:
        return float(self._state.now["se"])

    @property
    def passed(self) -> bool:
        """The decision. While the test goes on, it is the estimate's."""
        return bool(self._results.tests["passed"][0])

    @property
    def level(self) -> int:
        return int(levels(self.pool, self.theta, self.passed))

    @property
    def ending(self) -> str | None:
        ending = ENDINGS[self._state.now["ending"]]
        return self._cut_short if ending == "time" else ending

    @property
    def steps(self) -> list[Step]:
        trail, steps = iter(self._state.evidence.trail[["theta", "se"]].tolist()), []
        theta, se = self._people[["start", "prior_sd"]].item()
        for code in self.items:
            score, choice = self._given.get(code), self._choices.get(code)
            if code not in self.pool.items:
                steps.append(Step(code, score, "pretest", theta, se, reasons.PRETEST, ()))
                continue
            theta, se = (theta, se) if score is None else next(trail)
            reason = reasons.RECORDED if choice is None else reasons.reason_for(self.pool, choice)
            gave_way = () if choice is None else reasons.names_of(choice["gave_way"])
            is_scored = score is not None or code == self.item
            steps.append(Step(code, score, "scored" if is_scored else "unscored", theta, se, reason, gave_way))
        return steps

    def _note(self, code: str, score: int | None) -> None:
        items = self.pool.items
        position = items.positions.get(code)
        if code in self._given or (position is None and code not in self.pool.pretest):
            raise Refusal(f"{code} is not in the pool, or was given twice.")
        if position is None or score is None:
            self._unscored.append(code)
        elif score not in range(scores := items.curves.categories[position]):
            raise Refusal(f"A score on {code} must be a whole number from 0 to {scores - 1}, not {score!r}.")
        elif self.length == self.pool.rules.max_items:
            raise Refusal(f"A test has {self.length} scored items at most.")
        else:
            self._script += position, int(score)
        self._given[code] = score

    def _advance(self) -> str | None:
        pool, state = self.pool, self._state
        enemies = (enemy for code in self._unscored for enemy in pool.enemies_of.get(code, ()))
        bars = opening_bars(
            ~pool.in_use | pool.mask([*self._excluded, *self._unscored, *enemies]), pool.mask(self._seen)
        )
        examinee = Examinees(self._seed, self._people, bars, np.array(self._script, np.int64).reshape(-1, 2), True)
        if pool.rules.shadow:
            # Imported here so that only an exam with shadow tests loads the solver.
            from cat.engine.shadow import run_one

            run_one(pool, state, examinee, self._answers, self._results)
        else:
            run(pool.plan, state, examinee, self._answers, self._results)
        if self.ending:
            return None
        choice = state.evidence.trail[self.length].copy()
        if not choice["continues_set"] and (code := self._pretest_due()):
            return code
        code = pool.items.codes[choice["item"]]
        self._choices[code] = choice
        return code

    def _pretest_due(self) -> str | None:
        pool, positions = self.pool, self.pool.rules.pretest.positions
        done = sum(code not in pool.items for code in self._unscored)
        if done >= len(positions) or positions[done] > len(self._given) + 1:
            return None

        def is_free(code: str) -> bool:
            is_barred = any(code in codes for codes in (self._given, self._seen, self._excluded, pool.withdrawn))
            return not is_barred and self._given.keys().isdisjoint(pool.enemies_of.get(code, ()))

        return next_pretest(pool.pretest, len(positions), self._turn, self._state.now["key"], is_free)


def trace(pool: Pool, true_theta: float, *, seed: int = 0, examinee: int = 0) -> Sitting:
    """One simulated test as a finished sitting, whose `steps` say why each item was chosen.

    As in any simulation, pretest items take no part.
    """
    scores = iter(simulate(pool, [true_theta], seed=seed, first_examinee=examinee, paths=True).tests.scores[0].tolist())
    sitting = Sitting(pool, seed=seed, examinee=examinee, excluded=pool.pretest)
    while sitting.item is not None:
        sitting.answer(next(scores))
    return sitting
