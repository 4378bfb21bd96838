"""A bank's items as a catalogue for assembly."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from analysis import assembly, irt
from analysis.loading.parameters import load_current
from itembank.errors import name_some
from itembank.item_types import ITEM_TYPES
from itembank.item_types.marking import rules_in_force
from itembank.item_types.selected import Selected
from itembank.models import Bank, FormEntry, Item, ItemRole, ItemStatistics, Remedy
from itembank.models.content import CONTENT_TREE, content_paths
from itembank.models.items import USABLE_STATUSES
from itembank.plain import content_hash

# A dataclass reads its annotations at once, which would load the mathematics at start-up. An alias waits.
type _Items = irt.Items

Record = dict[str, Any]

_LETTERED = ("single-choice", "multiple-response")


@dataclass(frozen=True, eq=False)
class Stock:
    """The bank's usable items, each with its attributes, and the parameters of those that have any.

    `unusable` are items that were asked for by name, though they are blocked, resting, retired or not scored.
    `unstable` have parameters from too few responses.
    """

    records: dict[str, Record]
    items: _Items
    enemies: list[tuple[str, str]]
    unusable: set[str]
    unstable: set[str]

    def catalogue(self, *, pretest: Collection[str] = ()) -> assembly.Catalogue:
        """`pretest` items are treated as having no parameters."""
        scored = irt.Items(item for item in self.items if item.code not in pretest)
        return assembly.Catalogue(scored, self.records.values(), enemies=self.enemies)

    @property
    def input_hash(self) -> str:
        return content_hash(self.records, [(item.code, item.model, item.values) for item in self.items], self.enemies)

    def note_unstable(self, remedy: str) -> list[str]:
        names = name_some(sorted(self.unstable))
        return [f"These items have too few responses to be scored, unless you {remedy}: {names}."] if names else []


def load_stock(bank: Bank, *, also: Collection[str] = (), ignoring_forms: Collection[int] = ()) -> Stock:
    """`also` names items to hold whatever their state. The forms in `ignoring_forms` do not count as earlier uses."""
    rows = bank.items.filter(Q(status__in=USABLE_STATUSES, blocked_reason="", live__isnull=False) | Q(code__in=also))
    records, unusable = _own_attributes(bank, rows, also)
    _add_other_codes(bank, records)
    _add_history(bank, records, ignoring_forms)
    by_code = {record["item"]: record for record in records.values()}
    items = irt.Items(item for item in load_current(bank).items if item.code in by_code)
    needed = bank.thresholds.stable_responses
    unstable = {item.code for item in items if item.responses is not None and item.responses < needed(item.model)}
    return Stock(by_code, items, _enemies(bank, by_code), unusable, unstable)


def item_records(bank: Bank, codes: Collection[str]) -> tuple[dict[str, Record], list[tuple[str, str]]]:
    """The attributes of just these items, whatever their state and with no history, and the enemies among them."""
    records, _ = _own_attributes(bank, bank.items.filter(code__in=codes), set(codes))
    _add_other_codes(bank, records)
    by_code = {record["item"]: record for record in records.values()}
    return by_code, _enemies(bank, by_code)


def _enemies(bank: Bank, codes: Collection[str]) -> list[tuple[str, str]]:
    pairs = Item.enemies.through.objects.filter(from_item__bank=bank).values_list("from_item__code", "to_item__code")
    return sorted({(min(pair), max(pair)) for pair in pairs if pair[0] in codes and pair[1] in codes})


def _own_attributes(bank: Bank, rows: QuerySet[Item], also: Collection[str]) -> tuple[dict[int, Record], set[str]]:
    coded = {pk: _coding(CONTENT_TREE, path) for pk, path in content_paths(bank).items()}
    voided = (Remedy.DROP, Remedy.CREDIT_ALL)
    unscored = {lineage for lineage, rule in rules_in_force(bank).items() if rule.remedy in voided}
    names = ("pk", "code", "status", "blocked_reason", "content", "stimulus__code", "attributes")
    records, unusable = {}, set()
    for pk, code, status, blocked, content, stimulus, attributes, generation, kind, key in rows.order_by(
        "code"
    ).values_list(*names, "live__generation", "live__item_type", "live__key"):
        if blocked or status not in USABLE_STATUSES or generation is None or (pk, generation) in unscored:
            if code not in also:
                continue
            unusable.add(code)
        own = {name: tuple(value) if isinstance(value, list) else value for name, value in attributes.items()}
        own |= {"item": code, "status": status, "item_type": kind, "stimulus": stimulus, "form": (), **coded[content]}
        if key:
            # Only lettered options can be balanced. An empty tuple is no key, as against an unknown one.
            item_type = ITEM_TYPES[kind]
            own["key"] = item_type.best_response(key) if kind in _LETTERED and isinstance(item_type, Selected) else ()
        records[pk] = own
    return records, unusable


def _coding(tree: str, path: list[str]) -> Record:
    """An item has every code on its path. `content_1` is the top of that path, `content_2` the next, and so on."""
    return {tree: tuple(path), **{f"{tree}_{depth}": code for depth, code in enumerate(path, 1)}} if path else {}


def _add_other_codes(bank: Bank, records: Mapping[int, Record]) -> None:
    paths = content_paths(bank)
    links = Item.other_codes.through.objects.filter(item__bank=bank).order_by("contentcode__code")
    held: dict[tuple[int, str], list[str]] = defaultdict(list)
    for item, tree, node in links.values_list("item", "contentcode__tree", "contentcode"):
        if item in records and tree != CONTENT_TREE:
            held[item, tree] += paths[node]
    for (item, tree), codes in held.items():
        records[item][tree] = tuple(codes)


def _add_history(bank: Bank, records: Mapping[int, Record], ignoring_forms: Collection[int]) -> None:
    """The published forms that scored each item, and its latest classical statistics."""
    entries = FormEntry.objects.filter(form__bank=bank, form__frozen_at__isnull=False).exclude(form__in=ignoring_forms)
    for item, form in (
        entries.exclude(role=ItemRole.PRETEST).order_by("form").values_list("revision__item", "form__code")
    ):
        if item in records:
            records[item]["form"] += (form,)
    statistics = ItemStatistics.objects.filter(administration__bank=bank).order_by("administration__held_on", "pk")
    for item, p, point_biserial in statistics.values_list("revision__item", "p", "corrected_point_biserial"):
        if item in records:
            records[item].update(p=p, point_biserial=point_biserial)
