"""The scheduled job that expires sittings which nobody came back to, and releases results by rule."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django_q.models import Schedule

from itembank.actions.sittings import release_results
from itembank.actors import OPERATOR
from itembank.guards.install import is_migrated
from itembank.models import Sitting, SittingStatus


def settle_sittings() -> dict[str, int]:
    """Racing workers are safe: each change is conditional."""
    # Imported on use, so that other commands do not load the item renderer.
    from cat.delivery.delivered import delivered_test, load_test
    from cat.delivery.progress import expire_if_due

    now, expired, released = timezone.now(), 0, 0
    for clock in list(_unsettled(SittingStatus.OPEN).only("setup", "shown_at", "deadline")):
        if delivered_test(clock).lapse(clock, now):
            expired += expire_if_due(Sitting.objects.get(pk=clock.pk)).ended_at is not None
    finished = _unsettled(SittingStatus.FINISHED)
    for setup_id in list(finished.values_list("setup", flat=True).distinct()):
        test = load_test(setup_id)
        if test.delivery.release == "automatic":
            due = finished.filter(
                setup=setup_id, ended_at__lte=now - timedelta(hours=test.delivery.release_after_hours)
            )
            released += release_results(OPERATOR, test.setup.administration, due, reason="By the delivery rules.")
    return {"expired": expired, "released": released}


def _unsettled(status: SittingStatus) -> QuerySet[Sitting]:
    return Sitting.objects.filter(status=status, setup__isnull=False, released_at=None)


def schedule(**signal: Any) -> None:
    if is_migrated():
        timing = {"schedule_type": Schedule.MINUTES, "minutes": 1, "kwargs": "q_options={'save': False}"}
        Schedule.objects.update_or_create(
            name="Settle sittings", defaults={"func": f"{__name__}.settle_sittings", **timing}
        )
