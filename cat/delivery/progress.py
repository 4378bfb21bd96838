"""How a sitting moves on: worked out in memory, then stored by one conditional UPDATE that only one racer can win."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from cat.delivery.delivered import DeliveredTest, delivered_test
from cat.delivery.history import Ending, Event, excluded_at, note
from itembank.item_types.marking import RawAnswer
from itembank.models import Sitting, SittingStatus
from itembank.models.sittings import NOT_REACHED, OMITTED

TRIAL_REASON = "A trial by staff, which counts for nothing."
_GROWING = ("revisions", "answers", "seconds", "pretest_positions", "events", "position", "shown_at")
_ENDING = ("status", "status_reason", "ended_at", "released_at")


def present_next(test: DeliveredTest, sitting: Sitting, blocked: set[str], now: datetime) -> bool:
    """Add the next item, if the test goes on."""
    position, excluded = len(sitting.revisions) + 1, sorted(blocked | test.ruled_out)
    if excluded != excluded_at(sitting, position):
        note(sitting, Event.EXCLUDED, position, items=excluded)
    if (slot := test.next_item(sitting, excluded)) is None:
        return False
    sitting.revisions.append(slot.revision.pk)
    if slot.is_pretest:
        sitting.pretest_positions.append(position - 1)
    sitting.position, sitting.shown_at = position, now
    return True


def take_answer(test: DeliveredTest, sitting: Sitting, answer: RawAnswer, now: datetime) -> bool:
    """Store the answer to the waiting item, with the next item or the result. False if another request came first."""
    position, blocked, limit = len(sitting.revisions), test.blocked_now(), test.item_seconds(sitting)
    if limit and _on_screen(sitting, now) > limit + test.delivery.grace_seconds:
        answer = _timed_out(test, sitting, late=answer)
    _append(test, sitting, answer, blocked, now)
    if present_next(test, sitting, blocked, now):
        return _store(sitting, _GROWING, position=position)
    return _finish(test, sitting, now)


def cut_short(test: DeliveredTest, sitting: Sitting, why: Ending, now: datetime) -> bool:
    """End the test with its item unanswered. False if another request came first."""
    if why == Ending.TIME:
        assert sitting.deadline
        _append(test, sitting, _timed_out(test, sitting), test.blocked_now(), sitting.deadline)
    note(sitting, Event.ENDED, len(sitting.revisions), why=why.value)
    # Time that was added meanwhile must win.
    return _finish(test, sitting, now, deadline=sitting.deadline, shown_at=sitting.shown_at)


def expire_if_due(sitting: Sitting) -> Sitting:
    """The same object, ended if its time has run out."""
    test, now = delivered_test(sitting), timezone.now()
    why = test.lapse(sitting, now) if sitting.status == SittingStatus.OPEN else None
    if why and not cut_short(test, sitting, why, now):
        sitting.refresh_from_db()
    return sitting


def _timed_out(test: DeliveredTest, sitting: Sitting, **details: Any) -> RawAnswer:
    """What is stored in place of an answer, so that analyses read it as the exam's rule scores it."""
    assert test.time_limit
    note(sitting, Event.TIMEOUT, len(sitting.revisions), **details)
    return OMITTED if test.time_limit.unanswered == "wrong" else NOT_REACHED


def _append(test: DeliveredTest, sitting: Sitting, answer: RawAnswer, blocked: set[str], now: datetime) -> None:
    position = len(sitting.revisions)
    slot = test.slot_at(sitting, position)
    sitting.answers.append(answer)
    sitting.seconds.append(round(_on_screen(sitting, now), 2))
    if slot.code in blocked:
        note(sitting, Event.BLOCKED, position)
        if not slot.is_pretest:
            sitting.pretest_positions.append(position - 1)


def _on_screen(sitting: Sitting, now: datetime) -> float:
    assert sitting.shown_at
    return max((now - sitting.shown_at).total_seconds(), 0)


def _finish(test: DeliveredTest, sitting: Sitting, now: datetime, **unchanged: Any) -> bool:
    result, rules = test.result(sitting), test.delivery
    sitting.status, sitting.ended_at = SittingStatus.FINISHED, now
    if test.is_trial:
        sitting.status, sitting.status_reason = SittingStatus.VOIDED, TRIAL_REASON
    elif rules.release == "automatic" and not rules.release_after_hours and result.passed is not None:
        sitting.released_at = now
    with transaction.atomic():
        if stored := _store(sitting, _GROWING + _ENDING, position=sitting.position, **unchanged):
            result.save()
    return stored


def _store(sitting: Sitting, fields: tuple[str, ...], **unchanged: Any) -> bool:
    waiting = Sitting.objects.filter(pk=sitting.pk, status=SittingStatus.OPEN, **unchanged)
    return bool(waiting.update(**{name: getattr(sitting, name) for name in fields}))
