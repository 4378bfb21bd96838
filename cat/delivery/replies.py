"""A sitting as the delivery system sees it."""

from typing import Any

from cat.delivery.delivered import delivered_test
from cat.delivery.history import ending
from cat.delivery.reports import is_withheld
from itembank.models import Sitting, SittingStatus


def current_reply(sitting: Sitting, site: str) -> dict[str, Any]:
    if sitting.status == SittingStatus.OPEN:
        return _item_reply(sitting, len(sitting.revisions), site)
    return _end_reply(sitting, as_delivered=False)


def reply_to_answer(sitting: Sitting, position: int, site: str) -> dict[str, Any]:
    """What followed that answer, however far the sitting has moved on since."""
    if position < len(sitting.revisions):
        return _item_reply(sitting, position + 1, site)
    return _end_reply(sitting, as_delivered=True)


def _item_reply(sitting: Sitting, position: int, site: str) -> dict[str, Any]:
    test = delivered_test(sitting)
    first_shown = sitting.sat_at.timestamp() + sum(sitting.seconds[: position - 1])
    return {
        "id": sitting.pk,
        "status": SittingStatus.OPEN,
        "position": position,
        "item": test.slot_at(sitting, position).view.signed(site, first_shown),
        "deadline": sitting.deadline,
        "item_seconds": test.item_seconds(sitting),
    }


def _end_reply(sitting: Sitting, *, as_delivered: bool) -> dict[str, Any]:
    is_over_trial = sitting.ended_at and delivered_test(sitting).is_trial
    status = SittingStatus.FINISHED if is_over_trial else sitting.status
    reply = {"id": sitting.pk, "status": status, "position": None, "item": None, "result": None}
    is_released = sitting.released_at == sitting.ended_at if as_delivered else sitting.released_at is not None
    if not sitting.ended_at or is_withheld(sitting, is_released=is_released):
        return reply
    results = sitting.results.order_by("pk" if as_delivered else "-pk")
    result = results.values("theta", "se", "passed", "reported_score")[0]
    more = {"items": len(sitting.revisions), "provisional": not is_released, "cut_short": ending(sitting)}
    return reply | {"result": result | more}
