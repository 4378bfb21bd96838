"""The list and the read-only page that every kind of record has."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Count, Model, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import capfirst

from itembank.actors import Actor, Permission
from itembank.admin.extensions import BUTTONS, PANELS, Button, Content
from itembank.admin.filters import Filter, RowFilter, with_id
from itembank.admin.pages import find_or_404, link_to, list_link, page_url, render_page
from itembank.errors import Forbidden
from itembank.models import Bank
from itembank.reports.description import Link, Table, Tone
from itembank.reports.html import is_numeric, value_html

Row = TypeVar("Row", bound=Model)

PAGE_SIZE = 50
MOST_RELATED = 200


@dataclass(frozen=True)
class Badge:
    text: str
    tone: Tone = "neutral"

    def __str__(self) -> str:
        return self.text

    def __html__(self) -> SafeString:
        return format_html('<span class="ib-badge ib-{}">{}</span>', self.tone, self.text)


@dataclass(frozen=True)
class ListColumn:
    """`sort` is the field by which the list can be ordered. A value that is a record becomes a link to its page."""

    title: str
    value: Callable[[Any], Any]
    sort: str = ""

    def cell(self, row: Model) -> Any:
        value = self.value(row)
        return link_to(value) if isinstance(value, Model) else value


def count_of(rows: QuerySet[Any], parent: str) -> Coalesce:
    """An annotation: how many of `rows` have this row as their `parent`."""
    counts = rows.filter(**{parent: OuterRef("pk")}).order_by().values(parent).annotate(count=Count("*"))
    return Coalesce(Subquery(counts.values("count")), 0)


class RecordAdmin(admin.ModelAdmin[Row], Generic[Row]):
    """Nothing is edited here: changes go through actions, from pages of their own."""

    permission: ClassVar[Permission] = Permission.VIEW
    intro: ClassVar[str] = ""
    columns: ClassVar[Sequence[ListColumn]]
    filters: ClassVar[Sequence[Filter]] = ()
    search_fields = ["code"]
    ordering = ["-pk"]

    def loaded(self, rows: QuerySet[Row]) -> QuerySet[Row]:
        """Join and annotate what the columns show, and leave out what is large."""
        return rows

    def list_buttons(self, request: HttpRequest) -> Iterable[Button]:
        return []

    def heading(self, row: Row) -> str:
        return str(row)

    def badge(self, row: Row) -> Badge | None:
        return None

    def describe(self, request: HttpRequest, row: Row) -> Iterable[Content]:
        return []

    def describe_last(self, request: HttpRequest, row: Row) -> Iterable[Content]:
        """What comes after the panels that other apps add."""
        return []

    def buttons(self, request: HttpRequest, row: Row) -> Iterable[Button]:
        return []

    def get_urls(self) -> list[URLPattern]:
        name, guarded = f"itembank_{self.opts.model_name}", self.admin_site.admin_view
        return [
            path("", guarded(self.list_view), name=f"{name}_changelist"),
            path("<str:pk>/change/", guarded(self.record_view), name=f"{name}_change"),
        ]

    def of_banks(self, banks: QuerySet[Bank]) -> QuerySet[Row]:
        return self.model._default_manager.filter(**{f"{self.model.bank_path}__in": banks})  # type: ignore[attr-defined]

    def search(self, rows: QuerySet[Row], words: str) -> QuerySet[Row]:
        return rows.filter(Q(*((f"{name}__icontains", words) for name in self.search_fields), _connector=Q.OR))

    def record_view(self, request: HttpRequest, pk: str) -> HttpResponse:
        row = find_or_404(request, with_id(self.loaded(self.model._default_manager.all()), pk), self.permission)
        content = [
            *self.describe(request, row),
            *(part for panel in PANELS[self.model] for part in panel(request, row)),
            *self.describe_last(request, row),
        ]
        buttons = [*self.buttons(request, row), *(part for add in BUTTONS[self.model] for part in add(request, row))]
        context = {"trail": [list_link(self.model)], "badge": _cell_html(self.badge(row))}
        return render_page(request, self.heading(row), content, buttons=buttons, context=context)

    def list_view(self, request: HttpRequest) -> HttpResponse:
        actor, bank_filter = Actor.of(request), RowFilter("bank", Bank, permission=self.permission)
        banks = bank_filter.rows(request)
        if not actor.runs_the_site and not banks.exists():
            raise Forbidden(f"{actor.name} may not {self.permission.value}.")
        rows = self.of_banks(with_id(banks, request.GET["bank"]) if request.GET.get("bank") else banks)
        for each in self.filters:
            if value := request.GET.get(each.name):
                rows = each.narrow(request, rows, value)
        if words := request.GET.get("q", "").strip():
            rows = self.search(rows, words)
        # Only ids are sorted and paged, so that joins and counts are made for one page's rows alone.
        ids = rows.order_by(*self._order(request)).values_list("pk", flat=True)
        page = Paginator(ids, PAGE_SIZE).get_page(request.GET.get("page"))
        context = {
            "intro": self.intro,
            "page": page,
            "filters": [
                (each.name, list(each.options(request)), request.GET.get(each.name))
                for each in [bank_filter, *self.filters]
            ],
            **self._grid(request, self._fetch(list(page))),
        }
        buttons = list(self.list_buttons(request))
        title = capfirst(str(self.opts.verbose_name_plural))
        return render_page(request, title, buttons=buttons, template="pages/list.html", context=context)

    def _order(self, request: HttpRequest) -> Sequence[str]:
        asked = request.GET.get("sort", "")
        sortable = {column.sort for column in self.columns if column.sort}
        return [asked, "pk"] if asked.removeprefix("-") in sortable else self.ordering

    def _fetch(self, ids: Sequence[Any]) -> list[Row]:
        found = self.loaded(self.model._default_manager.all()).in_bulk(ids)
        return [found[pk] for pk in ids if pk in found]

    def _cells(self, row: Row) -> list[Any]:
        first, *others = self.columns
        return [Link(str(first.value(row)), page_url(row)), *(column.cell(row) for column in others)]

    def _grid(self, request: HttpRequest, rows: Sequence[Row]) -> dict[str, Any]:
        cells = list(map(self._cells, rows))
        numeric = [is_numeric(row[index] for row in cells) for index in range(len(self.columns))]
        sort = request.GET.get("sort")
        headings = [
            {
                "title": column.title,
                "numeric": right,
                "order": {column.sort: "ascending", f"-{column.sort}": "descending"}.get(sort or "none"),
                "next_sort": column.sort and (f"-{column.sort}" if sort == column.sort else column.sort),
            }
            for column, right in zip(self.columns, numeric, strict=True)
        ]
        return {"headings": headings, "rows": [zip(map(_cell_html, row), numeric, strict=True) for row in cells]}

    def table(self, title: str, rows: QuerySet[Row], *, without: Sequence[str]) -> Table:
        """The first of these rows, with their list's columns, for another record's page."""
        shown = self._fetch(list(rows.order_by(*self.ordering).values_list("pk", flat=True)[: MOST_RELATED + 1]))
        kept = [index for index, column in enumerate(self.columns) if column.title not in without]
        cells = [[row[index] for index in kept] for row in map(self._cells, shown[:MOST_RELATED])]
        note = f"The first {MOST_RELATED} are shown." if len(shown) > MOST_RELATED else ""
        return Table(title, [self.columns[index].title for index in kept], cells, note)


def _cell_html(value: Any) -> str:
    return mark_safe(value_html(value))


def table_of(title: str, rows: QuerySet[Any], *, without: Sequence[str] = ("Bank",)) -> list[Table]:
    """A table of related records, or nothing if there are none."""
    records: Any = admin.site.get_model_admin(rows.model)
    table = records.table(title, rows, without=without)
    return [table] if table.rows else []
