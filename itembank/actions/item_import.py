"""Bringing items in, and handing them out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.db import transaction

from itembank.actions import item_lookup, revising
from itembank.actions.banks import lock
from itembank.actions.bulk import rows_in, update_rows
from itembank.actions.parameters import inherit
from itembank.actors import Actor, Permission
from itembank.errors import Problem, name_some
from itembank.exchange.records import ItemBatch, ItemRecord
from itembank.item_types import ITEM_TYPES
from itembank.models import Bank, Item, ItemStatus, Revision, Stimulus

_Enemy = Item.enemies.through
_DETAILS = ("content_id", "stimulus_id", "attributes")


@dataclass(frozen=True)
class ItemImport:
    """`items` counts the file's, and `drafts` those of them whose latest revision awaits review."""

    items: int
    created: int
    revised: int
    recoded: int
    approved: int
    drafts: int
    skipped: list[dict[str, str]]
    warnings: list[str]

    def __str__(self) -> str:
        lines = [f"{self.items:,} items: {self.created:,} new, {self.revised:,} revised, {self.recoded:,} recoded."]
        if self.drafts:
            lines.append(f"{self.drafts:,} await review. If they were reviewed elsewhere, import them as approved.")
        return "\n".join([*lines, *(f"Skipped {each['item']}: {each['reason']}." for each in self.skipped)])


@transaction.atomic
def import_items(
    actor: Actor, bank: Bank, batch: ItemBatch, *, approve: bool = False, editorial: bool = False
) -> ItemImport:
    """Add new items and revise changed ones.

    `approve` records that their text was reviewed outside. `editorial` records that the changes leave
    the items the same in substance, so that they keep their parameters.
    """
    actor.require(Permission.EDIT_ITEMS, bank)
    lock(bank)
    records = [record for record in batch.items if record.item_type in ("", *ITEM_TYPES)]
    skipped = [
        {"item": record.code, "reason": f"the type {record.item_type!r} is not one of {', '.join(ITEM_TYPES)}"}
        for record in batch.items
        if record.item_type not in ("", *ITEM_TYPES)
    ]
    items = item_lookup.find_items(bank, {code for record in records for code in (record.code, *record.enemies)})
    new = [Item(bank=bank, code=record.code) for record in records if record.code not in items]
    items |= {item.code: item for item in new}
    plan = revising.plan_revisions(bank, [(record, items[record.code]) for record in records], editorial=editorial)
    item_lookup.refuse_problems(batch.source, [*batch.problems, *_code_problems(records, items), *plan.problems])

    twins = list(item_lookup.case_warnings(bank, (item.code for item in new), (record.content for record in records)))
    listed = [items[record.code] for record in records]
    before = {item.code: _state(item) for item in listed if item.pk}
    Item.objects.bulk_create(new)
    for revision in plan.revisions:
        revision.author = actor.user
    for revision in Revision.objects.bulk_create(plan.revisions):
        revision.item.latest = revision
    inherit(plan.inherited)
    approved = [item.code for item in listed if _release(item, approve)]
    _recode(bank, records, items)
    changed = [item for item in listed if before.get(item.code) != _state(item)]
    update_rows(Item, changed, ["latest", "live", "status", "content", "stimulus", "attributes"])
    recoded = {item.code for item in changed if before.get(item.code, ())[: len(_DETAILS)] != _details(item)}
    recoded = (recoded | _add_enemies(records, items)) & before.keys()
    revised = [revision.item.code for revision in plan.revisions if revision.number > 1]
    if changed or recoded:
        after = {"created": [item.code for item in new], "revised": revised, "recoded": sorted(recoded)}
        decisions = {"file": batch.source, "reviewed_outside": approved, "editorial": editorial}
        actor.record(bank, "import items", bank, after=after | decisions)
    drafts = sum(item.live_id != item.latest_id for item in listed)
    warnings = [*batch.warnings, *twins, *_warnings(plan)] if changed else []
    return ItemImport(len(records), len(new), len(revised), len(recoded), len(approved), drafts, skipped, warnings)


def _details(item: Item) -> tuple[object, ...]:
    return tuple(getattr(item, name) for name in _DETAILS)


def _state(item: Item) -> tuple[object, ...]:
    return *_details(item), item.latest_id, item.live_id


def _code_problems(records: Sequence[ItemRecord], items: Mapping[str, Item]) -> Iterator[Problem]:
    counts = Counter(record.code for record in records)
    for record in records:
        if not record.code or counts[record.code] > 1:
            yield Problem("each item needs a code of its own", record.row, "item", record.code)
        for column, code in (("item", record.code), ("content", record.content), ("stimulus", record.stimulus)):
            yield from item_lookup.code_problems(code, record.row, column)
        for enemy in record.enemies:
            if enemy not in items or enemy == record.code:
                yield Problem("not another item in the file or the bank", record.row, "enemies", enemy)


def _release(item: Item, approve: bool) -> bool:
    """Make the latest revision live, unless it has text to review. True if that took the approval."""
    assert item.latest is not None
    needs_review = bool(item.latest.stem)
    if item.live_id == item.latest_id or (needs_review and not approve):
        return False
    item.live = item.latest
    if item.status in (ItemStatus.DRAFT, ItemStatus.REVIEW):
        item.status = ItemStatus.APPROVED
    return needs_review


def _recode(bank: Bank, records: Sequence[ItemRecord], items: Mapping[str, Item]) -> None:
    content = item_lookup.content_ids(bank, (record.content for record in records))
    new = {record.stimulus for record in records} - {"", *bank.stimuli.values_list("code", flat=True)}
    Stimulus.objects.bulk_create(Stimulus(bank=bank, code=code) for code in sorted(new))
    stimuli = dict(bank.stimuli.values_list("code", "pk"))
    for record in records:
        item = items[record.code]
        item.content_id = content.get(record.content, item.content_id)
        item.stimulus_id = stimuli.get(record.stimulus, item.stimulus_id)
        # An export writes every attribute as text.
        changes = {name: text for name, text in record.attributes.items() if str(item.attributes.get(name)) != text}
        item.attributes = item.attributes | changes


def _add_enemies(records: Sequence[ItemRecord], items: Mapping[str, Item]) -> set[str]:
    """Returns the codes of the items that gained one."""
    named = [(items[record.code].pk, items[enemy].pk) for record in records for enemy in record.enemies]
    pairs = {*named, *((second, first) for first, second in named)}
    pairs -= set(rows_in(_Enemy.objects.values_list("from_item", "to_item"), "from_item", {pk for pk, _ in pairs}))
    _Enemy.objects.bulk_create(_Enemy(from_item_id=first, to_item_id=second) for first, second in sorted(pairs))
    gained = {pk for pk, _ in pairs}
    return {code for code, item in items.items() if item.pk in gained}


def _warnings(plan: revising.Plan) -> list[str]:
    if not plan.lose_parameters:
        return []
    return [
        f"{name_some(plan.lose_parameters)} changed in substance, so the new revisions have no parameters. "
        "Earlier responses keep the earlier key; to rescore them, correct the key instead."
    ]


def export_items(actor: Actor, bank: Bank) -> list[ItemRecord]:
    """Every item at its latest revision, by code."""
    actor.require(Permission.VIEW, bank)
    enemies = defaultdict(list)
    for item_id, code in _Enemy.objects.filter(from_item__bank=bank).values_list("from_item", "to_item__code"):
        enemies[item_id].append(code)
    items = sorted(bank.items.select_related("latest", "content", "stimulus"), key=str)
    records = [_record(item, sorted(enemies[item.pk])) for item in items]
    actor.record(bank, "export items", bank, after={"items": len(records)})
    return records


def _record(item: Item, enemies: list[str]) -> ItemRecord:
    revision = item.latest
    assert revision is not None
    return ItemRecord(
        item.code,
        stem=revision.stem,
        options=[option["text"] for option in sorted(revision.options, key=lambda option: option["id"])],
        key=ITEM_TYPES[revision.item_type].write_key(revision.key) if revision.key else "",
        item_type=revision.item_type,
        max_score=revision.max_score,
        rationale=revision.rationale,
        content=str(item.content or ""),
        stimulus=str(item.stimulus or ""),
        enemies=enemies,
        attributes={name: str(value) for name, value in item.attributes.items()},
    )
