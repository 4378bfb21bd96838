"""The buttons and forms that move an item from one status to another."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button, Content
from itembank.admin.pages import bound, find_or_404, form_page, render_page
from itembank.errors import Forbidden
from itembank.models import Item, ItemStatus, Pool
from itembank.models.reviews import UNSETTLED, ReviewState, TaskState
from itembank.reports.description import Text
from itembank.review import statuses, submitting
from itembank.review.assignments import url_of
from itembank.review.deciding import review_url
from itembank.review.pages.fields import text_field
from itembank.review.pages.tables import name_of
from itembank.review.rota import steps_of
from itembank.visibility import visible_items

MEANINGS = {
    ItemStatus.DRAFT: "being written",
    ItemStatus.REVIEW: "with the reviewers, and kept out of new forms and pools",
    ItemStatus.APPROVED: "ready for a form or pool",
    ItemStatus.PRETEST: "being tried out, and not scored",
    ItemStatus.OPERATIONAL: "counts toward scores",
    ItemStatus.RESTING: "kept out of new forms and pools for a while",
    ItemStatus.RETIRED: "not to be used again",
}


class SubmitForm(forms.Form):
    note = text_field(label="Note for the reviewers", required=False, help_text="Optional.")


class StatusForm(forms.Form):
    status = forms.TypedChoiceField(coerce=ItemStatus, widget=forms.RadioSelect, label="New status")
    reason = text_field(required=False, help_text="Needed to retire an item, or to have it reviewed again.")

    def __init__(self, *args: Any, item: Item, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = [(each.value, f"{each.label}: {MEANINGS[each]}") for each in statuses.moves_for(item)]
        self.fields["status"].choices = choices  # type: ignore[attr-defined]


def find_item(request: HttpRequest, pk: int) -> Item:
    items = visible_items(Actor.of(request)).exclude(latest=None)
    return get_object_or_404(items.select_related("bank", "latest", "live", "content"), pk=pk)


def work_buttons(request: HttpRequest, item: Item) -> Iterator[Button]:
    """What the item's writer, or someone who may change any item, can do next."""
    actor = Actor.of(request)
    if item.status == ItemStatus.RETIRED or not submitting.may_submit(actor, item):
        return
    state = item.reviews.filter(state__in=UNSETTLED).values_list("state", flat=True).first()
    if state == ReviewState.OPEN:
        yield Button("Withdraw from review", reverse("admin:withdraw_item", args=[item.pk]), post=True)
        return
    to_revise = state == ReviewState.RETURNED and item.latest is not None and item.latest.submitted
    yield Button("Edit", reverse("admin:edit_item", args=[item.pk]), primary=to_revise)
    if state or item.latest_id != item.live_id:
        yield Button("Submit for review", reverse("admin:submit_item", args=[item.pk]), primary=not to_revise)


def record_buttons(request: HttpRequest, item: Item) -> Iterator[Button]:
    yield Button("Review and comments", review_url(item))
    if Actor.of(request).can(Permission.EDIT_ITEMS, item.bank):
        yield Button("Change status", reverse("admin:change_status", args=[item.pk]))


def record_panel(request: HttpRequest, item: Item) -> Iterator[Content]:
    if review := item.reviews.filter(state__in=UNSETTLED).select_related("revision").first():
        task = review.tasks.filter(state=TaskState.DUE).select_related("reviewer").first()
        where = f"is at the step “{task.step}”, with {name_of(task.reviewer, 'nobody')}" if task else "awaits changes"
        yield Text(f"Revision {review.revision.number} {where}.", "caution")


def submit_page(request: HttpRequest, pk: int) -> HttpResponse:
    actor, item = Actor.of(request), find_item(request, pk)
    if not submitting.may_submit(actor, item):
        raise Forbidden(f"{actor.name} may not submit {item}.")
    title = f"Submit {item} for review"
    if refusal := submitting.refusal_to_submit([item]):
        back = Button("Back to the item", review_url(item))
        return render_page(
            request, title, buttons=[back, *work_buttons(request, item)][:2], context={"refusal": refusal}
        )

    def act(form: SubmitForm) -> str:
        submitting.submit(actor, [item], form.cleaned_data["note"])
        messages.success(request, f"{item} is submitted for review.")
        own = actor.user and item.bank.assignments.filter(entries__item=item, writer=actor.user).first()
        return url_of(own) if own else review_url(item)

    steps = ", then ".join(step.name for step in steps_of(item.bank))
    intro = f"It will go through: {steps}. To edit it meanwhile, you will have to withdraw it."
    return form_page(request, title, bound(request, SubmitForm), act, submit="Submit", intro=intro, parent=item)


@require_POST
def withdraw_page(request: HttpRequest, pk: int) -> HttpResponse:
    item = find_item(request, pk)
    submitting.withdraw(Actor.of(request), item)
    return redirect(review_url(item))


def status_page(request: HttpRequest, pk: int) -> HttpResponse:
    item = find_or_404(request, Item.objects.all(), Permission.EDIT_ITEMS, pk=pk)

    def act(form: StatusForm) -> Item:
        statuses.change_status(Actor.of(request), [item], **form.cleaned_data)
        return item

    intro = f"It is {item.get_status_display().lower()} now. Forms and pools that are already frozen do not change."
    if Pool.objects.filter(is_active=True, entries__revision__item=item).exists():
        intro += " An active pool holds this item: to stop it being delivered, block it."
    form = bound(request, StatusForm, item=item)
    return form_page(request, f"Change the status of {item}", form, act, intro=intro, parent=item)
