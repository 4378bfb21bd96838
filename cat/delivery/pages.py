"""The pages on which staff open forms, try tests, and release, hold or void sittings."""

from collections.abc import Callable
from typing import Any

import tomli_w
from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from cat.delivery import openings
from cat.delivery.form_rules import FormRules
from cat.delivery.reports import candidate_report
from cat.delivery.starting import start_trial
from itembank.actions import sittings as actions
from itembank.actors import Actor, Permission
from itembank.admin.pages import bound, find_or_404, form_page, page_url, render_page
from itembank.models import Administration, Form, Pool, Sitting
from itembank.models.base import CODE_LENGTH

EXAMPLE_RULES = """\
# closes = 2030-06-30T18:00:00Z
# time_limit = { minutes = 90 }

[delivery]
release = "person"  # or "automatic"
# max_attempts = 3
# wait_days = 45
"""


class ReasonForm(forms.Form):
    reason = forms.CharField(widget=forms.Textarea(attrs={"rows": 3}), help_text="It goes in the audit trail.")


class TimeForm(ReasonForm):
    field_order = ["minutes"]

    minutes = forms.IntegerField(min_value=1, max_value=actions.MOST_ADDED_MINUTES)


class OpeningForm(forms.Form):
    administration = forms.CharField(max_length=CODE_LENGTH, help_text="Its sittings gather under this code.")
    rules = forms.CharField(required=False, widget=forms.Textarea(attrs={"rows": 12, "spellcheck": "false"}))


def reason_page(
    action: Callable[[Actor, Sitting, str], None], title: str, intro: str
) -> Callable[[HttpRequest, str], HttpResponse]:
    def page(request: HttpRequest, pk: str) -> HttpResponse:
        sitting = find_or_404(request, Sitting.objects.all(), Permission.APPROVE, pk=pk)

        def act(form: ReasonForm) -> Sitting:
            action(Actor.of(request), sitting, form.cleaned_data["reason"])
            return sitting

        return form_page(request, title, bound(request, ReasonForm), act, submit=title, intro=intro, parent=sitting)

    return page


hold = reason_page(actions.hold_sitting, "Hold", "An open sitting stops, and a result is withheld, until it is lifted.")
lift = reason_page(actions.lift_hold, "Lift the hold", "An unfinished sitting goes on with the time that it had left.")
void = reason_page(
    actions.void_sitting, "Void", "The sitting leaves every analysis and counts as no attempt. This cannot be undone."
)


def release(request: HttpRequest, pk: str, model: type[Sitting | Administration]) -> HttpResponse:
    row, administration, sittings = _chosen(request, pk, model)

    def act(form: forms.Form) -> str:
        count = actions.release_results(Actor.of(request), administration, sittings)
        messages.success(request, f"Results released: {count:,}.")
        return page_url(row)

    waiting = actions.awaiting_release(administration, sittings).count()
    intro = f"Results that will become final: {waiting:,}. Held sittings, and those with no decision, are passed over."
    form = forms.Form(request.POST if request.method == "POST" else None)
    return form_page(request, "Release results", form, act, submit="Release", intro=intro, parent=row)


def add_time(request: HttpRequest, pk: str, model: type[Sitting | Administration]) -> HttpResponse:
    row, administration, sittings = _chosen(request, pk, model)

    def act(form: TimeForm) -> str:
        count = actions.add_time(Actor.of(request), administration, sittings, **form.cleaned_data)
        messages.success(request, f"Sittings given more time: {count:,}.")
        return page_url(row)

    intro = "An open sitting's deadline is put back, and the clock of the item on screen starts again."
    return form_page(request, "Add time", bound(request, TimeForm), act, submit="Add", intro=intro, parent=row)


def _chosen(
    request: HttpRequest, pk: str, model: type[Sitting | Administration]
) -> tuple[Sitting | Administration, Administration, QuerySet[Sitting] | None]:
    if model is Sitting:
        sitting = find_or_404(request, Sitting.objects.all(), Permission.APPROVE, pk=pk)
        return sitting, sitting.administration, Sitting.objects.filter(pk=pk)
    administration = find_or_404(request, Administration.objects.all(), Permission.APPROVE, pk=pk)
    return administration, administration, None


def report(request: HttpRequest, pk: str) -> HttpResponse:
    sitting = find_or_404(request, Sitting.objects.all(), Permission.VIEW_CANDIDATES, pk=pk)
    return HttpResponse(candidate_report(Actor.of(request), sitting).html())


def open_form(request: HttpRequest, pk: int) -> HttpResponse:
    form = find_or_404(request, Form.objects.all(), Permission.ASSEMBLE, pk=pk)

    def act(typed: OpeningForm) -> Form:
        rules = FormRules.from_toml(typed.cleaned_data["rules"])
        openings.open_form(Actor.of(request), form, typed.cleaned_data["administration"], rules)
        return form

    initial = {"administration": f"{form}-live"[:CODE_LENGTH], "rules": EXAMPLE_RULES}
    if last := openings.newest_opening(form):
        rules = tomli_w.dumps(FormRules(**last.rules).model_dump(exclude_defaults=True))
        initial = {"administration": last.administration.code, "rules": rules}
    intro = "A token with the scope deliver can then start sittings of it. Open sittings keep the rules that they had."
    typed = bound(request, OpeningForm, initial=initial)
    return form_page(request, "Open for delivery", typed, act, submit="Open", intro=intro, parent=form)


@require_POST
def close_form(request: HttpRequest, pk: int) -> HttpResponse:
    form = find_or_404(request, Form.objects.all(), Permission.ASSEMBLE, pk=pk)
    openings.close_form(Actor.of(request), form)
    return redirect(page_url(form))


@require_POST
def try_test(request: HttpRequest, pk: int, model: type[Pool | Form]) -> HttpResponse:
    target: Any = find_or_404(request, model.objects.all(), Permission.ASSEMBLE, pk=pk)
    return redirect("admin:player", start_trial(Actor.of(request), target).pk)


def player(request: HttpRequest, pk: str) -> HttpResponse:
    own = Sitting.objects.filter(administration__is_trial=True, start__by=Actor.of(request).name)
    sitting = find_or_404(request, own, Permission.ASSEMBLE, pk=pk)
    tried = sitting.pool or sitting.administration.form
    context = {
        "intro": "A trial through the delivery API. It stays out of every analysis.",
        "state_url": reverse("sitting_state", args=[sitting.pk]),
        "trace_url": Actor.of(request).can(Permission.VIEW_CANDIDATES, sitting.administration.bank)
        and page_url(sitting),
    }
    return render_page(request, f"Trying {tried}", parent=tried, template="delivery/player.html", context=context)
