import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone
from django_q.models import OrmQ, Schedule

from itembank.actors import OPERATOR, Permission
from itembank.errors import Forbidden, Refusal
from itembank.models import Role, Run, RunStatus
from itembank.runs import sweep
from itembank.runs.kinds import RUN_KINDS, Outcome, RunKind, Runner, RunSettings, Scope
from itembank.runs.lifecycle import approve_run, cancel_run, queue_run
from itembank.runs.worker import work


class Runs(Runner):
    settings_class = RunSettings
    behaviour = None

    def scope(self, job):
        return Scope("trial")

    def compute(self, job):
        return Runs.behaviour(job)

    def report(self, run):
        raise NotImplementedError

    def summary(self, run):
        return run.result


@pytest.fixture
def queue(committing_db, bank, monkeypatch):
    monkeypatch.setitem(RUN_KINDS, "trial", RunKind("trial", "Trial", "", Permission.ANALYSE, f"{__name__}.Runs"))

    def start(behaviour, actor=OPERATOR):
        monkeypatch.setattr(Runs, "behaviour", behaviour)
        return queue_run(actor, bank, "trial", {})

    return start


def worked(run):
    work(run.pk)
    run.refresh_from_db()
    return run


def test_of_four_racing_workers_one_does_the_run(queue):
    calls, ready = [], threading.Barrier(4)
    run = queue(lambda job: calls.append(1) or Outcome({"value": float("nan")}, "hash"))

    def race(_):
        ready.wait()
        work(run.pk)
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(race, range(4)))
    run.refresh_from_db()
    assert (calls, run.status, run.result) == ([1], RunStatus.DONE, {"value": None})


def test_a_refusal_is_shown_and_a_crash_is_only_logged(queue):
    def refuse(job):
        raise Refusal("No responses.")

    assert worked(queue(refuse)).message == "No responses."
    crashed = worked(queue(lambda job: {}["secret"]))
    assert crashed.status == RunStatus.FAILED
    assert "secret" not in crashed.message


def test_a_failure_while_storing_leaves_nothing_half_stored(queue, bank):
    def store(run):
        bank.forms.create(code="half")
        raise Refusal("Too late.")

    run = worked(queue(lambda job: Outcome({"value": 1}, "hash", store=store)))
    assert (run.status, run.result, bank.forms.count()) == (RunStatus.FAILED, {}, 0)


def test_a_cancelled_run_stores_no_result_and_cannot_be_approved(queue):
    run = worked(queue(lambda job: cancel_run(OPERATOR, Run.objects.get()) or Outcome({"value": 1}, "hash")))
    assert (run.status, run.result) == (RunStatus.CANCELLED, {})
    with pytest.raises(Refusal, match="cancelled"):
        approve_run(OPERATOR, run)


def test_the_role_is_checked_when_queued_and_again_at_work(queue, bank, member):
    with pytest.raises(Forbidden):
        queue(None, member(bank, Role.AUDITOR))
    run = queue(None, member(bank, Role.PSYCHOMETRICIAN))
    bank.memberships.all().delete()
    assert "may not" in worked(run).message


def test_the_sweep_fails_silent_runs_and_queues_lost_ones_again(queue):
    dead, lost, alive = (queue(None) for _ in range(3))
    Run.objects.exclude(pk=lost.pk).update(status=RunStatus.RUNNING)
    Run.objects.exclude(pk=alive.pk).update(heartbeat_at=timezone.now() - 2 * sweep.SILENCE)
    OrmQ.objects.all().delete()
    sweep.sweep()
    assert dict(Run.objects.values_list("pk", "status")) == {dead.pk: "failed", lost.pk: "queued", alive.pk: "running"}
    assert [task.args() for task in OrmQ.objects.all()] == [(lost.pk,)]
    assert Schedule.objects.filter(func="itembank.runs.sweep.sweep").count() == 1
