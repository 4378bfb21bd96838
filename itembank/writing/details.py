"""How an item is coded and related to others. These belong to the item, and so to all its revisions."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet

from itembank.actors import Actor
from itembank.errors import Forbidden, Refusal, name_some
from itembank.models import Bank, Item, Revision, Stimulus
from itembank.models.content import CONTENT_TREE
from itembank.visibility import visible_items
from itembank.writing.actions import checked_code, free_code, may_classify
from itembank.writing.changes import baseline

DETAILS = ("code", "content", "other_codes", "enemies", "attributes", "stimulus")


def visible_stimuli(actor: Actor, bank: Bank) -> QuerySet[Stimulus]:
    used = visible_items(actor).filter(bank=bank, stimulus__isnull=False)
    return bank.stimuli.filter(pk__in=used.values("stimulus"))


def details_of(actor: Actor, item: Item) -> dict[str, Any]:
    return {
        "code": item.code,
        "content": item.content_id,
        "other_codes": sorted(item.other_codes.values_list("pk", flat=True)),
        "enemies": sorted(_visible_enemies(actor, item).values_list("code", flat=True)),
        "attributes": {name: str(value) for name, value in item.attributes.items()},
        "stimulus": item.stimulus.code if item.stimulus else "",
    }


def _visible_enemies(actor: Actor, item: Item) -> QuerySet[Item]:
    return visible_items(actor).filter(enemies=item)


def set_details(actor: Actor, item: Item, wanted: Mapping[str, Any]) -> None:
    """Inside an action that has taken the item up, change any of its `DETAILS`."""
    current = details_of(actor, item)
    changes = {name: value for name, value in wanted.items() if value != current[name]}
    if not changes:
        return
    if not may_classify(actor, item):
        raise Forbidden("Only a test developer may change the codes, enemies or passage of an approved item.")
    for name, value in changes.items():
        _SETTERS[name](actor, item, value)
    item.save(update_fields=["code", "content", "attributes", "stimulus"])
    actor.record(item.bank, "recode item", item, before={name: current[name] for name in changes}, after=changes)


def _set_code(_: Actor, item: Item, code: str) -> None:
    if baseline(item):
        raise Refusal("An item keeps its code once it has been approved or calibrated.")
    item.code = checked_code(item.bank.items.exclude(pk=item.pk), code)


def _set_content(_: Actor, item: Item, pk: int | None) -> None:
    item.content = item.bank.content_codes.filter(tree=CONTENT_TREE, pk=pk).first() if pk else None
    if pk is not None and item.content is None:
        raise Refusal("The bank has no such content code.")


def _set_other_codes(_: Actor, item: Item, ids: list[int]) -> None:
    codes = item.bank.content_codes.filter(pk__in=ids)
    if len(codes) < len(set(ids)):
        raise Refusal("The bank has no such code.")
    item.other_codes.set(codes)


def _set_enemies(actor: Actor, item: Item, codes: list[str]) -> None:
    """Enemies that the actor cannot see are kept."""
    enemies = visible_items(actor).filter(bank=item.bank, code__in=codes).exclude(pk=item.pk)
    if unknown := sorted(set(codes) - {enemy.code for enemy in enemies}):
        raise Refusal(f"There is no other item {name_some(unknown)}.")
    item.enemies.remove(*_visible_enemies(actor, item).exclude(code__in=codes))
    item.enemies.add(*enemies)


def _set_attributes(_: Actor, item: Item, texts: dict[str, str]) -> None:
    kept = {name: value for name, value in item.attributes.items() if str(value) == texts.get(name)}
    item.attributes = texts | kept


def _set_stimulus(actor: Actor, item: Item, code: str) -> None:
    item.stimulus = visible_stimuli(actor, item.bank).filter(code=code).first()
    if code and item.stimulus is None:
        raise Refusal(f"There is no passage {code}.")


_SETTERS: dict[str, Any] = {
    "code": _set_code,
    "content": _set_content,
    "other_codes": _set_other_codes,
    "enemies": _set_enemies,
    "attributes": _set_attributes,
    "stimulus": _set_stimulus,
}


def share_passage(actor: Actor, item: Item, old_text: str, new_text: str) -> None:
    """Inside an action, offer a draft's new wording of its passage to the items that share it.

    The actor's own drafts take it at once. Every other revision keeps the wording that it has.
    """
    if item.stimulus is None:
        if new_text.strip() and may_classify(actor, item):
            code = free_code(item.bank.stimuli.all(), "S{:04}", item.bank.stimuli.count())
            item.stimulus = item.bank.stimuli.create(code=code, text=new_text)
            item.save(update_fields=["stimulus"])
            actor.record(item.bank, "create stimulus", item.stimulus, after={"item": item.code})
    elif item.stimulus.text == old_text:
        item.stimulus.text = new_text
        item.stimulus.save(update_fields=["text"])
        drafts = Revision.objects.filter(item__stimulus=item.stimulus, submitted=False, author=actor.user)
        drafts.filter(stimulus_text=old_text).update(stimulus_text=new_text)
