"""The editor's pages, and the images that items show."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django import forms
from django.db import transaction
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button
from itembank.admin.filters import with_id
from itembank.admin.pages import form_page, page_url, render_page
from itembank.errors import Forbidden, Refusal
from itembank.item_types import ITEM_TYPES
from itembank.item_types.score_only import ScoreOnly
from itembank.models import Bank, Item, Revision
from itembank.models.assignments import Assignment
from itembank.models.content import CONTENT_TREE, content_paths
from itembank.models.reviews import ReviewState
from itembank.rendering.images import image_response
from itembank.rendering.markdown import media_names
from itembank.reports.description import Link, Table, Text
from itembank.review.assignments import attach, own_assignments
from itembank.review.submitting import may_submit
from itembank.visibility import visible_items
from itembank.writing import actions
from itembank.writing.answers import Answer, Row
from itembank.writing.changes import baseline
from itembank.writing.editing import MAX_TEXT_LENGTH, Sheet, save_changes, sheet_of
from itembank.writing.replies import Reply, posted, replying, state_of, visible_item, writable_bank, writable_item

_RECENT_ITEMS = 300


def choose_bank(request: HttpRequest) -> HttpResponse:
    banks = Actor.of(request).restrict(Bank.objects.all(), Permission.WRITE_ITEMS)
    links = [Link(bank.name or bank.code, reverse("admin:new_item", args=[bank.code])) for bank in banks]
    if not links:
        raise Forbidden("You have no role that may write items.")
    if len(links) == 1:
        return redirect(links[0].url)
    return render_page(request, "Write an item", [Table("", ["For which bank?"], [[link] for link in links])])


def new_item(request: HttpRequest, code: str) -> HttpResponseBase:
    """Nothing is stored until the writer has typed something, which the script then posts here."""
    bank = writable_bank(request, code)
    assignment = _assignment(request, bank)
    if request.method == "POST":
        return _create(request, bank=bank, assignment=assignment)
    sheet = Sheet(answer=Answer(rows=[Row()] * 4), content=assignment.content_id if assignment else None)
    state = {"sheet": sheet.model_dump(), "urls": {"save_item": request.get_full_path()}}
    context = {"may_classify": True, "may_rename": True, "assignment": assignment}
    return _editor(request, "New item", bank, state, context)


def _assignment(request: HttpRequest, bank: Bank) -> Assignment | None:
    if "assignment" not in request.GET:
        return None
    assignments = own_assignments(Actor.of(request)).filter(bank=bank, is_open=True)
    if assignment := with_id(assignments, request.GET["assignment"]).first():
        return assignment
    raise Refusal("That assignment is closed, or is not yours.")


@replying
@transaction.atomic
def _create(request: HttpRequest, bank: Bank, assignment: Assignment | None) -> Reply:
    actor = Actor.of(request)
    item = actions.create_item(actor, bank, Revision(item_type=Answer().type))
    changes = posted(request, "changes")
    save_changes(actor, item, changes | {"code": changes.get("code") or item.code}, sheet_of(actor, item))
    if assignment:
        attach(actor, item, assignment)
    return state_of(actor, item) | {"clashes": []}


def edit_item(request: HttpRequest, pk: int) -> HttpResponse:
    actor, item = Actor.of(request), writable_item(request, pk)
    review = reverse("admin:item_review", args=[pk])
    if reason := actions.why_closed(item):
        return render_page(
            request, item.code, [Text(reason, "caution")], parent=item, buttons=[Button("Review", review)]
        )
    actor.record(item.bank, "view item", item, after={"revision": item.latest and item.latest.number})
    context = {
        "item": item,
        "may_classify": actions.may_classify(actor, item),
        "may_rename": baseline(item) is None,
        "is_returned": item.reviews.filter(state=ReviewState.RETURNED).exists(),
        "review_url": review,
    }
    return _editor(request, f"Edit {item}", item.bank, state_of(actor, item), context)


def _editor(request: HttpRequest, title: str, bank: Bank, state: Reply, context: dict[str, Any]) -> HttpResponse:
    current = state["sheet"]["answer"]["type"]
    trees = _trees(bank)
    context |= {
        "state": state,
        "bank": bank,
        "types": [kind for kind in ITEM_TYPES.values() if kind.name != ScoreOnly.name or kind.name == current],
        "content_codes": trees.pop(CONTENT_TREE, []),
        "other_trees": trees.items(),
        "attributes": _attributes(Actor.of(request), bank),
        "longest": MAX_TEXT_LENGTH,
    }
    return render_page(request, title, parent=context.get("item"), template="writing/editor.html", context=context)


def _trees(bank: Bank) -> dict[str, list[tuple[int, str]]]:
    """Each tree's codes, parents before their children, with labels indented to show it."""
    paths, trees = content_paths(bank), defaultdict(list)
    for code in sorted(bank.content_codes.all(), key=lambda code: (code.tree, paths[code.pk])):
        trees[code.tree].append((code.pk, "\u2003" * (len(paths[code.pk]) - 1) + f"{code.code} {code.name}".strip()))
    return dict(trees)


def _attributes(actor: Actor, bank: Bank) -> dict[str, list[str]]:
    """The attributes that the bank's newest items have, each with the values on those that the actor may see."""

    def recent(items: Any) -> Iterator[tuple[str, Any]]:
        for attributes in items.order_by("-pk").values_list("attributes", flat=True)[:_RECENT_ITEMS]:
            yield from attributes.items()

    values: dict[str, set[str]] = {name: set() for name, _ in recent(bank.items)}
    for name, value in recent(visible_items(actor).filter(bank=bank)):
        values.setdefault(name, set()).add(str(value))
    return {name: sorted(values[name])[:30] for name in sorted(values)[:30]}


@require_POST
def clone(request: HttpRequest, pk: int) -> HttpResponse:
    return redirect("admin:edit_item", actions.clone_item(Actor.of(request), writable_item(request, pk)).pk)


def discard(request: HttpRequest, pk: int) -> HttpResponse:
    item = writable_item(request, pk)

    def act(_: forms.Form) -> str:
        return page_url(item) if actions.discard_draft(Actor.of(request), item) else reverse("admin:my_items")

    is_all = item.revisions.count() == 1
    outcome = "The item will be deleted." if is_all else "The item will read as it did before you began."
    form = forms.Form(request.POST if request.method == "POST" else None)
    title, intro = f"Discard your draft of {item}?", f"{outcome} This cannot be undone."
    return form_page(request, title, form, act, submit="Discard", intro=intro, parent=item)


def item_image(request: HttpRequest, pk: int, name: str) -> FileResponse:
    item = visible_item(request, pk)
    if not any(name in media_names(revision.texts) for revision in item.revisions.order_by("-number")):
        raise Http404
    return image_response(get_object_or_404(item.bank.media, name=name))


def item_buttons(request: HttpRequest, item: Item) -> Iterator[Button]:
    if item.latest and may_submit(Actor.of(request), item):
        if not actions.why_closed(item):
            yield Button("Edit", reverse("admin:edit_item", args=[item.pk]))
        if item.latest.stem:
            yield Button("Clone as variant", reverse("admin:clone_item", args=[item.pk]), post=True)


def bank_buttons(request: HttpRequest, bank: Bank) -> Iterator[Button]:
    if Actor.of(request).can(Permission.WRITE_ITEMS, bank):
        yield Button("Write an item", reverse("admin:new_item", args=[bank.code]))
