"""Beginning a sitting."""

import secrets
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from cat.delivery.delivered import DeliveredTest, load_test
from cat.delivery.progress import expire_if_due, present_next
from cat.delivery.retakes import check_retake, seen_items
from cat.delivery.setups import current_setup
from cat.delivery.slots import require_markable
from cat.engine.rules import Normal
from itembank.actors import OPERATOR, Actor, Permission
from itembank.errors import Conflict, Forbidden, Refusal
from itembank.models import Candidate, Exam, Form, Pool, Sitting, SittingStatus
from itembank.validation import check_fields

MOST_EXTRA_TIME = 10.0


def start_sitting(
    actor: Actor,
    target: Exam | Form,
    candidate_code: str,
    *,
    extra_time: float = 1.0,
    attributes: Mapping[str, str] | None = None,
    prior: Normal | None = None,
    scored_elsewhere: bool = False,
    seed: int | None = None,
    examinee: int = 0,
) -> tuple[Sitting, bool]:
    """The candidate's open sitting of this exam or form, begun now if there is none, and whether it is new.

    `extra_time` multiplies the time limits. `scored_elsewhere` is for a delivery system that shows and scores its own
    copies of the items, and so may send a score for any of them.
    """
    actor.require(Permission.DELIVER, target.bank)
    if seed is not None and actor != OPERATOR:
        raise Forbidden("Only the machine's operator may choose a seed.")
    if not 1 <= extra_time <= MOST_EXTRA_TIME:
        raise Refusal(f"Extra time is a factor from 1 to {MOST_EXTRA_TIME:g}, such as 1.5, not {extra_time:g}.")
    check_fields(Candidate(code=candidate_code), "code")
    unfinished = _unfinished(target, candidate_code)
    if (waiting := unfinished.first()) and expire_if_due(waiting).status == SittingStatus.OPEN:
        return waiting, False

    # Loading a pool can take a moment, which must not be spent holding a lock.
    test = load_test(current_setup(target, is_trial=False))
    if not scored_elsewhere:
        require_markable(test.slots.values())
    with transaction.atomic():
        candidate = _locked_candidate(test, candidate_code)
        if waiting := unfinished.first():
            return waiting, False
        history = list(candidate.sittings.filter(administration__is_trial=False).select_related("administration"))
        check_retake(test, history)
        if attributes and (merged := candidate.attributes | dict(attributes)) != candidate.attributes:
            Candidate.objects.filter(pk=candidate.pk).update(attributes=merged)
        start = {
            "extra_time": extra_time,
            "prior": prior and prior.model_dump(),
            "seen": seen_items(test, history),
            "scored_elsewhere": scored_elsewhere,
            "examinee": examinee,
        }
        sitting = _begin(actor, test, candidate, history, start | ({} if seed is None else {"seed": str(seed)}))
        if extra_time != 1 or seed is not None:
            after = {"extra_time": extra_time, "chosen_seed": seed is not None}
            actor.record(test.bank, "start sitting", sitting, after=after)
    return sitting, True


def start_trial(actor: Actor, target: Exam | Form | Pool) -> Sitting:
    """A sitting for a member of staff, on any frozen pool or form. It ends as voided, so it counts for nothing."""
    bank = target.exam.bank if isinstance(target, Pool) else target.bank
    actor.require(Permission.ASSEMBLE, bank)
    test = load_test(current_setup(target, is_trial=True))
    require_markable(test.slots.values())
    with transaction.atomic():
        candidate = _locked_candidate(test, f"(staff) {actor.name}"[:100])
        actor.record(bank, "view in player", test.item_set)
        return _begin(actor, test, candidate, list(candidate.sittings.only("administration", "attempt", "status")), {})


def _unfinished(target: Exam | Form, candidate_code: str) -> QuerySet[Sitting]:
    return Sitting.objects.filter(
        candidate__bank=target.bank_id,
        candidate__code=candidate_code,
        status=SittingStatus.OPEN,
        administration__is_trial=False,
        **{"administration__exam" if isinstance(target, Exam) else "administration__form": target},
    )


def _locked_candidate(test: DeliveredTest, code: str) -> Candidate:
    """Racing requests for one candidate wait here, and then find the winner's sitting."""
    return Candidate.objects.select_for_update(no_key=True).get_or_create(bank=test.bank, code=code)[0]


def _begin(
    actor: Actor, test: DeliveredTest, candidate: Candidate, history: list[Sitting], start: dict[str, Any]
) -> Sitting:
    setup, now = test.setup, timezone.now()
    # As text, since not every reader of JSON keeps all the digits of so large a number.
    defaults = {"seed": str(secrets.randbits(64)), "examinee": 0, "extra_time": 1.0, "prior": None, "seen": []}
    turn = setup.administration.sittings.count()
    start = {**defaults, "by": actor.name, "scored_elsewhere": False, "turn": turn, **start}
    numbered = [
        earlier.attempt
        for earlier in history
        if earlier.status != SittingStatus.VOIDED or earlier.administration_id == setup.administration_id
    ]
    minutes = test.time_limit and test.time_limit.minutes
    sitting = Sitting(
        administration=setup.administration,
        candidate=candidate,
        attempt=max(numbered, default=0) + 1,
        pool_id=setup.pool_id,
        rules_id=setup.rules_id,
        setup=setup,
        status=SittingStatus.OPEN,
        sat_at=now,
        start=start,
        deadline=now + timedelta(minutes=minutes * start["extra_time"]) if minutes else None,
    )
    if not present_next(test, sitting, test.blocked_now(), now):
        raise Conflict(f"Every item of {test.item_set} is blocked or dropped.")
    sitting.save(force_insert=True)
    return sitting
