"""Stored filters, which choose the sittings that an analysis reads."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from itembank.actions.filters import save_filter
from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button, Content, register_page
from itembank.admin.pages import bound, form_page, link_to
from itembank.admin.records import ListColumn, RecordAdmin
from itembank.errors import Forbidden
from itembank.models import Bank, SittingFilter
from itembank.reports.description import Facts
from itembank.selection import Selection
from itembank.validation import validated


def _banks(request: HttpRequest) -> QuerySet[Bank]:
    return Actor.of(request).restrict(Bank.objects.all(), Permission.ANALYSE)


@admin.register(SittingFilter)
class SittingFilterAdmin(RecordAdmin[SittingFilter]):
    intro = "A filter chooses the sittings that an analysis reads. Open and voided sittings are always left out."
    columns = [
        ListColumn("Filter", str, "code"),
        ListColumn("Bank", lambda row: row.bank),
        ListColumn("Keeps", lambda row: str(Selection(**row.conditions))),
    ]
    ordering = ["bank_id", "code"]

    def loaded(self, rows: QuerySet[SittingFilter]) -> QuerySet[SittingFilter]:
        return rows.select_related("bank")

    def list_buttons(self, request: HttpRequest) -> Iterator[Button]:
        if _banks(request).exists():
            yield Button("New filter", reverse("admin:save_filter"), primary=True)

    def describe(self, request: HttpRequest, row: SittingFilter) -> Iterator[Content]:
        yield Facts([("Bank", link_to(row.bank)), ("Keeps", str(Selection(**row.conditions)))])

    def buttons(self, request: HttpRequest, row: SittingFilter) -> Iterator[Button]:
        if Actor.of(request).can(Permission.ANALYSE, row.bank):
            kept = Selection(**row.conditions).attributes
            lines = "\n".join(f"{name} = {value}" for name, values in kept.items() for value in values)
            initial = {**row.conditions, "bank": row.bank_id, "code": row.code, "attributes": lines}
            yield Button("Change", reverse("admin:save_filter", query=initial))


class FilterForm(forms.Form):
    bank = forms.ModelChoiceField(Bank.objects.none(), empty_label=None)
    code = forms.CharField(help_text="A filter of this code is replaced. Earlier runs keep the conditions they used.")
    since = forms.DateField(label="First day", required=False)
    until = forms.DateField(label="Last day", required=False)
    first_attempts = forms.BooleanField(label="First attempts only", required=False)
    attributes = forms.CharField(
        label="Candidates' attributes",
        required=False,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text="One to a line, such as country = Canada. Repeat an attribute to keep several of its values.",
    )

    def __init__(self, *args: Any, banks: QuerySet[Bank], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["bank"].queryset = banks  # type: ignore[attr-defined]

    def clean_attributes(self) -> dict[str, list[str]]:
        kept = defaultdict(list)
        for line in filter(str.strip, self.cleaned_data["attributes"].splitlines()):
            name, equals, value = map(str.strip, line.partition("="))
            if not (name and equals):
                raise forms.ValidationError(f"{line!r} is not of the form attribute = value.")
            kept[name].append(value)
        return kept


def save(request: HttpRequest) -> HttpResponse:
    actor, banks = Actor.of(request), _banks(request)
    if not banks.exists():
        raise Forbidden(f"{actor.name} may not {Permission.ANALYSE.value} in any bank.")

    def act(form: FilterForm) -> SittingFilter:
        conditions = dict(form.cleaned_data)
        bank, code = conditions.pop("bank"), conditions.pop("code")
        return save_filter(actor, bank, code, validated(Selection, conditions, "The conditions"))

    return form_page(request, "Save a filter", bound(request, FilterForm, banks=banks), act)


register_page("filters/save/", save, "save_filter")
