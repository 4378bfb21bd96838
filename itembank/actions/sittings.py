from django.db import transaction

from itembank.actors import Actor, Permission
from itembank.errors import Refusal
from itembank.models import Sitting, SittingStatus


@transaction.atomic
def void_sitting(actor: Actor, sitting: Sitting, reason: str) -> None:
    """Leave a sitting out of later analyses. Voiding it again changes nothing."""
    bank = sitting.administration.bank
    actor.require(Permission.APPROVE, bank)
    if not reason.strip():
        raise Refusal("Give a reason for voiding the sitting.")
    sitting.refresh_from_db(from_queryset=Sitting.objects.select_for_update())
    if (before := sitting.status) != SittingStatus.VOIDED:
        sitting.status, sitting.status_reason = SittingStatus.VOIDED, reason
        sitting.save(update_fields=["status", "status_reason"])
        actor.record(
            bank, "void sitting", sitting, before={"status": before}, after={"status": sitting.status}, reason=reason
        )
