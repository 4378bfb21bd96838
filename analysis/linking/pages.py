"""The pages for relinking, linking designs and the scale's history, and the chain behind a parameter version."""

from collections.abc import Iterator

from django.http import HttpRequest, HttpResponse

from analysis.calibration.settings import KIND as CALIBRATION
from analysis.linking.approval import relink
from analysis.linking.designs import designs_report, possible_designs
from analysis.linking.forms import RelinkForm
from analysis.linking.history import chain_of, scale_history
from analysis.linking.history_report import history_report, stages_table
from itembank.actors import Actor, Permission
from itembank.admin.extensions import Content
from itembank.admin.pages import bound, find_or_404, form_page, render_page
from itembank.errors import Refusal
from itembank.models import Administration, Bank, ParameterVersion, Run, RunStatus
from itembank.reports.description import Section, Text


def find_calibration(request: HttpRequest, pk: int, permission: Permission = Permission.VIEW) -> Run:
    return find_or_404(request, Run.objects.filter(kind=CALIBRATION, status=RunStatus.DONE), permission, pk=pk)


def relink_page(request: HttpRequest, pk: int) -> HttpResponse:
    run = find_calibration(request, pk, Permission.ANALYSE)
    return form_page(
        request,
        "Link again",
        bound(request, RelinkForm, run=run),
        lambda form: relink(Actor.of(request), run, **form.link_choices()),
        submit="Link",
        intro="Links these estimates to the bank's current values, as a new run. Nothing changes until it is approved.",
        parent=run,
    )


def designs_page(request: HttpRequest, pk: int) -> HttpResponse:
    administration = find_or_404(request, Administration.objects.all(), pk=pk)
    report = designs_report(administration, possible_designs(Actor.of(request), administration))
    return render_page(request, report.title, [report.summary, *report.sections], parent=administration)


def history_page(request: HttpRequest, pk: int) -> HttpResponse:
    bank = find_or_404(request, Bank.objects.all(), pk=pk)
    try:
        report = history_report(scale_history(Actor.of(request), bank))
    except Refusal as refusal:
        return render_page(request, "Scale history", [Text(refusal.message)], parent=bank)
    return render_page(request, report.title, [report.summary, *report.sections], parent=bank)


def chain_panel(request: HttpRequest, version: ParameterVersion) -> Iterator[Content]:
    yield Section("The chain that produced it", [stages_table(chain_of(Actor.of(request), version))])
