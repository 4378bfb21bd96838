"""The page that sets a bank's review steps."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button
from itembank.admin.pages import find_or_404, render_page
from itembank.errors import Refusal
from itembank.models import Bank
from itembank.models.base import CODE_LENGTH
from itembank.notices import people_who
from itembank.review.pages.fields import PeopleField, text_field
from itembank.review.rota import steps_of
from itembank.review.steps import MOST_STEPS, Step, set_steps


class StepForm(forms.Form):
    name = forms.CharField(max_length=CODE_LENGTH, required=False)
    guidance = text_field(2, label="What its reviewers should check", required=False)

    def __init__(self, *args: Any, bank: Bank, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["reviewers"] = PeopleField(
            people_who(Permission.REVIEW_ITEMS, bank),
            required=False,
            help_text="With none ticked, it goes to anyone who has the role of reviewer.",
        )


StepForms = forms.formset_factory(StepForm, extra=2, max_num=MOST_STEPS, absolute_max=MOST_STEPS, can_order=True)


def steps_page(request: HttpRequest, code: str) -> HttpResponse:
    bank, refusal = find_or_404(request, Bank.objects.all(), Permission.MANAGE, code=code), None
    initial = [
        {"name": step.name, "guidance": step.guidance, "reviewers": step.reviewers.all() if step.pk else []}
        for step in steps_of(bank)
    ]
    formset = StepForms(request.POST or None, initial=initial, form_kwargs={"bank": bank})
    if formset.is_valid():
        rows = [form.cleaned_data for form in formset.ordered_forms]
        try:
            steps = [Step(row["name"], row["guidance"], row["reviewers"]) for row in rows if row["name"]]
            set_steps(Actor.of(request), bank, steps)
        except Refusal as refused:
            refusal = refused
        else:
            messages.success(request, "The steps are saved.")
            return redirect(request.path)
    intro = "An item passes these in order. Clear a name to remove its step. Reviews that have begun keep their steps."
    context = {"formset": formset, "refusal": refusal, "intro": intro}
    return render_page(request, "Review steps", parent=bank, template="review/steps.html", context=context)


def bank_buttons(request: HttpRequest, bank: Bank) -> list[Button]:
    if not Actor.of(request).can(Permission.MANAGE, bank):
        return []
    return [Button("Review steps", reverse("admin:review_steps", args=[bank.code]), menu="Manage")]
