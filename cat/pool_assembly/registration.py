from collections.abc import Iterator

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from cat.comparability.settings import KIND as STUDY
from cat.pool_assembly.settings import KIND
from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button, register_button, register_page
from itembank.admin.pages import find_or_404, page_url, start_buttons
from itembank.models import Exam, Pool, Run, RunStatus
from itembank.runs.kinds import RUN_KINDS, RunKind, register_kind
from itembank.runs.lifecycle import queue_run


def _exam_buttons(request: HttpRequest, exam: Exam) -> list[Button]:
    return start_buttons(request, exam.bank, KIND, "Assemble pools", exam=exam.code)


def _pool_buttons(request: HttpRequest, pool: Pool) -> Iterator[Button]:
    for setting, label in (("match", "Build a match"), ("repair", "Repair")):
        yield from start_buttons(request, pool.exam.bank, KIND, label, exam=pool.exam.code, **{setting: pool.pk})


def _run_buttons(request: HttpRequest, run: Run) -> Iterator[Button]:
    may_study = run.kind == KIND and Actor.of(request).can(RUN_KINDS[STUDY].permission, run.bank)
    if may_study and run.status == RunStatus.DONE:
        yield Button("Compare these pools", reverse("admin:study_new_pools", args=[run.pk]), primary=True, post=True)


@require_POST
def _study(request: HttpRequest, pk: int) -> HttpResponse:
    """Queue the study of a run's pools, beside the one that they were modelled on and the active one."""
    run = find_or_404(request, Run.objects.filter(kind=KIND, status=RunStatus.DONE), pk=pk)
    active = Pool.objects.filter(exam=run.exam, is_active=True).values_list("code", flat=True)
    pools = list(dict.fromkeys(filter(None, [*active, run.result["original"], *run.result["names"]])))
    return redirect(page_url(queue_run(Actor.of(request), run.bank, STUDY, {"exam": run.subject, "pools": pools})))


register_kind(
    RunKind(
        name=KIND,
        title="Pool assembly",
        description="Split the eligible bank into parallel pools, build one to match another, or repair one.",
        permission=Permission.ASSEMBLE,
        runner_path="cat.pool_assembly.runner.PoolAssemblyRunner",
        start_form_path="cat.pool_assembly.forms.PoolAssemblyForm",
    )
)
register_button(Exam, _exam_buttons)
register_button(Pool, _pool_buttons)
register_button(Run, _run_buttons)
register_page("runs/<int:pk>/study/", _study, "study_new_pools")
