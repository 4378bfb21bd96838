"""Writing an item: its drafts, its details, its passage, its images and its variants."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from django.db import transaction
from django.db.models import ProtectedError, QuerySet

from itembank.actions.banks import lock
from itembank.actions.item_lookup import code_problems
from itembank.actors import Actor, Permission
from itembank.errors import Forbidden, Refusal
from itembank.item_types import ITEM_TYPES
from itembank.models import Bank, ContentCode, Item, ItemStatus, Revision, Stimulus
from itembank.models.base import CODE_LENGTH
from itembank.models.items import WORDING
from itembank.models.media import Media
from itembank.rendering.images import clean_image, store_image
from itembank.review.submitting import may_submit, under_review
from itembank.writing.changes import fresh_generation


def may_classify(actor: Actor, item: Item) -> bool:
    """An item's details take effect without review, so once it is approved they are no longer the writer's."""
    return item.live_id is None or actor.can(Permission.EDIT_ITEMS, item.bank)


def why_closed(item: Item) -> str:
    """Why nobody may edit the item now, if that is so."""
    if item.status == ItemStatus.RETIRED:
        return f"{item} is retired, so it cannot be edited. You can clone it as a variant."
    return f"{item} is with its reviewers. Withdraw it from review to edit it." if under_review(item) else ""


def take_up(actor: Actor, item: Item) -> None:
    """Inside an action, check that the actor may edit the item, then hold it still and reload it."""
    require_writer(actor, item)
    lock(item.bank)
    fresh = item.bank.items.select_related("bank", "latest", "live", "stimulus")
    try:
        item.refresh_from_db(from_queryset=fresh)
    except Item.DoesNotExist:
        raise Refusal(f"{item} has been discarded.") from None
    if reason := why_closed(item):
        raise Refusal(reason)


def require_writer(actor: Actor, item: Item) -> None:
    if not may_submit(actor, item):
        raise Forbidden(f"{actor.name} may not edit {item}.")


@transaction.atomic
def create_item(
    actor: Actor,
    bank: Bank,
    wording: Revision,
    code: str = "",
    *,
    content: ContentCode | None = None,
    stimulus: Stimulus | None = None,
) -> Item:
    """A new draft, with the wording of an unsaved revision. With no `code` it is given the next free one."""
    actor.require(Permission.WRITE_ITEMS, bank)
    lock(bank)
    code = checked_code(bank.items.all(), code) if code else free_code(bank.items.all(), "Q{:05}", bank.items.count())
    item = bank.items.create(code=code, owner=actor.user, content=content, stimulus=stimulus)
    draft = Revision(item=item, author=actor.user, submitted=False, **_wording(wording))
    draft.stimulus_text = draft.stimulus_text or (stimulus.text if stimulus else "")
    _make_latest(item, draft)
    actor.record(bank, "create item", item)
    return item


@transaction.atomic
def save_draft(actor: Actor, item: Item, wording: Revision) -> Revision:
    """Make the item's draft read as `wording` does, with its decision in `change`.

    A revision that is submitted, calibrated or another person's draft is never touched: a new one follows it.
    """
    words, change = _wording(wording), wording.change
    take_up(actor, item)
    latest = item.latest
    assert latest is not None
    if words == _wording(latest) and change == ("" if latest.submitted else latest.change):
        return latest
    if not latest.submitted and latest.author == actor.user and not latest.parameter_versions.exists():
        item.revisions.filter(pk=latest.pk).update(change=change, **words)
        latest.refresh_from_db()
        return latest
    item.revisions.filter(submitted=False).update(submitted=True)
    draft = Revision(item=item, number=latest.number + 1, author=actor.user, submitted=False, change=change, **words)
    draft.generation = fresh_generation(item)
    _make_latest(item, draft)
    actor.record(item.bank, "start revision", item, after={"revision": draft.number})
    return draft


@transaction.atomic
def discard_draft(actor: Actor, item: Item) -> bool:
    """Drop the actor's own draft, and the item too if that was all there was. True if the item remains."""
    take_up(actor, item)
    draft = item.latest
    assert draft is not None
    if draft.submitted or draft.author != actor.user:
        raise Refusal(f"You have no draft of {item} to discard.")
    actor.record(item.bank, "discard draft", item, before={"revision": draft.number})
    item.latest = item.revisions.exclude(pk=draft.pk).order_by("number").last()
    item.save(update_fields=["latest"])
    if item.latest and item.stimulus:
        others = item.stimulus.items.filter(latest__stimulus_text=draft.stimulus_text)
        if item.stimulus.text == draft.stimulus_text and not others.exists():
            item.stimulus.text = item.latest.stimulus_text
            item.stimulus.save(update_fields=["text"])
    try:
        draft.delete()
        if item.latest is None:
            item.variants.update(variant_of=None)
            item.delete()
    except ProtectedError:
        raise Refusal(f"This draft of {item} has comments or other records, so it must be kept.") from None
    return item.latest is not None


@transaction.atomic
def clone_item(actor: Actor, item: Item) -> Item:
    """A new draft like this item. Variants are too alike to share a test, so it is an enemy of its whole family."""
    require_writer(actor, item)
    lock(item.bank)
    item.refresh_from_db()
    assert item.latest is not None
    original = item.variant_of or item
    stem = original.code[: CODE_LENGTH - 10].replace("{", "{{").replace("}", "}}")
    code = free_code(item.bank.items.all(), stem + "-v{}", 1)
    variant = create_item(actor, item.bank, item.latest, code, content=item.content, stimulus=item.stimulus)
    variant.enemies.set({original, *original.variants.all(), *item.enemies.all()})
    variant.other_codes.set(item.other_codes.all())
    variant.variant_of, variant.attributes = original, item.attributes
    variant.save(update_fields=["variant_of", "attributes"])
    actor.record(item.bank, "clone item", item, after={"variant": variant.code})
    return variant


@transaction.atomic
def upload_image(actor: Actor, bank: Bank, content: bytes) -> Media:
    actor.require(Permission.WRITE_ITEMS, bank)
    media = store_image(bank, clean_image(content))
    actor.record(bank, "upload image", media)
    return media


def checked_code(rows: QuerySet[Any], code: str) -> str:
    code = code.strip()
    for problem in code_problems(code, None, "code"):
        raise Refusal(f"That cannot be the code: {problem.reason}.")
    if not code or rows.filter(code=code).exists():
        raise Refusal(f"The code {code} is taken." if code else "An item needs a code.")
    return code


def free_code(rows: QuerySet[Any], pattern: str, after: int) -> str:
    codes = map(pattern.format, count(after + 1))
    return next(code for code in codes if not rows.filter(code=code).exists())


def _wording(revision: Revision) -> Mapping[str, Any]:
    settled = Revision(**{name: getattr(revision, name) for name in WORDING})
    ITEM_TYPES[settled.item_type].settle(settled)
    return {name: getattr(settled, name) for name in WORDING}


def _make_latest(item: Item, draft: Revision) -> None:
    draft.save()
    item.latest = draft
    item.save(update_fields=["latest"])
