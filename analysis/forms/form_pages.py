"""What a form's page gains: its measurement, its efficiency, and the steps from draft to print."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from analysis import assembly
from analysis.forms import actions, measurement
from analysis.forms.drafts import open_draft
from analysis.forms.printing import Document, print_form
from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button, Content
from itembank.admin.pages import bound, find_or_404, form_page, list_url, render_page
from itembank.errors import Refusal
from itembank.models import Blueprint, Form
from itembank.plain import plain
from itembank.reports.description import Chart, Guide, Section, Series, Text


def form_buttons(request: HttpRequest, form: Form) -> Iterator[Button]:
    def to(label: str, name: str, **style: Any) -> Button:
        return Button(label, reverse(f"admin:{name}", args=[form.pk]), **style)

    if Actor.of(request).can(Permission.ASSEMBLE, form.bank):
        if not form.frozen_at:
            yield from (to("Workbench", "workbench", primary=True), to("Publish", "publish_form"))
            yield to("Discard", "discard_form")
        yield to("Copy", "copy_form")
        yield from (to("Booklet", "form_booklet", menu="Print"), to("Key", "form_key", menu="Print"))
    yield to("Efficiency", "form_efficiency")


def form_panel(request: HttpRequest, form: Form) -> Iterator[Content]:
    """A draft's curves need the whole bank, so they are left to the workbench."""
    if not form.frozen_at:
        return
    try:
        cut = measurement.default_cut(form)
        profile = assembly.profile_form(measurement.scored_items(form), cut=cut)
    except Refusal:
        return
    note = Text(f"Expected from the frozen parameters, for a standard normal population and a cut of {cut:g}.")
    charts = measurement.profile_charts({form.code: profile}, cut)
    yield Section("Measurement", [note, measurement.profile_facts(profile), *charts])
    if form.blueprint:
        table = measurement.checks_table(f"Against {form.blueprint}, when published", form.blueprint_checks)
        yield Section("Blueprint", [table])


def find_to_build(request: HttpRequest, pk: int) -> Form:
    return find_or_404(request, Form.objects.select_related("bank", "blueprint"), Permission.ASSEMBLE, pk=pk)


class CodeForm(forms.Form):
    code = forms.CharField(label="Code of the new form", max_length=100)


class PublishForm(forms.Form):
    reason = forms.CharField(help_text="Why these items may be scored, though few have answered them.")


def new_form(request: HttpRequest, pk: int) -> HttpResponse:
    blueprint = find_or_404(request, Blueprint.objects.all(), Permission.ASSEMBLE, pk=pk)

    def create(asked: CodeForm) -> str:
        form = actions.create_form(
            Actor.of(request), blueprint.bank, asked.cleaned_data["code"], {}, blueprint=blueprint
        )
        return reverse("admin:workbench", args=[form.pk])

    return form_page(
        request, "Start an empty form", bound(request, CodeForm), create, submit="Create", parent=blueprint
    )


def copy_form(request: HttpRequest, pk: int) -> HttpResponse:
    original = find_to_build(request, pk)

    def copy(asked: CodeForm) -> str:
        form = actions.copy_form(Actor.of(request), original, asked.cleaned_data["code"])
        return reverse("admin:workbench", args=[form.pk])

    intro = "The copy is a draft, with those of the items that are still usable, at their current parameters."
    return form_page(
        request, f"Copy {original}", bound(request, CodeForm), copy, submit="Copy", intro=intro, parent=original
    )


def publish_form(request: HttpRequest, pk: int) -> HttpResponse:
    form = find_to_build(request, pk)
    draft = open_draft(form)

    def publish(asked: forms.Form) -> Form:
        actions.publish_form(Actor.of(request), form, reason=asked.cleaned_data.get("reason", ""))
        messages.success(request, f"{form} is published.")
        return form

    unstable = any(code in draft.stock.unstable for code in draft.scored.codes)
    asked = bound(request, PublishForm if unstable else forms.Form)
    intro = (
        f"Publishing freezes these {len(draft.codes)} items, with their wording and parameters. It cannot be undone."
    )
    table = measurement.checks_table("Blueprint", plain(draft.checks()), form.blueprint.rows if form.blueprint else ())
    content = [table] if table.rows else []
    return form_page(
        request, f"Publish {form}", asked, publish, submit="Publish", intro=intro, content=content, parent=form
    )


def discard_form(request: HttpRequest, pk: int) -> HttpResponse:
    form = find_to_build(request, pk)

    def discard(asked: forms.Form) -> str:
        actions.discard_form(Actor.of(request), form)
        return list_url(Form)

    intro = "The draft is deleted. Its items stay in the bank."
    return form_page(
        request, f"Discard {form}", bound(request, forms.Form), discard, submit="Discard", intro=intro, parent=form
    )


def print_page(request: HttpRequest, pk: int, *, document: Document) -> HttpResponse:
    return HttpResponse(print_form(Actor.of(request), find_to_build(request, pk), document))


class EfficiencyForm(forms.Form):
    against = forms.ModelChoiceField(Form.objects.none(), label="Relative to", required=False, to_field_name="code")
    content = forms.ChoiceField(label="Group that revision 5 replaces", required=False)
    scoring = forms.ChoiceField(choices=[("pattern", "Theta from the responses"), ("raw", "Raw scores")])

    def __init__(self, asked: dict[str, str], form: Form) -> None:
        codes = measurement.content_codes(form)
        super().__init__({"scoring": "pattern", "content": next(iter(codes), "")} | asked)
        fields: Any = self.fields
        fields["against"].queryset = form.bank.forms.exclude(pk=form.pk).order_by("-pk")
        fields["against"].empty_label = "Choose a form"
        fields["content"].choices = [(code, code) for code in codes]


def efficiency_page(request: HttpRequest, pk: int) -> HttpResponse:
    form = find_or_404(request, Form.objects.all(), pk=pk)
    asked = EfficiencyForm({name: request.GET.get(name, "") for name in request.GET}, form)
    content: list[Content] = []
    refusal = None
    try:
        content = _efficiency_charts(form, **asked.cleaned_data) if asked.is_valid() else []
    except Refusal as refused:
        refusal = refused
    intro = "An efficiency of 1.2 means that the other test would need 20% more items to measure as well at that theta."
    context = {"form": asked, "intro": intro, "refusal": refusal}
    return render_page(
        request, f"Efficiency of {form}", content, parent=form, template="forms/efficiency.html", context=context
    )


def _efficiency_charts(form: Form, against: Form | None, content: str, scoring: str) -> list[Content]:
    found = measurement.efficiencies(form, against, content, scoring)
    theta, guides = found["theta"], [Guide("y", 1.0), Guide("x", measurement.default_cut(form), "Cut")]
    series = [
        Series(name, theta, curve, colour=number) for number, (name, curve) in enumerate(found["what_ifs"].items())
    ]
    groups = {"What if a few items changed": series[:-3], "What if the whole form changed": series[-3:]}
    if against:
        groups = {f"{form} relative to {against}": [Series(form.code, theta, found["relative_efficiency"])]} | groups
    return [
        Section(title, [Chart("", "Theta", "Relative efficiency", lines, guides)]) for title, lines in groups.items()
    ]
