from collections.abc import Iterator

from django import forms
from django.db.models import Model
from django.http import FileResponse, HttpRequest, HttpResponse
from django.urls import reverse

from analysis.parameters.actions import export_parameters, import_parameters
from analysis.parameters.tables import read_parameters
from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button
from itembank.admin.imports import announce, create_items_field, download, table_field
from itembank.admin.pages import bound, find_or_404, form_page
from itembank.models import Bank


class ParametersUpload(forms.Form):
    file = table_field("CSV or xlsx with the columns item, model, a, b, c, and b1, b2, ... for steps.")
    scaling_constant = forms.FloatField(
        required=False, help_text="1.7 for slopes on the normal metric. Leave it empty for the logistic metric."
    )
    create_items = create_items_field()


def import_page(request: HttpRequest, code: str) -> HttpResponse:
    bank = find_or_404(request, Bank.objects.all(), Permission.IMPORT_DATA, code=code)

    def act(form: ParametersUpload) -> Model:
        given = form.cleaned_data
        batch = read_parameters(given["file"], scaling_constant=given["scaling_constant"])
        done = import_parameters(Actor.of(request), bank, batch, create_items=given["create_items"])
        if not done.created:
            announce(request, f"These values were imported before, in {done.run}.")
        return done.run

    intro = "The values are taken to be on the bank's scale. You can look them over before approving them."
    upload = bound(request, ParametersUpload)
    return form_page(request, "Import parameters", upload, act, submit="Import", intro=intro, parent=bank)


def export_page(request: HttpRequest, code: str) -> FileResponse:
    bank = find_or_404(request, Bank.objects.all(), code=code)
    return download(f"{bank.code}-parameters.csv", *export_parameters(Actor.of(request), bank))


def bank_buttons(request: HttpRequest, bank: Bank) -> Iterator[Button]:
    if Actor.of(request).can(Permission.IMPORT_DATA, bank):
        yield Button("Parameters", reverse("admin:import_parameters", args=[bank.code]), menu="Import")
    if bank.scale_run_id:
        yield Button("Parameters", reverse("admin:export_parameters", args=[bank.code]), menu="Export")
