"""The workbench: a draft's items beside its curves and its blueprint, which redraw at each edit."""

from collections.abc import Callable, Iterable
from functools import lru_cache, wraps
from typing import Any

import numpy as np
from django import forms
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse

from analysis import assembly, irt
from analysis.forms import actions, measurement
from analysis.forms.drafts import MAX_FORM_LENGTH, Draft, open_draft
from analysis.forms.form_pages import find_to_build
from itembank.actors import Actor
from itembank.admin.extensions import Button
from itembank.admin.pages import page_url, render_page
from itembank.errors import Forbidden, Refusal
from itembank.links import item_links
from itembank.models import Form
from itembank.plain import plain
from itembank.rendering.markdown import plain_text
from itembank.reports.description import Chart, Text
from itembank.reports.html import render_content

_STEM_LENGTH = 110

Reply = dict[str, Any]


class ViewForm(forms.Form):
    """What the curves are drawn for."""

    cut = forms.FloatField(min_value=-10, max_value=10)
    mean = forms.FloatField(label="Population mean", min_value=-10, max_value=10)
    sd = forms.FloatField(label="Population SD", min_value=0.05, max_value=10)
    against = forms.ModelChoiceField(Form.objects.none(), label="Compare with", required=False, empty_label="Nothing")

    def __init__(self, *args: Any, form: Form, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["against"].queryset = form.bank.forms.exclude(pk=form.pk).order_by("-pk")  # type: ignore[attr-defined]


def workbench(request: HttpRequest, pk: int) -> HttpResponse:
    form = find_to_build(request, pk)
    if form.frozen_at:
        return redirect(page_url(form))
    Actor.of(request).record(form.bank, "view form", form)
    view = ViewForm(initial={"cut": round(measurement.default_cut(form), 3), "mean": 0, "sd": 1}, form=form)
    buttons = [
        Button("Efficiency", reverse("admin:form_efficiency", args=[pk])),
        Button("Booklet", reverse("admin:form_booklet", args=[pk])),
        Button("Publish", reverse("admin:publish_form", args=[pk]), primary=True),
    ]
    charts = render_content(Chart(title, "", "", []) for title in measurement.CHART_TITLES)
    context = {"draft": form, "view": view, "charts": charts, "intro": "Each change is saved as you make it."}
    title = f"Workbench for {form}"
    return render_page(request, title, parent=form, buttons=buttons, template="forms/workbench.html", context=context)


def _replying(view: Callable[[HttpRequest, Form], Reply]) -> Callable[[HttpRequest, int], JsonResponse]:
    """A refusal goes back as `refusal`, for the script to show."""

    @wraps(view)
    def reply(request: HttpRequest, pk: int) -> JsonResponse:
        try:
            return JsonResponse(plain(view(request, find_to_build(request, pk))))
        except Forbidden:
            raise
        except Refusal as refusal:
            return JsonResponse({"refusal": str(refusal)})

    return reply


def _view(request: HttpRequest, form: Form) -> dict[str, Any]:
    view = ViewForm(request.GET, form=form)
    if not view.is_valid():
        raise Refusal(" ".join(f"{field.label}: {field.errors[0]}" for field in view if field.errors))
    return view.cleaned_data


@_replying
def state(request: HttpRequest, form: Form) -> Reply:
    """Everything that the page shows, after any change that was posted."""
    view = _view(request, form)
    if "replace_unusable" in request.POST:
        actions.replace_unusable(Actor.of(request), form)
    elif request.method == "POST":
        items, expected = (request.POST.get(name, "").splitlines() for name in ("items", "expected"))
        actions.set_items(Actor.of(request), form, items, expected=expected)
    draft = open_draft(form)
    checks = plain(draft.checks())
    unmet = [check for check in checks if not check["met"]]
    table = measurement.checks_table("Blueprint", checks, form.blueprint.rows if form.blueprint else ())
    return {
        "items": _describe(form, draft, draft.codes, view["cut"]),
        "status": render_content([_status(form, unmet)]),
        "checks": render_content([table, *(Text(warning, "caution") for warning in draft.specification.warnings)]),
        **_curves(form, draft, **view),
    }


def _status(form: Form, unmet: list[dict[str, Any]]) -> Text:
    if unmet:
        lines = [f"{check['constraint']} needs {check['needs']}, and has {check['has']}." for check in unmet[:3]]
        return Text("\n".join(lines + [f"{len(unmet) - 3} more are not met."] * (len(unmet) > 3)), "bad")
    return Text(f"Meets the blueprint {form.blueprint}." if form.blueprint else "This form has no blueprint.", "good")


def _curves(form: Form, draft: Draft, cut: float, mean: float, sd: float, against: Form | None) -> Reply:
    if not len(draft.scored):
        return {"facts": render_content([Text("Add a calibrated item to see the form's curves.")]), "charts": []}
    population = irt.Population.normal(mean, sd, points=201, width=5.0)
    tests = {form.code: draft.scored} | ({against.code: measurement.scored_items(against)} if against else {})
    profiles = {code: assembly.profile_form(items, cut=cut, population=population) for code, items in tests.items()}
    facts = measurement.profile_facts(*profiles.values())
    return {"facts": render_content([facts]), "charts": measurement.profile_charts(profiles, cut)}


@_replying
def candidates(request: HttpRequest, form: Form) -> Reply:
    """Replacements for `item`, or else the best items to add among those that match `q`."""
    draft, cut = open_draft(form), _view(request, form)["cut"]
    if item := request.GET.get("item"):
        found = draft.replacements(item)
    else:
        found = draft.additions(_matching(form, draft, request.GET.get("q", "").strip()), cut)
    codes = [suggestion.item for suggestion in found]
    Actor.of(request).record_each(form.bank, "view item", list(form.bank.items.filter(code__in=codes).only("code")))
    described = _describe(form, draft, codes, cut)
    return {"items": [row | {"breaks": each.breaks} for row, each in zip(described, found, strict=True)]}


def _matching(form: Form, draft: Draft, words: str) -> Iterable[str]:
    """The items that meet a condition; or, for plain words, those with them in their code, content or stem."""
    catalogue = draft.specification.catalogue
    if not words:
        return catalogue.codes
    if any(sign in words for sign in ("=", "<", ">", " in (")):
        return catalogue.codes_of(assembly.parse_condition(words).evaluate(catalogue.attribute).true)
    in_stem = set(form.bank.items.filter(live__stem__icontains=words).values_list("code", flat=True))
    labels = zip(catalogue.codes, catalogue.content, strict=True)
    return [code for code, content in labels if code in in_stem or words.casefold() in f"{code}\n{content}".casefold()]


def _describe(form: Form, draft: Draft, codes: list[str], cut: float) -> list[dict[str, Any]]:
    catalogue = draft.specification.catalogue
    scored = catalogue.items.select(code for code in codes if code in catalogue.items)
    information = dict(zip(scored.codes, scored.information([cut])[0], strict=True))
    stems = dict(form.bank.items.filter(code__in=codes).values_list("code", "live__stem"))
    links, content = item_links(form.bank, codes), catalogue.content
    return [
        {
            "code": code,
            "url": links[code].url,
            "stem": _opening(stems[code] or ""),
            "content": content[position],
            "stimulus": catalogue.records[position]["stimulus"],
            "key": catalogue.records[position].get("key") or None,
            "role": role,
            "unusable": code in draft.stock.unusable,
            "difficulty": scored[code].difficulty if code in scored else np.nan,
            "information": information.get(code),
        }
        for (code, role), position in zip(draft.roles_for(codes).items(), catalogue.locate(codes), strict=True)
    ]


@lru_cache(maxsize=2 * MAX_FORM_LENGTH)
def _opening(stem: str) -> str:
    """Kept, since every edit lists every item again."""
    return plain_text(stem)[:_STEM_LENGTH]
