"""A queued run's life on a worker. The queue carries only its id; the state is in its row."""

import logging
import threading
from contextlib import suppress

from django.db import OperationalError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from itembank.actors import Actor
from itembank.errors import Refusal
from itembank.models import Run, RunStatus
from itembank.runs.kinds import RUN_KINDS
from itembank.runs.lifecycle import finish, prepare

HEARTBEAT_SECONDS = 0.5

logger = logging.getLogger(__name__)


class Stopped(Exception):
    """The run was cancelled, or given up for lost, while it was at work."""


class Heartbeat(threading.Thread):
    """Writes the latest progress at a steady pace, which also shows that the worker is alive."""

    def __init__(self, running: QuerySet[Run]) -> None:
        super().__init__(daemon=True)
        self.running = running
        self.latest = (0.0, "")
        self.ended = threading.Event()

    def report(self, share: float, step: str) -> None:
        if self.ended.is_set():
            raise Stopped
        self.latest = (share, step)

    def run(self) -> None:
        while not self.ended.wait(HEARTBEAT_SECONDS):
            share, step = self.latest
            # A long write elsewhere only delays this beat.
            with suppress(OperationalError):
                if not self.running.update(progress=share, message=step, heartbeat_at=timezone.now()):
                    self.ended.set()
        connection.close()


def work(run_id: int) -> None:
    # The queue may deliver a task twice, and only one delivery wins this claim.
    queued = Run.objects.filter(pk=run_id, status=RunStatus.QUEUED)
    if not queued.update(status=RunStatus.RUNNING, heartbeat_at=timezone.now()):
        return
    running = Run.objects.filter(pk=run_id, status=RunStatus.RUNNING)
    heartbeat = Heartbeat(running)
    heartbeat.start()
    cause = "The run took too long, or its worker was stopped."
    try:
        _compute_and_finish(Run.objects.get(pk=run_id), running, heartbeat)
    except Stopped:
        pass
    except Refusal as refusal:
        cause = str(refusal)
    except Exception:
        logger.exception("Run %s crashed", run_id)
        cause = "The run met a fault in Itembank. The worker's log has the details."
    finally:
        heartbeat.ended.set()
        running.update(status=RunStatus.FAILED, message=cause, finished_at=timezone.now())


def _compute_and_finish(run: Run, running: QuerySet[Run], heartbeat: Heartbeat) -> None:
    actor = Actor(run.started_by)
    job, _ = prepare(actor, run.bank, run.kind, run.settings, approve=run.approve_when_done, progress=heartbeat.report)
    outcome = RUN_KINDS[run.kind].runner.compute(job)
    with transaction.atomic():
        if running.update(progress=1):
            finish(actor, run, outcome)
