"""Content codes. A bank's tree of them is edited in `itembank.finding.tree_pages`."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from itembank.actors import Actor
from itembank.admin.extensions import Button, Content
from itembank.admin.pages import link_to, list_url
from itembank.admin.records import ListColumn, RecordAdmin, count_of, table_of
from itembank.finding.trees import in_branch
from itembank.models import Bank, ContentCode, Item
from itembank.reports.description import Facts, Link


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

    def list_buttons(self, request: HttpRequest) -> Iterator[Button]:
        for bank in Actor.of(request).restrict(Bank.objects.all()):
            yield Button(bank.code, reverse("admin:content_tree", args=[bank.code]), menu="Content tree")

    def heading(self, code: ContentCode) -> str:
        return f"{code} {code.name}".strip()

    def describe(self, request: HttpRequest, code: ContentCode) -> Iterator[Content]:
        count = in_branch(Item.objects.all(), code).count()
        items = Link(f"{count:,}", list_url(Item, content=code.pk))
        where = [("Bank", link_to(code.bank)), ("Tree", code.tree), ("Under", link_to(code.parent))]
        yield Facts([*where, ("Items here and beneath", items)])
        yield from table_of("Codes beneath", code.children.all(), without=["Bank", "Tree", "Under"])
        yield from table_of("Items", code.items.all()) or table_of("Items", code.classified_items.all())
