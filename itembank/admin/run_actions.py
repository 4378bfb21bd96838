"""Starting, following, cancelling, approving and downloading a run."""

from datetime import timedelta

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.module_loading import import_string
from django.views.decorators.http import require_POST

from itembank.actors import Actor, Permission
from itembank.admin.extensions import register_page
from itembank.admin.pages import bound, download, find_or_404, form_page, page_url
from itembank.models import Bank, Run, RunStatus
from itembank.models.runs import UNFINISHED
from itembank.reports.files import export_report
from itembank.reports.runs import run_report
from itembank.runs.forms import ApprovalForm, StartForm
from itembank.runs.kinds import RUN_KINDS
from itembank.runs.lifecycle import approve_run, cancel_run, queue_run

# An idle worker takes up a run within a second, and a busy one shows a sign of life twice a second.
PATIENCE = timedelta(seconds=10)


def start(request: HttpRequest, code: str, kind: str) -> HttpResponse:
    chosen = RUN_KINDS.get(kind)
    if not chosen or not chosen.start_form_path:
        raise Http404
    actor, bank = Actor.of(request), find_or_404(request, Bank.objects.all(), chosen.permission, code=code)
    form = bound(request, import_string(chosen.start_form_path), actor=actor, bank=bank)

    def queue(form: StartForm) -> Run:
        return queue_run(actor, bank, kind, form.run_settings())

    return form_page(request, chosen.title, form, queue, submit="Start", intro=chosen.description, parent=bank)


def progress(request: HttpRequest, pk: int) -> JsonResponse:
    run = find_or_404(request, Run.objects.defer("result", "warnings"), pk=pk)
    lately = timezone.now() - PATIENCE
    workers_are_busy = Run.objects.filter(status=RunStatus.RUNNING, heartbeat_at__gte=lately).exists()
    if run.status == RunStatus.QUEUED:
        step = "Waiting for a worker to finish another run" if workers_are_busy else "Waiting for a worker"
    else:
        step = run.message if run.status == RunStatus.RUNNING and run.message else "Starting"
    unattended = run.status == RunStatus.QUEUED and run.created_at < lately and not workers_are_busy
    return JsonResponse(
        {"ended": run.status not in UNFINISHED, "progress": run.progress, "step": step, "unattended": unattended}
    )


@require_POST
def cancel(request: HttpRequest, pk: int) -> HttpResponse:
    run = find_or_404(request, Run.objects.all(), pk=pk)
    cancel_run(Actor.of(request), run)
    return redirect(page_url(run))


def approve(request: HttpRequest, pk: int) -> HttpResponse:
    run = find_or_404(request, Run.objects.all(), Permission.APPROVE, pk=pk)
    report, form_path = run_report(run), RUN_KINDS[run.kind].approval_form_path
    if run.approved_at:
        return redirect(page_url(run))

    def act(form: ApprovalForm) -> Run:
        approved = approve_run(Actor.of(request), run, **form.cleaned_data)
        messages.success(request, f"{approved} is approved, and what it proposed is now in force.")
        return approved

    form = bound(request, import_string(form_path) if form_path else ApprovalForm, run=run)
    intro = f"{report.summary.text}\n\nApproving puts what the run proposes in force, and is recorded under your name."
    return form_page(request, f"Approve run {run.pk}", form, act, submit="Approve", intro=intro, parent=run)


def download_report(request: HttpRequest, pk: int, file_format: str) -> FileResponse:
    run = find_or_404(request, Run.objects.all(), pk=pk)
    content = export_report(Actor.of(request), run, file_format)
    return download(f"{run.bank.code}-{run.kind}-{run.pk}.{file_format}", content)


register_page("banks/<slug:code>/start/<str:kind>/", start, "start_run")
register_page("runs/<int:pk>/progress/", progress, "run_progress")
register_page("runs/<int:pk>/cancel/", cancel, "cancel_run")
register_page("runs/<int:pk>/approve/", approve, "approve_run")
register_page("runs/<int:pk>/report.<slug:file_format>", download_report, "download_report")
