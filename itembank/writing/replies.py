"""What the editor's script asks for as the writer works. Each reply is JSON."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.db.models import Q
from django.http import Http404, HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST

from itembank.actors import Actor, Permission
from itembank.admin.pages import find_or_404, page_url
from itembank.errors import Forbidden, Refusal
from itembank.finding.text import search
from itembank.item_types import ITEM_TYPES
from itembank.item_types.base import storable
from itembank.models import Bank, Item
from itembank.rendering.candidate import candidate_html
from itembank.rendering.images import MAX_IMAGE_BYTES
from itembank.rendering.markdown import excerpt
from itembank.rendering.staff import key_html, site_media
from itembank.visibility import visible_items
from itembank.writing import actions
from itembank.writing.changes import baseline, changes_of_substance, draft_faults
from itembank.writing.details import visible_stimuli
from itembank.writing.editing import save_changes, sheet_of
from itembank.writing.hints import hints
from itembank.writing.similar import record_glimpses, similar_items

MOST_FOUND = 8
Reply = dict[str, Any]


def replying(view: Callable[..., Reply]) -> Callable[..., JsonResponse]:
    """A refusal is part of the conversation: the editor shows it, and keeps what was typed."""

    @wraps(view)
    def reply(request: HttpRequest, **arguments: Any) -> JsonResponse:
        try:
            return JsonResponse(view(request, **arguments))
        except Refusal as refusal:
            words = " ".join([refusal.message, *map(str, refusal.problems)])
            return JsonResponse({"refusal": words}, status=403 if isinstance(refusal, Forbidden) else 200)

    return reply


def posted(request: HttpRequest, name: str, kind: Any = dict) -> Any:
    try:
        value = json.loads(request.body)[name]
    except RequestDataTooBig:
        raise Refusal("That is too much text to save.") from None
    except ValueError, KeyError, TypeError, RecursionError:
        value = NotImplemented
    if not isinstance(value, kind):
        raise Refusal("The request could not be read.")
    return value


def visible_item(request: HttpRequest, pk: int) -> Item:
    return get_object_or_404(visible_items(Actor.of(request)).select_related("bank", "latest", "live"), pk=pk)


def writable_item(request: HttpRequest, pk: int) -> Item:
    item, actor = visible_item(request, pk), Actor.of(request)
    if item.latest is None:
        raise Http404
    actions.require_writer(actor, item)
    return item


def writable_bank(request: HttpRequest, code: str) -> Bank:
    return find_or_404(request, Bank.objects.all(), Permission.WRITE_ITEMS, code=code)


def state_of(actor: Actor, item: Item) -> Reply:
    """The item as it is stored, with all that the editor shows about it."""
    draft, media, in_use = item.latest, site_media(item), baseline(item)
    assert draft is not None
    names = ("edit_item", "save_item", "try_item", "similar_items", "submit_item", "discard_draft")
    is_changed = in_use != draft and not draft.submitted
    return {
        "sheet": sheet_of(actor, item),
        "urls": {name: reverse(f"admin:{name}", args=[item.pk]) for name in names} | {"item": page_url(item)},
        "preview": candidate_html(draft, media),
        "key": key_html(draft, media),
        "faults": [] if draft.submitted and not draft.stem else draft_faults(draft),
        "hints": hints(draft),
        "author": draft.author.get_username() if draft.author else "",
        "can_submit": item.live_id != draft.pk,
        "can_discard": not draft.submitted and draft.author == actor.user,
        "decision": {"forced_by": changes_of_substance(in_use, draft)} if in_use and is_changed else None,
        "passage": item.stimulus and {"text": item.stimulus.text, "others": item.stimulus.items.count() - 1},
    }


@require_POST
@replying
def save(request: HttpRequest, pk: int) -> Reply:
    actor, item = Actor.of(request), writable_item(request, pk)
    clashes = save_changes(actor, item, posted(request, "changes"), posted(request, "base"))
    return state_of(actor, item) | {"clashes": clashes}


@require_POST
@replying
def try_answer(request: HttpRequest, pk: int) -> Reply:
    draft = writable_item(request, pk).latest
    assert draft is not None
    kind = ITEM_TYPES[draft.item_type]
    if not kind.has_key or kind.faults(draft):
        return {"outcome": ""}
    try:
        response = kind.read_json(draft, posted(request, "response", list | str))
    except Refusal as refusal:
        return {"outcome": f"That would not be accepted: {refusal}."}
    return {"outcome": response and f"That scores {kind.score(draft.key, response)} of {draft.max_score}."}


@replying
def similar(request: HttpRequest, pk: int) -> Reply:
    matches = similar_items(Actor.of(request), writable_item(request, pk))
    return {"found": [_excerpt(match.item) | {"likeness": round(100 * match.likeness)} for match in matches]}


@replying
def find_items(request: HttpRequest, code: str) -> Reply:
    actor, bank = Actor.of(request), writable_bank(request, code)
    items = search(visible_items(actor).filter(bank=bank), _typed(request))
    found = list(items.select_related("latest").order_by("code")[:MOST_FOUND])
    record_glimpses(actor, bank, found)
    return {"found": list(map(_excerpt, found))}


@replying
def find_passages(request: HttpRequest, code: str) -> Reply:
    actor, bank, typed = Actor.of(request), writable_bank(request, code), _typed(request)
    stimuli = visible_stimuli(actor, bank).filter(Q(code__icontains=typed) | Q(text__icontains=typed))
    found = list(stimuli.order_by("-pk")[:MOST_FOUND])
    actor.record_each(bank, "view stimulus", found)
    return {"found": [{"code": each.code, "text": each.text, "excerpt": _opening(each.text)} for each in found]}


@require_POST
@replying
def upload_image(request: HttpRequest, code: str) -> Reply:
    bank = writable_bank(request, code)
    if "image" not in request.FILES:
        raise Refusal("Choose an image.")
    content = request.FILES["image"].read(MAX_IMAGE_BYTES + 1)  # type: ignore[union-attr]
    return {"reference": actions.upload_image(Actor.of(request), bank, content).reference}


def _typed(request: HttpRequest) -> str:
    return storable(request.GET.get("q", "").strip())


def _excerpt(item: Item) -> Reply:
    return {"code": item.code, "url": page_url(item), "excerpt": _opening(item.latest.stem if item.latest else "")}


def _opening(text: str) -> str:
    return excerpt(text, 160)
