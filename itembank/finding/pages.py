"""Bulk actions, each with its confirmation, and saved searches."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from itembank.actors import Actor, Permission
from itembank.admin.extensions import register_page
from itembank.admin.pages import bound, form_page, list_url
from itembank.admin.records import table_of
from itembank.errors import Refusal
from itembank.finding import actions
from itembank.models import Bank, ContentCode, Item, ItemStatus
from itembank.models.base import CODE_LENGTH
from itembank.models.searches import SavedSearch
from itembank.review.batches import MOST_ITEMS
from itembank.review.statuses import change_status
from itembank.visibility import visible_items

_NOT_OF_THE_SEARCH = ("action", "item", "all", "page")


class CodeField(forms.ModelChoiceField[ContentCode]):
    def label_from_instance(self, code: ContentCode) -> str:
        return f"{code.tree}: {code} {code.name}"


@dataclass(frozen=True)
class BulkAction:
    """`apply` takes the actor, the items and the values of `fields`."""

    title: str
    apply: Callable[..., Any]
    fields: Callable[[Bank], dict[str, forms.Field]]


BULK_ACTIONS = {
    "status": BulkAction(
        "Change status",
        change_status,
        lambda bank: {
            "status": forms.TypedChoiceField(choices=[("", "Choose…"), *ItemStatus.choices], coerce=ItemStatus),
            "reason": forms.CharField(required=False, help_text="Needed to retire items, or send them back to review."),
        },
    ),
    "code": BulkAction(
        "Set a content code",
        actions.classify,
        lambda bank: {"code": CodeField(bank.content_codes.all(), help_text="It replaces their code from that tree.")},
    ),
    "attribute": BulkAction(
        "Set an attribute",
        actions.set_attribute,
        lambda bank: {
            "name": forms.CharField(label="Attribute", max_length=CODE_LENGTH),
            "value": forms.CharField(max_length=200, required=False, help_text="Leave it empty to remove it."),
        },
    ),
    "enemies": BulkAction("Make enemies of each other", actions.make_enemies, lambda bank: {}),
}


def search_query(request: HttpRequest) -> str:
    """The search, filters and order in the address, in one spelling."""
    return urlencode(sorted(pair for pair in request.GET.items() if pair[1] and pair[0] not in _NOT_OF_THE_SEARCH))


def _search_url(request: HttpRequest) -> str:
    return f"{list_url(Item)}?{search_query(request)}"


def _chosen(request: HttpRequest) -> Sequence[Item]:
    """What is confirmed is the list that was shown, whatever has come to match since."""
    if request.method != "POST" and "all" in request.GET:
        items = admin.site.get_model_admin(Item).matching(request)  # type: ignore[attr-defined]
    else:
        ids = request.POST.get("items", "").split() if request.method == "POST" else request.GET.getlist("item")
        numbers = [pk for pk in ids[: MOST_ITEMS + 1] if re.fullmatch(r"[0-9]{1,18}", pk)]
        items = visible_items(Actor.of(request)).filter(pk__in=numbers)
    chosen = list(items.only("bank")[: MOST_ITEMS + 1])
    if not 0 < len(chosen) <= MOST_ITEMS:
        raise Refusal(f"Choose from 1 to {MOST_ITEMS:,} items in the list first.")
    if len({item.bank_id for item in chosen}) > 1:
        raise Refusal("These items are in several banks. Filter the list by one bank first.")
    return chosen


def bulk_page(request: HttpRequest) -> HttpResponse:
    actor = Actor.of(request)
    actor.require_somewhere(Permission.EDIT_ITEMS)
    items = _chosen(request)
    actor.require(Permission.EDIT_ITEMS, bank := items[0].bank)
    if not (action := BULK_ACTIONS.get(request.GET.get("action", ""))):
        raise Refusal("Choose what to do with the items.")
    counted, fields = f"{len(items):,} item{'s' * (len(items) > 1)}", action.fields(bank)

    def act(form: forms.Form) -> str:
        action.apply(actor, items, **{name: form.cleaned_data[name] for name in fields})
        messages.success(request, f"{action.title}: done for {counted}.")
        return _search_url(request)

    ids = [item.pk for item in items]
    form = forms.Form(request.POST if request.method == "POST" else None, initial={"items": " ".join(map(str, ids))})
    form.fields |= {"items": forms.CharField(widget=forms.HiddenInput), **fields}
    shown = table_of("The items", Item.objects.filter(pk__in=ids))
    intro = f"This changes the {counted} below. If one cannot be changed, none is. Each change goes in the audit trail."
    submit, back = f"Apply to {counted}", _search_url(request)
    return form_page(request, action.title, form, act, submit=submit, intro=intro, content=shown, back=back)


class SearchNameForm(forms.Form):
    name = forms.CharField(max_length=CODE_LENGTH, help_text="Only you see it. It replaces yours of the same name.")


def save_search_page(request: HttpRequest) -> HttpResponse:
    def act(form: SearchNameForm) -> str:
        actions.save_search(request.user, form.cleaned_data["name"], search_query(request))  # type: ignore[arg-type]
        return _search_url(request)

    return form_page(request, "Save this search", bound(request, SearchNameForm), act, back=_search_url(request))


@require_POST
def forget_search(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(SavedSearch, pk=pk, owner=request.user).delete()
    return redirect(list_url(Item))


register_page("items/bulk/", bulk_page, "bulk_items")
register_page("searches/save/", save_search_page, "save_search")
register_page("searches/<int:pk>/forget/", forget_search, "forget_search")
