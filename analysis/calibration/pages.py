"""Starting a calibration, and keeping some of a run's proposals out of the bank."""

from collections.abc import Iterator

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from itembank.actions.parameters import hold_back
from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button
from itembank.admin.pages import bound, find_or_404, form_page, start_buttons
from itembank.models import Administration, ParameterStatus, Run


class HoldBackForm(forms.Form):
    items = forms.CharField(widget=forms.Textarea(attrs={"rows": 4}), help_text="Their codes, one to a line.")
    reason = forms.CharField(widget=forms.Textarea(attrs={"rows": 2}))

    def clean_items(self) -> set[str]:
        return {line.strip() for line in self.cleaned_data["items"].splitlines() if line.strip()}


def administration_buttons(request: HttpRequest, administration: Administration) -> list[Button]:
    return start_buttons(request, administration.bank, "calibration", "Calibrate", administrations=administration.code)


def run_buttons(request: HttpRequest, run: Run) -> Iterator[Button]:
    proposed = run.parameter_versions.filter(status=ParameterStatus.PROPOSED)
    if Actor.of(request).can(Permission.APPROVE, run.bank) and proposed.exists():
        yield Button("Hold items back", reverse("admin:hold_back", args=[run.pk]))


def hold_back_page(request: HttpRequest, pk: int) -> HttpResponse:
    run = find_or_404(request, Run.objects.defer("result"), Permission.APPROVE, pk=pk)

    def act(form: HoldBackForm) -> Run:
        hold_back(Actor.of(request), run, form.cleaned_data["items"], form.cleaned_data["reason"])
        return run

    intro = "Approving the run then gives these items no new parameters. The other items go through."
    form = bound(request, HoldBackForm)
    return form_page(request, f"Hold items back from run {pk}", form, act, submit="Hold back", intro=intro, parent=run)
