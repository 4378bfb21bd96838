"""What adaptive exams and fixed forms share when they are delivered."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import lru_cache

from django.db import connection
from django.utils.module_loading import import_string

from cat.delivery.history import Ending
from cat.delivery.slots import ScoringRules, Slot, load_slots
from cat.engine.delivery_rules import DeliveryRules
from cat.engine.stop_rules import TimeLimit
from itembank.errors import Refusal
from itembank.item_types.marking import Marking
from itembank.models import ConversionTable, Form, Pool, Result, ScoringRule, Sitting
from itembank.models.delivery import Setup

# Every live answer runs this. The condition is written as the index `blocked_items` has it.
_BLOCKED = "SELECT code FROM itembank_item WHERE bank_id = %s AND NOT (blocked_reason = '')"


@dataclass(frozen=True)
class ReplayedStep:
    """What would be given at a position, and the estimate after the recorded answer."""

    item: str | None
    theta: float | None = None
    se: float | None = None
    reason: str = ""


class DeliveredTest(ABC):
    """A setup, loaded. Nothing in it ever changes, so a process keeps it for all the sittings that share it."""

    delivery: DeliveryRules
    time_limit: TimeLimit | None

    def __init__(self, setup: Setup, item_set: Pool | Form) -> None:
        self.setup, self.item_set, self.bank = setup, item_set, setup.bank
        self.is_trial = setup.administration.is_trial
        rules = ScoringRule.objects.filter(pk__in=setup.details["scoring_rules"]).select_related("revision")
        self.scoring_rules: ScoringRules = {rule.revision.lineage: rule for rule in rules}
        self.slots = load_slots(item_set, self.scoring_rules)
        self.by_code = {slot.code: slot for slot in self.slots.values()}
        self.ruled_out = {slot.code for slot in self.slots.values() if slot.is_ruled_out}

    @abstractmethod
    def next_item(self, sitting: Sitting, excluded: Collection[str]) -> Slot | None:
        """What follows the sitting's answers, or None if the test is over."""

    @abstractmethod
    def result(
        self, sitting: Sitting, scoring_rules: ScoringRules | None = None, table: ConversionTable | None = None
    ) -> Result:
        """An unsaved result, by default under what was in force when the sitting began."""

    @abstractmethod
    def steps(self, sitting: Sitting) -> Iterator[ReplayedStep]:
        """Each position worked out afresh, and then one step more, for as long as the items match the record."""

    def blocked_now(self) -> set[str]:
        with connection.cursor() as cursor:
            cursor.execute(_BLOCKED, [self.bank.pk])
            return {code for (code,) in cursor.fetchall() if code in self.by_code}

    def slot_at(self, sitting: Sitting, position: int) -> Slot:
        return self.slots[sitting.revisions[position - 1]]

    def remarked(self, slot: Slot, scoring_rules: ScoringRules | None) -> Slot:
        if scoring_rules is None:
            return slot
        return replace(slot, marking=Marking(slot.revision, scoring_rules.get(slot.revision.lineage)))

    def item_seconds(self, sitting: Sitting) -> float | None:
        seconds = self.time_limit and self.time_limit.item_seconds
        return seconds * sitting.start["extra_time"] if seconds else None

    def lapse(self, sitting: Sitting, now: datetime) -> Ending | None:
        """Why an open sitting is over by now, if it is."""
        assert sitting.shown_at
        if sitting.deadline:
            return Ending.TIME if now > sitting.deadline + timedelta(seconds=self.delivery.grace_seconds) else None
        return Ending.IDLE if now > sitting.shown_at + timedelta(hours=self.delivery.idle_hours) else None


@lru_cache(maxsize=32)
def load_test(setup_id: str) -> DeliveredTest:
    setup = Setup.objects.select_related("bank", "administration", "standard").get(pk=setup_id)
    # Named as strings, so that loading the routes loads no mathematics.
    kind = "cat.delivery.adaptive.AdaptiveTest" if setup.pool_id else "cat.delivery.fixed.FixedTest"
    return import_string(kind)(setup)


def delivered_test(sitting: Sitting) -> DeliveredTest:
    if sitting.setup_id is None:
        raise Refusal(f"Sitting {sitting} was imported, not delivered here.")
    return load_test(sitting.setup_id)
