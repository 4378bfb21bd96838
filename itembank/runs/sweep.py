"""Finds runs whose worker died or whose task was lost, of which the queue keeps no record."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django_q.models import Schedule

from itembank.guards.install import is_migrated
from itembank.models import Run, RunStatus
from itembank.runs.lifecycle import enqueue

SILENCE = timedelta(minutes=3)


@transaction.atomic
def sweep() -> None:
    now = timezone.now()
    silent = Run.objects.filter(heartbeat_at__lt=now - SILENCE)
    silent.filter(status=RunStatus.RUNNING).update(
        status=RunStatus.FAILED, message="Its worker stopped. Nothing was stored; start the run again.", finished_at=now
    )
    waiting = silent.filter(status=RunStatus.QUEUED)
    for run_id in list(waiting.values_list("pk", flat=True)):
        enqueue(run_id)
    waiting.update(heartbeat_at=now)


def schedule(**signal: Any) -> None:
    if is_migrated():
        timing = {"schedule_type": Schedule.MINUTES, "minutes": 1, "kwargs": "q_options={'save': False}"}
        Schedule.objects.update_or_create(name="Sweep runs", defaults={"func": f"{__name__}.sweep", **timing})
