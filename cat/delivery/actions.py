"""What a delivery system does with a sitting. Each action leaves the object as the database has it."""

from uuid import UUID

from django.utils import timezone

from cat.delivery.delivered import DeliveredTest, delivered_test
from cat.delivery.history import Ending, answer_as_sent, ending
from cat.delivery.progress import cut_short, expire_if_due, take_answer
from cat.delivery.slots import Answer, ScoringRules
from itembank.actors import Actor, Permission
from itembank.errors import Conflict, Forbidden
from itembank.models import ConversionTable, Result, Sitting, SittingStatus

_WHY_OVER = {
    None: "The test is over.",
    Ending.TIME: "The test's time ran out.",
    Ending.IDLE: "The sitting expired, as it was left too long.",
    Ending.EARLY: "The sitting was ended early.",
}


def find_sitting(actor: Actor, sitting_id: UUID) -> Sitting | None:
    """A live sitting that the actor may deliver, ended first if its time has run out."""
    sitting = next(iter(Sitting.objects.raw("SELECT * FROM itembank_sitting WHERE id = %s", [sitting_id.hex])), None)
    return expire_if_due(sitting) if sitting and sitting.setup_id and _may_deliver(actor, sitting) else None


def answer_item(actor: Actor, sitting: Sitting, position: int, answer: Answer) -> None:
    """Store an answer durably, unless just this answer is already stored at this position."""
    test = _deliverable(actor, sitting)
    while True:
        _require_unhindered(test, expire_if_due(sitting))
        is_answered = 1 <= position <= len(sitting.answers)
        if not is_answered and sitting.status != SittingStatus.OPEN:
            raise Conflict(f"{_WHY_OVER[ending(sitting)]} Read the sitting for its result.")
        if not is_answered and position != sitting.position:
            raise Conflict(f"The item that awaits an answer is at position {sitting.position}, not {position}.")
        raw = test.slot_at(sitting, position).read(answer, scored_elsewhere=sitting.start["scored_elsewhere"])
        if is_answered:
            if (sent := answer_as_sent(sitting, position)) is None:
                raise Conflict(f"{_WHY_OVER[Ending.TIME]} Read the sitting for its result.")
            if sent != raw:
                raise Conflict(f"Position {position} already has a different answer, which cannot change.")
            return
        if take_answer(test, sitting, raw, timezone.now()):
            return
        sitting.refresh_from_db()


def end_sitting(actor: Actor, sitting: Sitting) -> None:
    """End the test now, as when a candidate leaves. Ending it again changes nothing."""
    test = _deliverable(actor, sitting)
    while expire_if_due(sitting).status == SittingStatus.OPEN:
        if not cut_short(test, sitting, Ending.EARLY, timezone.now()):
            sitting.refresh_from_db()
    _require_unhindered(test, sitting)


def recompute(
    sitting: Sitting, scoring_rules: ScoringRules | None = None, *, table: ConversionTable | None = None
) -> Result:
    """An ended live sitting's result, unsaved. All else is as it was when the sitting began.

    `scoring_rules` replace those of that time, in the shape that `rules_in_force` gives; they need not be saved.
    `table` replaces a form's conversion table. Where none fits the items that count, there is only a raw score.
    """
    test = delivered_test(sitting)
    if sitting.ended_at is None:
        raise Conflict(f"Sitting {sitting} has not ended.")
    return test.result(sitting, scoring_rules, table)


def _may_deliver(actor: Actor, sitting: Sitting) -> bool:
    test = delivered_test(sitting)
    if test.is_trial:
        return sitting.start["by"] == actor.name and actor.can(Permission.ASSEMBLE, test.bank)
    return actor.can(Permission.DELIVER, test.bank)


def _deliverable(actor: Actor, sitting: Sitting) -> DeliveredTest:
    if not _may_deliver(actor, sitting):
        raise Forbidden(f"{actor.name} may not deliver this sitting.")
    return delivered_test(sitting)


def _require_unhindered(test: DeliveredTest, sitting: Sitting) -> None:
    if sitting.status in (SittingStatus.HELD, SittingStatus.VOIDED) and not (test.is_trial and sitting.ended_at):
        raise Conflict(f"The sitting is {sitting.status}.")
