"""What staff decide about sittings: to release, hold or void them, and to add time."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.utils import timezone

from itembank.actors import Actor, Permission
from itembank.errors import Conflict, Refusal
from itembank.models import Administration, Result, Sitting, SittingStatus

MOST_ADDED_MINUTES = 10_000


@transaction.atomic
def void_sitting(actor: Actor, sitting: Sitting, reason: str) -> None:
    """Leave a sitting out of later analyses, for good. Voiding it again changes nothing."""
    _lock(actor, sitting, reason, "voiding the sitting")
    _set_status(actor, sitting, "void sitting", SittingStatus.VOIDED, reason)


@transaction.atomic
def hold_sitting(actor: Actor, sitting: Sitting, reason: str) -> None:
    """Withhold the result, or stop an open sitting, until the hold is lifted."""
    _lock(actor, sitting, reason, "holding the sitting")
    if sitting.status == SittingStatus.VOIDED:
        raise Conflict(f"Sitting {sitting} is voided.")
    _set_status(actor, sitting, "hold sitting", SittingStatus.HELD, reason)


@transaction.atomic
def lift_hold(actor: Actor, sitting: Sitting, reason: str) -> None:
    """An unfinished sitting goes on with the time that it had when its item was shown."""
    _lock(actor, sitting, reason, "lifting the hold")
    if sitting.status != SittingStatus.HELD:
        raise Conflict(f"Sitting {sitting} is not on hold.")
    if sitting.ended_at or not sitting.shown_at:
        _set_status(actor, sitting, "lift hold", SittingStatus.FINISHED, reason)
        return
    now = timezone.now()
    sitting.deadline, sitting.shown_at = sitting.deadline and sitting.deadline + (now - sitting.shown_at), now
    sitting.save(update_fields=["deadline", "shown_at"])
    _set_status(actor, sitting, "lift hold", SittingStatus.OPEN, reason)


@transaction.atomic
def release_results(
    actor: Actor, administration: Administration, sittings: QuerySet[Sitting] | None = None, *, reason: str = ""
) -> int:
    """Make final the results of its finished sittings, or of those among `sittings`. Returns how many were released.

    One that is held, or has no decision yet, is passed over.
    """
    actor.require(Permission.APPROVE, administration.bank)
    due = awaiting_release(administration, sittings)
    ids = list(due.select_for_update(of=["self"]).order_by("pk").values_list("pk", flat=True))
    now = timezone.now()
    for start in range(0, len(ids), 10_000):
        Sitting.objects.filter(pk__in=ids[start : start + 10_000]).update(released_at=now)
    if ids:
        subject = Sitting(pk=ids[0]) if len(ids) == 1 else administration
        after = {"sittings": len(ids), "released_at": now.isoformat()}
        actor.record(administration.bank, "release results", subject, after=after, reason=reason)
    return len(ids)


def awaiting_release(administration: Administration, sittings: QuerySet[Sitting] | None = None) -> QuerySet[Sitting]:
    decision = Result.objects.filter(sitting=OuterRef("pk")).order_by("-pk").values("passed")[:1]
    finished = (Sitting.objects.all() if sittings is None else sittings).filter(
        administration=administration, status=SittingStatus.FINISHED, released_at=None
    )
    return finished.alias(decision=Subquery(decision)).filter(decision__isnull=False)


@transaction.atomic
def add_time(
    actor: Actor,
    administration: Administration,
    sittings: QuerySet[Sitting] | None = None,
    *,
    minutes: float,
    reason: str,
) -> int:
    """Put back the deadline of its open sittings, or of those among `sittings`, and restart their items' clocks."""
    actor.require(Permission.APPROVE, administration.bank)
    _require_reason(reason, "adding time")
    if not 0 < minutes <= MOST_ADDED_MINUTES:
        raise Refusal(f"Add more than 0 and at most {MOST_ADDED_MINUTES:,} minutes, not {minutes:g}.")
    chosen = (Sitting.objects.all() if sittings is None else sittings).filter(administration=administration)
    still_open = chosen.filter(status=SittingStatus.OPEN)
    extended = list(still_open.select_for_update().order_by("pk").only("pk"))
    if not extended:
        raise Conflict("Time can be added only to a sitting that is open.")
    still_open.update(deadline=F("deadline") + timedelta(minutes=minutes), shown_at=timezone.now())
    for sitting in extended:
        actor.record(administration.bank, "add time", sitting, after={"minutes": minutes}, reason=reason)
    return len(extended)


def _require_reason(reason: str, deed: str) -> None:
    if not reason.strip():
        raise Refusal(f"Give a reason for {deed}.")


def _lock(actor: Actor, sitting: Sitting, reason: str, deed: str) -> None:
    actor.require(Permission.APPROVE, sitting.administration.bank)
    _require_reason(reason, deed)
    sitting.refresh_from_db(from_queryset=Sitting.objects.select_for_update())


def _set_status(actor: Actor, sitting: Sitting, action: str, status: SittingStatus, reason: str) -> None:
    if (before := sitting.status) != status:
        is_hindered = status in (SittingStatus.HELD, SittingStatus.VOIDED)
        sitting.status, sitting.status_reason = status, reason if is_hindered else ""
        sitting.save(update_fields=["status", "status_reason"])
        bank = sitting.administration.bank
        actor.record(bank, action, sitting, before={"status": before}, after={"status": status}, reason=reason)
