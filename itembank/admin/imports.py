"""Pages that take a file into a bank, and hand its items out."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Model
from django.http import FileResponse, HttpRequest, HttpResponse
from django.urls import reverse

from itembank.actions.form_import import import_form
from itembank.actions.item_import import export_items, import_items
from itembank.actions.response_import import import_responses
from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button, register_button, register_page
from itembank.admin.pages import bound, find_or_404, form_page
from itembank.exchange.item_tables import read_items, read_roles, write_items
from itembank.exchange.response_tables import read_response_files
from itembank.exchange.writing import table_bytes
from itembank.models import Bank, Exam, Form
from itembank.models.base import CODE_LENGTH


def table_field(help_text: str, *, required: bool = True) -> forms.FileField:
    widget = forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.xls,.ods"})
    return forms.FileField(help_text=help_text, required=required, widget=widget)


def tick(label: str, help_text: str = "") -> forms.BooleanField:
    return forms.BooleanField(label=label, help_text=help_text, required=False)


def create_items_field() -> forms.BooleanField:
    return tick("Create unknown items", "As items whose text is held elsewhere.")


def download(name: str, columns: list[str], rows: list[list[Any]]) -> FileResponse:
    return FileResponse(io.BytesIO(table_bytes(name, columns, rows)), as_attachment=True, filename=name)


def announce(request: HttpRequest, outcome: str, warnings: Iterable[str] = ()) -> None:
    messages.success(request, outcome)
    for warning in warnings:
        messages.warning(request, warning)


class ItemsUpload(forms.Form):
    file = table_field("CSV or xlsx with a column item, and any of stem, option_a, option_b, key, content, rationale.")
    approve = tick("The items were reviewed elsewhere", "Otherwise those with text arrive as drafts.")
    editorial = tick("Changes are editorial", "Changed items then keep their parameters.")


class FormUpload(forms.Form):
    code = forms.CharField(label="Form", max_length=CODE_LENGTH, help_text="A code for the new form.")
    file = table_field("CSV or xlsx with a column item, in order, and optionally role: scored, anchor or pretest.")
    reason = forms.CharField(required=False, help_text="Needed only to use parameters from too few responses.")


class ResponsesUpload(forms.Form):
    administration = forms.CharField(max_length=CODE_LENGTH, help_text="A new code, or an existing one to add to.")
    file = table_field(
        "CSV or xlsx with a column candidate and a column for each item. Cells are scores or letters; "
        "- is omitted, NR is not reached, and an empty cell is not presented."
    )
    create_items = create_items_field()
    held_on = forms.DateField(label="Date", required=False, widget=forms.DateInput({"type": "date"}))
    form = forms.ModelChoiceField(Form.objects.none(), required=False, help_text="Results need the form that was sat.")
    adaptive = tick("The sittings were adaptive")
    exam = forms.ModelChoiceField(Exam.objects.none(), required=False, label="Adaptive exam")
    trailing_not_reached = tick("Omissions at the end of a row were not reached")
    candidates = table_field("A column candidate, with attributes such as group and attempt.", required=False)
    roles = table_field("The columns item and status, to mark pretest items.", required=False)
    times = table_field("Seconds, laid out as the responses are.", required=False)

    def __init__(self, *posted: Any, bank: Bank) -> None:
        super().__init__(*posted)
        for name, choices in (("form", bank.forms.exclude(frozen_at=None)), ("exam", bank.exams.all())):
            self.fields[name].queryset = choices  # type: ignore[attr-defined]


def items_page(request: HttpRequest, code: str) -> HttpResponse:
    bank = find_or_404(request, Bank.objects.all(), Permission.EDIT_ITEMS, code=code)

    def act(form: ItemsUpload) -> Model:
        options = dict(form.cleaned_data)
        done = import_items(Actor.of(request), bank, read_items(options.pop("file")), **options)
        announce(request, str(done), done.warnings)
        return bank

    return form_page(request, "Import items", bound(request, ItemsUpload), act, submit="Import", parent=bank)


def form_upload_page(request: HttpRequest, code: str) -> HttpResponse:
    bank = find_or_404(request, Bank.objects.all(), Permission.ASSEMBLE, code=code)

    def act(form: FormUpload) -> Model:
        given = form.cleaned_data
        return import_form(Actor.of(request), bank, given["code"], read_roles(given["file"]), reason=given["reason"])[0]

    return form_page(request, "Import a form", bound(request, FormUpload), act, submit="Import and freeze", parent=bank)


def responses_page(request: HttpRequest, code: str) -> HttpResponse:
    bank = find_or_404(request, Bank.objects.all(), Permission.IMPORT_DATA, code=code)

    def act(form: ResponsesUpload) -> Model:
        options = dict(form.cleaned_data)
        others = {name: options.pop(name) for name in ("candidates", "roles", "times")}
        batch = read_response_files(options.pop("file"), **others)
        done = import_responses(Actor.of(request), bank, options.pop("administration"), batch, **options)
        announce(request, str(done), done.warnings)
        return bank.administrations.get(code=done.administration)

    upload = bound(request, ResponsesUpload, bank=bank)
    return form_page(request, "Import responses", upload, act, submit="Import", parent=bank)


def items_download(request: HttpRequest, code: str) -> FileResponse:
    bank = find_or_404(request, Bank.objects.all(), code=code)
    return download(f"{bank.code}-items.xlsx", *write_items(export_items(Actor.of(request), bank)))


def bank_buttons(request: HttpRequest, bank: Bank) -> Iterator[Button]:
    for menu, label, name, permission in (
        ("Import", "Items", "import_items", Permission.EDIT_ITEMS),
        ("Import", "Responses", "import_responses", Permission.IMPORT_DATA),
        ("Import", "A form", "import_form", Permission.ASSEMBLE),
        ("Export", "Items", "export_items", Permission.VIEW),
    ):
        if Actor.of(request).can(permission, bank):
            yield Button(label, reverse(f"admin:{name}", args=[bank.code]), menu=menu)


register_page("banks/<slug:code>/import/items/", items_page, "import_items")
register_page("banks/<slug:code>/import/responses/", responses_page, "import_responses")
register_page("banks/<slug:code>/import/form/", form_upload_page, "import_form")
register_page("banks/<slug:code>/export/items/", items_download, "export_items")
register_button(Bank, bank_buttons)
