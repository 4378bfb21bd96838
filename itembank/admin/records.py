"""The list and the read-only page that every kind of record has."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Count, Model, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import capfirst

from itembank.actors import Actor, Permission
from itembank.admin.extensions import BUTTONS, PANELS, Addition, Button, Content
from itembank.admin.filters import Filter, RowFilter, typed, with_id
from itembank.admin.pages import link_to, list_link, page_url, render_page
from itembank.errors import Forbidden
from itembank.models import Bank
from itembank.reports.description import Link, Table, Tone
from itembank.reports.html import is_numeric, value_html

PAGE_SIZE = 50
MOST_RELATED = 200
FILTERS_SHOWN = 4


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


class RecordAdmin[Row: Model](admin.ModelAdmin[Row]):
    """Nothing is edited here: changes go through actions, from pages of their own."""

    permission: ClassVar[Permission] = Permission.VIEW
    # Other permissions that open the pages, for the rows that `visible` gives.
    audience: ClassVar[Sequence[Permission]] = ()
    list_template: ClassVar[str] = "pages/list.html"
    intro: ClassVar[str] = ""
    columns: ClassVar[Sequence[ListColumn]]
    filters: ClassVar[Sequence[Filter]] = ()
    search_fields = ["code"]
    ordering = ["-pk"]

    def visible(self, actor: Actor) -> QuerySet[Row]:
        return self.of_banks(actor.restrict(Bank.objects.all(), self.permission))

    def columns_for(self, request: HttpRequest) -> Sequence[ListColumn]:
        return self.columns

    def filters_for(self, request: HttpRequest) -> Sequence[Filter]:
        return [RowFilter("bank", Bank, permission=self.permission, audience=self.audience), *self.filters]

    def list_context(self, request: HttpRequest, rows: Sequence[Row]) -> dict[str, Any]:
        """What a `list_template` of its own needs."""
        return {}

    def loaded(self, rows: QuerySet[Row]) -> QuerySet[Row]:
        """Join and annotate what the columns show, and leave out what is large."""
        return rows

    def pageable(self, request: HttpRequest, ids: QuerySet[Any]) -> Any:
        """The ids that are counted, and from which a page is cut."""
        return ids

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
        actor, asked = Actor.of(request), with_id(self.model._default_manager.all(), pk)
        row = with_id(self.loaded(self.visible(actor)), pk).first()
        sees_bank = actor.restrict(asked).exists()
        if row is None:
            raise Forbidden(f"{actor.name} may not {self.permission.value} here.") if sees_bank else Http404

        def added(additions: Iterable[Addition[Any]]) -> list[Any]:
            return [part for each in additions if sees_bank or each.everyone for part in each.parts(request, row)]

        content = [*self.describe(request, row), *added(PANELS[self.model]), *self.describe_last(request, row)]
        buttons = [*self.buttons(request, row), *added(BUTTONS[self.model])]
        context = {"trail": [list_link(self.model)], "badge": _cell_html(self.badge(row))}
        return render_page(request, self.heading(row), content, buttons=buttons, context=context)

    def matching(self, request: HttpRequest) -> QuerySet[Row]:
        """The rows that the search and filters in the address leave."""
        actor, (bank_filter, *filters) = Actor.of(request), self.filters_for(request)
        banks = actor.restrict_to_any(Bank.objects.all(), [self.permission, *self.audience])
        if not actor.runs_the_site and not banks.exists():
            raise Forbidden(f"{actor.name} may not {self.permission.value}.")
        rows = self.visible(actor)
        if bank := bank_filter.chosen(request):
            rows &= self.of_banks(with_id(banks, bank))
        for each in filters:
            if value := each.chosen(request):
                rows = each.narrow(request, rows, value)
        if words := typed(request, "q"):
            rows = self.search(rows, words)
        return rows

    def list_view(self, request: HttpRequest) -> HttpResponse:
        columns = self.columns_for(request)
        # Only ids are sorted and paged, so that joins and counts are made for one page's rows alone.
        ids = self.matching(request).order_by(*self._order(request, columns)).values_list("pk", flat=True)
        page = Paginator(self.pageable(request, ids), PAGE_SIZE).get_page(request.GET.get("page"))
        rows = self._fetch(list(page))
        controls = [control for each in self.filters_for(request) if (control := each.control(request))]
        context = {
            "intro": self.intro,
            "page": page,
            "filters": controls[:FILTERS_SHOWN],
            "more_filters": controls[FILTERS_SHOWN:],
            "more_chosen": any(control.chosen for control in controls[FILTERS_SHOWN:]),
            **_grid(request, columns, rows),
            **self.list_context(request, rows),
        }
        buttons = list(self.list_buttons(request))
        title = capfirst(str(self.opts.verbose_name_plural))
        return render_page(request, title, buttons=buttons, template=self.list_template, context=context)

    def _order(self, request: HttpRequest, columns: Sequence[ListColumn]) -> Sequence[Any]:
        asked = request.GET.get("sort", "")
        sortable = {column.sort for column in columns if column.sort}
        return [asked, "pk"] if asked.removeprefix("-") in sortable else self.ordering

    def _fetch(self, ids: Sequence[Any]) -> list[Row]:
        found = self.loaded(self.model._default_manager.all()).in_bulk(ids)
        return [found[pk] for pk in ids if pk in found]

    def table(self, title: str, rows: QuerySet[Row], *, without: Sequence[str]) -> Table:
        """The first of these rows, with their list's columns, for another record's page."""
        shown = self._fetch(list(rows.order_by(*self.ordering).values_list("pk", flat=True)[: MOST_RELATED + 1]))
        kept = [index for index, column in enumerate(self.columns) if column.title not in without]
        cells = [
            [row[index] for index in kept] for row in (_cells(self.columns, each) for each in shown[:MOST_RELATED])
        ]
        note = f"The first {MOST_RELATED} are shown." if len(shown) > MOST_RELATED else ""
        return Table(title, [self.columns[index].title for index in kept], cells, note)


def _cells(columns: Sequence[ListColumn], row: Model) -> list[Any]:
    first, *others = columns
    return [Link(str(first.value(row)), page_url(row)), *(column.cell(row) for column in others)]


def _grid(request: HttpRequest, columns: Sequence[ListColumn], rows: Sequence[Model]) -> dict[str, Any]:
    cells = [_cells(columns, row) for row in rows]
    numeric = [is_numeric(row[index] for row in cells) for index in range(len(columns))]
    sort = request.GET.get("sort")
    headings = [
        {
            "title": column.title,
            "numeric": right,
            "order": {column.sort: "ascending", f"-{column.sort}": "descending"}.get(sort or "none"),
            "next_sort": column.sort and (f"-{column.sort}" if sort == column.sort else column.sort),
        }
        for column, right in zip(columns, numeric, strict=True)
    ]
    lines = [zip(map(_cell_html, line), numeric, strict=True) for line in cells]
    return {"headings": headings, "rows": list(zip(rows, lines, strict=True))}


def _cell_html(value: Any) -> str:
    return mark_safe(value_html(value))


def table_of(title: str, rows: QuerySet[Any], *, without: Sequence[str] = ("Bank",)) -> list[Table]:
    """A table of related records, or nothing if there are none."""
    records: Any = admin.site.get_model_admin(rows.model)
    table = records.table(title, rows, without=without)
    return [table] if table.rows else []
