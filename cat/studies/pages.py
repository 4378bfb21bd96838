"""The trace page, and studies on the pages of exams and pools."""

from collections.abc import Iterator
from dataclasses import replace

from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from cat.pools.rules import exam_rules
from cat.studies.forms import TraceForm
from cat.studies.settings import DESIGN, EXPOSURE, FORM_COMPARISON, POST_HOC, STRESS
from itembank.actors import Actor
from itembank.admin.extensions import Button, Content
from itembank.admin.pages import find_or_404, render_page, run_link, start_buttons
from itembank.models import Exam, Pool
from itembank.reports.description import Table

_MENU = "What if"


def trace_page(request: HttpRequest, pk: int) -> HttpResponse:
    # Imported here because it loads the kernels.
    from cat.studies.trace import TraceSettings, trace_test

    pool = find_or_404(request, Pool.objects.exclude(frozen_at=None).select_related("exam__bank"), pk=pk)
    form = TraceForm(
        {"theta": round(exam_rules(pool.exam).cut + 0.3, 2), "examinee": 0, "seed": 0} | request.GET.dict()
    )
    content: list[Content] = []
    if form.is_valid():
        report, _ = trace_test(Actor.of(request), pool, TraceSettings(**form.cleaned_data))
        content = [report.summary, *report.sections]
    title, context = f"One simulated test from {pool}", {"form": form}
    return render_page(request, title, content, parent=pool, template="studies/trace.html", context=context)


def pool_buttons(request: HttpRequest, pool: Pool) -> Iterator[Button]:
    if not pool.frozen_at:
        return
    bank = pool.exam.bank
    if pool.exam.current_rules().rules.get("exposure"):
        yield from start_buttons(request, bank, EXPOSURE, "Find exposure parameters", pool=pool.pk)
    for kind in (DESIGN, STRESS, FORM_COMPARISON):
        yield from (replace(button, menu=_MENU) for button in start_buttons(request, bank, kind, pool=pool.pk))
    yield from (replace(button, menu=_MENU) for button in start_buttons(request, bank, POST_HOC, exam=pool.exam.code))
    yield Button("Trace one test", reverse("admin:trace_test", args=[pool.pk]), menu=_MENU)


def exam_buttons(request: HttpRequest, exam: Exam) -> Iterator[Button]:
    if pool := exam.pools.exclude(frozen_at=None).order_by("is_active", "pk").last():
        yield from pool_buttons(request, pool)


def exposure_panel(request: HttpRequest, pool: Pool) -> Iterator[Table]:
    versions = pool.exposure_versions.order_by("-number").values_list("number", "control", "run", "created_at")
    rows = [
        [number, control["max_rate"], len(control["bands"]) + 1, run_link(run), made.date()]
        for number, control, run, made in versions
    ]
    if rows:
        note = "Tests use the newest version that was found for the limit and bands in the exam's rules."
        yield Table("Exposure parameters", ["Version", "Limit", "Bands", "Found by", "Approved"], rows, note)
