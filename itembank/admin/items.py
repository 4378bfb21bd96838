"""Items and their content codes."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import JSONField, OuterRef, QuerySet, Subquery
from django.http import Http404, HttpRequest
from django.template.loader import render_to_string

from itembank.actors import Actor
from itembank.admin.audit import history_buttons
from itembank.admin.extensions import Button, Content
from itembank.admin.filters import ChoiceFilter, RowFilter
from itembank.admin.pages import link_to, list_url, page_url
from itembank.admin.parameters import difficulty
from itembank.admin.records import Badge, ListColumn, RecordAdmin, count_of, table_of
from itembank.item_types import ITEM_TYPES
from itembank.item_types.marking import Marking
from itembank.models import (
    ContentCode,
    FormEntry,
    Item,
    ItemStatus,
    ParameterStatus,
    ParameterVersion,
    PoolEntry,
    Revision,
    ScoringRule,
)
from itembank.models.content import content_paths
from itembank.models.items import USABLE_STATUSES
from itembank.reports.description import Facts, Link, Section, Table, Text


class ContentFilter(RowFilter):
    def related(self, rows: QuerySet[Item], row: ContentCode) -> QuerySet[Item]:
        return rows.filter(content__in=_branch(row))


def _branch(code: ContentCode) -> QuerySet[ContentCode]:
    """A code and all those beneath it."""
    beneath = [pk for pk, path in content_paths(code.bank).items() if code.code in path]
    return code.bank.content_codes.filter(tree=code.tree, pk__in=beneath)


def _status(item: Item) -> Badge:
    if item.blocked_reason:
        return Badge("Blocked", "bad")
    return Badge(item.get_status_display(), "good" if item.status in USABLE_STATUSES else "neutral")


@admin.register(Item)
class ItemAdmin(RecordAdmin[Item]):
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
    filters = [ChoiceFilter("status", ItemStatus.choices), ContentFilter("content", ContentCode)]
    search_fields = ["code", "latest__stem"]
    ordering = ["bank_id", "code"]

    def loaded(self, rows: QuerySet[Item]) -> QuerySet[Any]:
        current = ParameterVersion.objects.filter(revision=OuterRef("live"), status=ParameterStatus.CURRENT)
        return rows.select_related("bank", "content", "latest").annotate(
            model_name=Subquery(current.values("model")), parameters=Subquery(current.values("values"), JSONField())
        )

    def badge(self, item: Item) -> Badge:
        return _status(item)

    def describe(self, request: HttpRequest, item: Any) -> Iterator[Content]:
        if item.blocked_reason:
            yield Text(f"Blocked: {item.blocked_reason}", "bad")
        facts = [
            ("Bank", link_to(item.bank)),
            ("Content", link_to(item.content)),
            ("Other codes", ", ".join(map(str, item.other_codes.all()))),
            ("Stimulus", item.stimulus),
            ("Model", item.model_name or "Not calibrated"),
            *sorted((name, float(value)) for name, value in (item.parameters or {}).items()),
            *item.attributes.items(),
        ]
        yield Facts([(label, value) for label, value in facts if value not in (None, "")])
        if item.latest:
            yield from _wording(request, item)

    def describe_last(self, request: HttpRequest, item: Item) -> Iterator[Content]:
        versions = ParameterVersion.objects.filter(revision__item=item)
        if history := table_of("", versions):
            yield Section("Parameter history", history)
        if use := [*_holders(item), *table_of("Enemies", item.enemies.all())]:
            yield Section("Use", use)
        yield Section("Revisions", [_revisions(item)])

    def buttons(self, request: HttpRequest, item: Item) -> list[Button]:
        return history_buttons(request, item.bank, item)


def _wording(request: HttpRequest, item: Item) -> Iterator[Content]:
    """The text and key of the revision asked for, or of the latest. Seeing either is audited."""
    revisions = {str(revision.number): revision for revision in item.revisions.all()}
    revision = revisions.get(request.GET["revision"]) if "revision" in request.GET else item.latest
    if revision is None:
        raise Http404
    if not (revision.stem or revision.key or revision.rationale):
        yield Text("This item's text is held elsewhere.")
        return
    Actor.of(request).record(item.bank, "view item", item, after={"revision": revision.number})
    rules = ScoringRule.objects.filter(revision__item=item, revision__generation=revision.generation).order_by("pk")
    marking, item_type = Marking(revision, rules.last()), ITEM_TYPES[revision.item_type]
    context = {
        "revision": revision,
        "stimulus": item.stimulus,
        "type": item_type.title,
        "keys": " or ".join(map(item_type.write_key, marking.keys)),
        "keyed": [option for key in marking.keys for option in key.get("correct", [])],
    }
    yield render_to_string("pages/wording.html", context)
    if marking.rule:
        rows = [
            (
                rule.created_at,
                rule.get_remedy_display(),
                " or ".join(map(item_type.write_key, rule.keys)),
                rule.reason,
                rule.made_by,
            )
            for rule in rules
        ]
        note = f"The last applies. The key as written was {item_type.write_key(revision.key)}." if revision.key else ""
        yield Table("Corrections to the key", ["Made (UTC)", "Remedy", "Key", "Reason", "By"], rows, note)


def _holders(item: Item) -> list[Table]:
    on_forms = FormEntry.objects.filter(revision__item=item).select_related("form", "revision")
    in_pools = PoolEntry.objects.filter(revision__item=item).select_related("pool", "revision")
    held: list[tuple[Any, Any]] = [*((each.form, each) for each in on_forms), *((each.pool, each) for each in in_pools)]
    rows = [
        (link_to(holder), type(holder).__name__, entry.get_role_display(), entry.revision.number, holder.frozen_at)
        for holder, entry in held
    ]
    return [Table("Forms and pools", ["Name", "Kind", "Role", "Revision", "Frozen (UTC)"], rows)] if rows else []


def _revisions(item: Item) -> Table:
    def row(revision: Revision) -> tuple[Any, ...]:
        link = Link(f"Revision {revision.number}", f"{page_url(item)}?revision={revision.number}")
        return link, revision.generation, revision.pk == item.live_id, revision.author, revision.created_at

    rows = list(map(row, item.revisions.select_related("author").order_by("-number")))
    note = "Revisions of one generation differ only editorially, and share responses and parameters."
    return Table("", ["Revision", "Generation", "Live", "Author", "Made (UTC)"], rows, note)


@admin.register(ContentCode)
class ContentCodeAdmin(RecordAdmin[ContentCode]):
    columns = [
        ListColumn("Code", str, "code"),
        ListColumn("Name", lambda code: code.name, "name"),
        ListColumn("Bank", lambda code: code.bank),
        ListColumn("Tree", lambda code: code.tree, "tree"),
        ListColumn("Under", lambda code: code.parent),
        ListColumn("Items", lambda code: code.item_count),
    ]
    search_fields = ["code", "name"]
    ordering = ["bank_id", "tree", "code"]

    def loaded(self, rows: QuerySet[ContentCode]) -> QuerySet[Any]:
        classified = count_of(Item.other_codes.through.objects.all(), "contentcode")
        return rows.select_related("bank", "parent").annotate(
            item_count=count_of(Item.objects.all(), "content") + classified
        )

    def heading(self, code: ContentCode) -> str:
        return f"{code} {code.name}".strip()

    def describe(self, request: HttpRequest, code: ContentCode) -> Iterator[Content]:
        count = Item.objects.filter(content__in=_branch(code)).count()
        items = Link(f"{count:,}", list_url(Item, content=code.pk))
        where = [("Bank", link_to(code.bank)), ("Tree", code.tree), ("Under", link_to(code.parent))]
        yield Facts([*where, ("Items here and beneath", items)])
        yield from table_of("Codes beneath", code.children.all(), without=["Bank", "Tree", "Under"])
        yield from table_of("Items", code.items.all()) or table_of("Items", code.classified_items.all())
