"""The list of items and an item's page. Writers and reviewers get their own items, and nothing of their use."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import parse_qsl

from django.contrib import admin
from django.db.models import JSONField, OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.urls import reverse

from itembank.actors import ANY_ROLE, Actor, Permission
from itembank.admin.audit import history_buttons
from itembank.admin.extensions import Button, Content
from itembank.admin.filters import Filter, typed
from itembank.admin.item_page import holders, revision_table, wording
from itembank.admin.pages import link_to, list_url, page_url
from itembank.admin.parameters import difficulty
from itembank.admin.records import Badge, ListColumn, RecordAdmin, table_of
from itembank.finding import text
from itembank.finding.filters import BY_MEASURES, FOR_EVERYONE, FOR_THOSE_WHO_SEE_THE_BANK
from itembank.finding.pages import BULK_ACTIONS, search_query
from itembank.item_types import ITEM_TYPES
from itembank.models import Bank, Item, ParameterStatus, ParameterVersion
from itembank.models.items import USABLE_STATUSES
from itembank.models.searches import SavedSearch
from itembank.rendering.markdown import excerpt
from itembank.reports.description import Block, Facts, Link, Section, Text
from itembank.visibility import visible_items
from itembank.writing.similar import record_glimpses

_EXCERPT_LENGTH = 110


def _status(item: Item) -> Badge:
    if item.blocked_reason:
        return Badge("Blocked", "bad")
    return Badge(item.get_status_display(), "good" if item.status in USABLE_STATUSES else "neutral")


def _excerpt(item: Item) -> str:
    return excerpt(item.latest.stem, _EXCERPT_LENGTH) if item.latest else ""


def _shows_text(request: HttpRequest) -> bool:
    return bool(typed(request, "q") or typed(request, "text"))


def _banks(request: HttpRequest, *permissions: Permission) -> set[int]:
    return set(Actor.of(request).restrict_to_any(Bank.objects.all(), permissions).values_list("pk", flat=True))


@admin.register(Item)
class ItemAdmin(RecordAdmin[Item]):
    audience = ANY_ROLE
    list_template = "finding/items.html"
    columns = [
        ListColumn("Item", str, "code"),
        ListColumn("Bank", lambda item: item.bank),
        ListColumn("Status", _status, "status"),
        ListColumn("Content", lambda item: item.content, "content__code"),
        ListColumn("Type", lambda item: item.latest and ITEM_TYPES[item.latest.item_type].title),
        ListColumn("Model", lambda item: item.model_name),
        ListColumn("a", lambda item: (item.parameters or {}).get("a")),
        ListColumn("b", lambda item: difficulty(item.parameters)),
    ]
    filters = [*FOR_EVERYONE, *FOR_THOSE_WHO_SEE_THE_BANK]
    ordering = ["bank_id", "code"]

    def visible(self, actor: Actor) -> QuerySet[Item]:
        return visible_items(actor)

    def search(self, rows: QuerySet[Item], words: str) -> QuerySet[Item]:
        return text.search(rows, words)

    def loaded(self, rows: QuerySet[Item]) -> QuerySet[Any]:
        current = ParameterVersion.objects.filter(revision=OuterRef("live"), status=ParameterStatus.CURRENT)
        return rows.select_related("bank", "content", "latest").annotate(
            model_name=Subquery(current.values("model")), parameters=Subquery(current.values("values"), JSONField())
        )

    def pageable(self, request: HttpRequest, ids: QuerySet[Any]) -> Any:
        """Reading every id costs less than searching or filtering twice, once to count and once for the page."""
        costly = typed(request, "q") or any(each.chosen(request) for each in BY_MEASURES)
        return list(ids) if costly else ids

    def _sees_whole_banks(self, request: HttpRequest) -> bool:
        """Whether the list is free of items that the person sees only as their writer or reviewer."""
        narrow = _banks(request, *ANY_ROLE) - (whole := _banks(request, Permission.VIEW))
        return not narrow or typed(request, "bank") in map(str, whole)

    def filters_for(self, request: HttpRequest) -> Sequence[Filter]:
        every = super().filters_for(request)
        return every if self._sees_whole_banks(request) else [every[0], *FOR_EVERYONE]

    def columns_for(self, request: HttpRequest) -> Sequence[ListColumn]:
        code, bank, status, content, kind, *measures = self.columns
        if not self._sees_whole_banks(request):
            bank, measures = ListColumn("Bank", lambda item: item.bank.code), []
            content = ListColumn("Content", lambda item: str(item.content or ""), content.sort)
        opening = [ListColumn("Text", _excerpt)] if _shows_text(request) else []
        return [
            code,
            *opening,
            *([bank] if len(_banks(request, *ANY_ROLE)) > 1 else []),
            status,
            content,
            kind,
            *measures,
        ]

    def list_buttons(self, request: HttpRequest) -> Iterator[Button]:
        query = request.GET.dict()
        if query.pop("text", ""):
            yield Button("Hide text", list_url(Item, **query))
        elif not _shows_text(request):
            yield Button("Show text", list_url(Item, **query, text=1))

    def list_context(self, request: HttpRequest, rows: Sequence[Item]) -> dict[str, Any]:
        actor, query = Actor.of(request), search_query(request)
        shown = defaultdict(list)
        for item in rows:
            if _shows_text(request) and item.latest and item.latest.stem:
                shown[item.bank].append(item)
        for bank, items in shown.items():
            record_glimpses(actor, bank, items)
        searches = list(SavedSearch.objects.filter(owner=actor.user))
        return {
            "searches": searches,
            "search_query": query,
            "search_fields": parse_qsl(query),
            "current_search": next((each for each in searches if each.query == query), None),
            "bulk_actions": BULK_ACTIONS if _banks(request, Permission.EDIT_ITEMS) else {},
        }

    def badge(self, item: Item) -> Badge:
        return _status(item)

    def describe(self, request: HttpRequest, item: Any) -> Iterator[Content]:
        sees_bank = Actor.of(request).can(Permission.VIEW, item.bank)
        if item.blocked_reason and sees_bank:
            yield Text(f"Blocked: {item.blocked_reason}", "bad")
        content = f"{item.content} {item.content.name}" if item.content else None
        facts = [
            ("Bank", link_to(item.bank) if sees_bank else item.bank.code),
            ("Content", Link(content, page_url(item.content)) if content and sees_bank else content),
            ("Other codes", ", ".join(map(str, item.other_codes.all()))),
            (
                "Stimulus",
                item.stimulus and Link(item.stimulus.code, list_url(Item, stimulus=item.stimulus_id))
                if sees_bank
                else item.stimulus,
            ),
            *item.attributes.items(),
        ]
        if sees_bank:
            facts += [("Variant of", link_to(item.variant_of)), ("Model", item.model_name or "Not calibrated")]
            facts += sorted((name, float(value)) for name, value in (item.parameters or {}).items())
        yield Facts([(label, value) for label, value in facts if value not in (None, "")])
        if item.latest:
            yield from wording(request, item)

    def describe_last(self, request: HttpRequest, item: Item) -> Iterator[Content]:
        if Actor.of(request).can(Permission.VIEW, item.bank):
            if history := table_of("", ParameterVersion.objects.filter(revision__item=item)):
                yield Section("Parameter history", history)
            related = [*table_of("Enemies", item.enemies.all()), *table_of("Variants", item.variants.all())]
            held: list[Block] = [*holders(item)]
            yield Section("Use", [*(held or [Text("No form or pool holds this item.")]), *related])
        yield Section("Revisions", [revision_table(item)])

    def buttons(self, request: HttpRequest, item: Item) -> Iterator[Button]:
        for button in history_buttons(request, item.bank, item):
            yield Button(button.label, button.url, menu="Audit")
            yield Button("Who has seen it?", reverse("admin:item_sightings", args=[item.pk]), menu="Audit")
