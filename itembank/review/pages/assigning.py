"""An assignment's page, and the forms that make and change assignments."""

from datetime import timedelta
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button
from itembank.admin.pages import bound, find_or_404, form_page, render_page
from itembank.models import Bank, ContentCode, Item, WritingNeed
from itembank.models.assignments import Assignment
from itembank.models.content import CONTENT_TREE
from itembank.notices import people_who
from itembank.reports.description import Link, Text
from itembank.review import assignments
from itembank.review.pages import tables
from itembank.review.pages.fields import PeopleField, PersonField, text_field
from itembank.review.pages.lists import Tab, read_notices_of_page, tabbed_page

USUAL_TIME = timedelta(weeks=4)


class TermsForm(forms.Form):
    count = forms.IntegerField(label="Number of items", min_value=1, max_value=assignments.MOST_ASSIGNED)
    due = forms.DateField(initial=lambda: timezone.localdate() + USUAL_TIME)
    instructions = text_field(required=False)


class TopicField(forms.ModelChoiceField[ContentCode]):
    def label_from_instance(self, code: ContentCode) -> str:
        return f"{code.code} {code.name}".strip()


class AssignmentForm(TermsForm):
    field_order = ["writer", "content"]

    def __init__(self, *args: Any, bank: Bank, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["writer"] = PersonField(people_who(Permission.WRITE_ITEMS, bank), empty_label="Choose…")
        topics = bank.content_codes.filter(tree=CONTENT_TREE)
        self.fields["content"] = TopicField(topics, label="Topic", required=False, empty_label="Any")
        self.order_fields(self.field_order)


class ChangeForm(TermsForm):
    is_open = forms.BooleanField(label="Open", required=False, help_text="A closed assignment takes no new items.")


class NeedsField(forms.ModelMultipleChoiceField[WritingNeed]):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, need: Any) -> str:
        return f"{need.blueprint}: {need.unassigned} in {need.content or 'any content'}, {_level(need)}"


class NeedsForm(forms.Form):
    due = TermsForm.base_fields["due"]

    def __init__(self, *args: Any, bank: Bank, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["needs"] = NeedsField(assignments.open_needs(bank), initial=list(assignments.open_needs(bank)))
        self.fields["writers"] = PeopleField(
            people_who(Permission.WRITE_ITEMS, bank), help_text="The items are shared evenly among them."
        )
        self.order_fields(["needs", "writers"])


def assignment_page(request: HttpRequest, pk: int) -> HttpResponse:
    actor = Actor.of(request)
    assignment = get_object_or_404(assignments.with_progress(assignments.visible_assignments(actor)), pk=pk)
    read_notices_of_page(request)
    buttons = []
    if actor.can(Permission.MANAGE, assignment.bank):
        buttons.append(Button("Change or close", reverse("admin:change_assignment", args=[pk])))
    if assignment.is_open and assignment.writer == actor.user:
        url = reverse("admin:new_item", args=[assignment.bank.code], query={"assignment": pk})
        buttons.append(Button("Write an item", url, primary=True))
    facts = [
        ("Writer", tables.name_of(assignment.writer)),
        ("Bank", assignment.bank.name or assignment.bank.code),
        ("Topic", tables.topic(assignment.content) or "Any"),
        ("Due", tables.day(assignment.due)),
    ]
    if need := assignment.need:
        facts += [("Aim for", _level(need).capitalize()), ("Also", "; ".join(need.conditions))]
    items = Item.objects.filter(assigned__assignment=assignment).order_by("pk")
    tab = Tab("items", "Items", items, partial(tables.item_table, reader=actor.user), "No item is started yet.")
    return tabbed_page(
        request,
        str(assignment),
        [tab],
        buttons,
        trail=[Link("Assignments", reverse("admin:assignments"))],
        badge=tables.deadline(assignment).__html__(),
        assignment=assignment,
        facts=[fact for fact in facts if fact[1]],
        progress=tables.progress(assignment),
    )


def new_assignment(request: HttpRequest, code: str) -> HttpResponse:
    bank = find_or_404(request, Bank.objects.all(), Permission.MANAGE, code=code)

    def act(form: AssignmentForm) -> str:
        return assignments.url_of(assignments.assign(Actor.of(request), bank, **form.cleaned_data))

    form = bound(request, AssignmentForm, bank=bank)
    return form_page(request, "New assignment", form, act, submit="Assign", parent=bank)


def assign_needs(request: HttpRequest, code: str) -> HttpResponse:
    bank = find_or_404(request, Bank.objects.all(), Permission.MANAGE, code=code)
    title = "Assign writing needs"
    if not assignments.open_needs(bank).exists():
        advice = "No writing need awaits a writer. To find what the bank lacks, look for a blueprint's shortfalls."
        return render_page(request, title, [Text(advice)], parent=bank)

    def act(form: NeedsForm) -> str:
        made = assignments.assign_needs(Actor.of(request), **form.cleaned_data)
        messages.success(request, f"Assigned {sum(each.count for each in made):,} items.")
        return reverse("admin:assignments")

    return form_page(request, title, bound(request, NeedsForm, bank=bank), act, submit="Assign", parent=bank)


def change_assignment(request: HttpRequest, pk: int) -> HttpResponse:
    assignment = find_or_404(request, Assignment.objects.all(), Permission.MANAGE, pk=pk)

    def act(form: ChangeForm) -> str:
        assignments.amend(Actor.of(request), assignment, **form.cleaned_data)
        return assignments.url_of(assignment)

    form = bound(request, ChangeForm, initial={name: getattr(assignment, name) for name in ChangeForm.base_fields})
    intro = f"{tables.name_of(assignment.writer)} is told of any change."
    return form_page(request, f"Change {assignment}", form, act, intro=intro, back=assignments.url_of(assignment))


def need_buttons(request: HttpRequest, need: WritingNeed) -> list[Button]:
    bank = need.blueprint.bank
    if Actor.of(request).can(Permission.MANAGE, bank) and assignments.open_needs(bank).filter(pk=need.pk).exists():
        return [Button("Assign", reverse("admin:assign_needs", args=[bank.code], query={"needs": need.pk}), True)]
    return []


def _level(need: WritingNeed) -> str:
    """A band of difficulty in words. Zero is the middle of a bank's scale."""
    middle = (need.min_difficulty + need.max_difficulty) / 2
    word = "easier" if middle < -0.5 else "harder" if middle > 0.5 else "middling"
    return f"{word} items (difficulty {need.min_difficulty:g} to {need.max_difficulty:g})"
