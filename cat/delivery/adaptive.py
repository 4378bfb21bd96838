"""A live adaptive test: the engine's sitting, rebuilt from the record at each request."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from analysis import irt
from analysis.scoring.reporting import Standard
from cat import engine
from cat.delivery.delivered import DeliveredTest, ReplayedStep
from cat.delivery.history import Event, ending, events_of, excluded_at
from cat.delivery.slots import ScoringRules, Slot
from cat.engine.rules import Normal, Rules
from cat.pools.loading import content_area, packed_pool
from itembank.models import ConversionTable, Result, Sitting
from itembank.models.delivery import Setup
from itembank.models.sittings import NOT_REACHED
from itembank.plain import plain

# Each answered item's code and score. None leaves it unscored.
Given = list[tuple[str, int | None]]


class AdaptiveTest(DeliveredTest):
    def __init__(self, setup: Setup) -> None:
        assert setup.pool
        assert setup.rules
        super().__init__(setup, setup.pool)
        self.rules = Rules.from_mapping(setup.rules.rules | ({"cut": setup.standard.cut} if setup.standard else {}))
        self.delivery, self.time_limit = self.rules.delivery, self.rules.time_limit
        self.pool = self._packed(self.rules)
        for item in self.pool.items:
            self.by_code[item.code].max_score = int(max(item.category_scores))

    def next_item(self, sitting: Sitting, excluded: Collection[str]) -> Slot | None:
        code = _rebuilt(self.pool, sitting, self._given(sitting), excluded).item
        return None if code is None else self.by_code[code]

    def result(
        self, sitting: Sitting, scoring_rules: ScoringRules | None = None, table: ConversionTable | None = None
    ) -> Result:
        given = self._given(sitting, scoring_rules)
        counted = self._counted(given)
        pool = self.pool
        if scoring_rules is not None and (dropped := len(self._counted(self._given(sitting))) - len(counted)):
            # Nobody fails for being short of the minimum length by the items that were dropped.
            pool = self._packed(self.rules.changed(min_items=max(self.rules.shortest - dropped, 1)))
        test = _rebuilt(pool, sitting, given, excluded_at(sitting, len(given) + 1))
        if ending(sitting) and test.item is not None:
            test.end("early")
        result = Result(sitting=sitting, standard=self.setup.standard, passed=test.passed)
        if counted:
            result.theta, result.se = test.theta, test.se
            result.details = {"subscores": self._subscores(counted)}
        if counted and self.setup.standard:
            standard, theta = Standard.of(self.setup.standard), np.array([test.theta])
            result.reported_score = float(standard.reported(theta)[0])
            if level := standard.levels(theta)[0]:
                result.details["level"] = level
        return result

    def steps(self, sitting: Sitting) -> Iterator[ReplayedStep]:
        test = self.retaken(sitting)
        for step in test.steps:
            yield ReplayedStep(step.item, step.theta, step.se, step.reason)
        if test.item is None:
            yield ReplayedStep(None)

    def retaken(self, sitting: Sitting) -> engine.Sitting:
        """The test given again, an answer at a time, up to the first item that differs from the record."""
        test = _rebuilt(self.pool, sitting, [], excluded_at(sitting, 1))
        for position, (code, score) in enumerate(self._given(sitting), 1):
            if test.item != code:
                break
            test.answer(score, excluded=excluded_at(sitting, position + 1))
        return test

    def _packed(self, rules: Rules) -> engine.Pool:
        assert self.setup.pool
        return packed_pool(self.setup.pool, rules, self.setup.details["exposure"])

    def _given(self, sitting: Sitting, scoring_rules: ScoringRules | None = None) -> Given:
        blocked, given = events_of(sitting, Event.BLOCKED), Given()
        for position, (revision_id, answer) in enumerate(zip(sitting.revisions, sitting.answers, strict=False), 1):
            slot = self.remarked(self.slots[revision_id], scoring_rules)
            unscored = answer is NOT_REACHED or position in blocked or slot.marking.is_dropped
            given.append((slot.code, None if unscored else slot.score(answer)))
        return given

    def _counted(self, given: Given) -> dict[str, int]:
        return {code: score for code, score in given if score is not None and not self.by_code[code].is_pretest}

    def _subscores(self, counted: dict[str, int]) -> dict[str, Any]:
        areas = [content_area(self.by_code[code].content_path, self.rules) for code in counted]
        if not any(areas):
            return {}
        found = irt.subscores([list(counted.values())], self.pool.items.select(list(counted)), areas)
        return {
            area: plain(np.round([each.raw, each.possible, each.abilities.theta, each.abilities.se], 4)[:, 0])
            for area, each in found.items()
        }


def _rebuilt(pool: engine.Pool, sitting: Sitting, given: Given, excluded: Collection[str]) -> engine.Sitting:
    start = sitting.start
    return engine.Sitting(
        pool,
        seed=int(start["seed"]),
        examinee=start["examinee"],
        prior=start["prior"] and Normal(**start["prior"]),
        seen=start["seen"],
        turn=start["turn"],
        excluded=excluded,
        given=given,
    )
