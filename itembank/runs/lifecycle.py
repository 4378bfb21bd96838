"""Starting, finishing, approving and cancelling runs."""

from collections.abc import Callable, Mapping
from typing import Any

from django.db import transaction
from django.utils import timezone
from django_q.tasks import async_task

import itembank
from itembank.actions.banks import lock
from itembank.actors import Actor, Permission
from itembank.errors import Refusal
from itembank.models import Bank, Run, RunStatus
from itembank.models.runs import UNFINISHED
from itembank.plain import plain
from itembank.runs.kinds import RUN_KINDS, Job, Outcome, RunSettings, Scope
from itembank.validation import validated

Progress = Callable[[float, str], None]


def ignore_progress(share: float, step: str) -> None:
    pass


def run_now(
    actor: Actor,
    bank: Bank,
    kind: str,
    settings: RunSettings | Mapping[str, Any],
    *,
    approve: bool = False,
    progress: Progress = ignore_progress,
) -> Run:
    """Do a run in this process. It is stored only once it has succeeded, so a refusal leaves no trace."""
    job, scope = prepare(actor, bank, kind, settings, approve=approve, progress=progress)
    outcome = RUN_KINDS[kind].runner.compute(job)
    with transaction.atomic():
        run = _create(job, kind, scope, approve)
        return finish(actor, run, outcome)


def queue_run(
    actor: Actor, bank: Bank, kind: str, settings: RunSettings | Mapping[str, Any], *, approve: bool = False
) -> Run:
    job, scope = prepare(actor, bank, kind, settings, approve=approve, progress=ignore_progress)
    with transaction.atomic():
        run = _create(job, kind, scope, approve)
        enqueue(run.pk)
    return run


def enqueue(run_id: int) -> None:
    async_task("itembank.runs.worker.work", run_id, save=False)


def prepare(
    actor: Actor, bank: Bank, kind: str, settings: RunSettings | Mapping[str, Any], *, approve: bool, progress: Progress
) -> tuple[Job[Any], Scope]:
    actor.require(RUN_KINDS[kind].permission, bank)
    if approve:
        actor.require(Permission.APPROVE, bank)
    runner = RUN_KINDS[kind].runner
    if isinstance(settings, Mapping):
        settings = validated(runner.settings_class, settings, "The settings")
    bank.refresh_from_db()
    job = Job(actor, bank, settings, progress)
    return job, runner.scope(job)


def _create(job: Job[Any], kind: str, scope: Scope, approve: bool) -> Run:
    run = job.bank.runs.create(
        kind=kind,
        subject=scope.subject[:200],
        exam=scope.exam,
        parent=scope.parent,
        settings=job.settings.model_dump(mode="json"),
        approve_when_done=approve,
        started_by=job.actor.user,
        heartbeat_at=timezone.now(),
    )
    run.administrations.set(scope.administrations)
    job.actor.record(job.bank, f"start {kind}", run, after={"subject": run.subject})
    return run


def finish(actor: Actor, run: Run, outcome: Outcome) -> Run:
    """Store the outcome, in the caller's transaction. An approval that cannot go ahead leaves its reason on the run."""
    run.result, run.warnings = plain(outcome.result), list(outcome.warnings)
    run.input_hash, run.version = outcome.input_hash, itembank.__version__
    run.status, run.progress, run.message, run.finished_at = RunStatus.DONE, 1, "", timezone.now()
    run.save()
    if outcome.store:
        outcome.store(run)
    if run.approve_when_done:
        try:
            return approve_run(actor, run)
        except Refusal as refusal:
            run.message = str(refusal)
            run.save(update_fields=["message"])
            run.bank.refresh_from_db()
    return run


@transaction.atomic
def approve_run(actor: Actor, run: Run, **choices: Any) -> Run:
    """Put a run's proposals in force. Returns the approved run, which a choice may have made anew."""
    actor.require(Permission.APPROVE, run.bank)
    lock(run.bank)
    run.refresh_from_db(fields=["status", "approved_at", "result"])
    if run.status != RunStatus.DONE:
        raise Refusal(f"{run} is {run.status}, so it cannot be approved.")
    if run.approved_at:
        return run
    approved = RUN_KINDS[run.kind].runner.approve(actor, run, choices)
    if not approved.approved_at:
        approved.approved_at, approved.approved_by, approved.message = timezone.now(), actor.name, ""
        approved.save(update_fields=["approved_at", "approved_by", "message"])
        actor.record(run.bank, f"approve {run.kind}", approved, after=plain(choices))
    return approved


@transaction.atomic
def cancel_run(actor: Actor, run: Run) -> None:
    actor.require(RUN_KINDS[run.kind].permission, run.bank)
    unfinished = Run.objects.filter(pk=run.pk, status__in=UNFINISHED)
    if not unfinished.update(status=RunStatus.CANCELLED, message="", finished_at=timezone.now()):
        raise Refusal(f"{run} has already ended.")
    actor.record(run.bank, "cancel run", run)
