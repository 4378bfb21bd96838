"""Forms and pools."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from itembank.admin.extensions import Content
from itembank.admin.filters import RowFilter
from itembank.admin.pages import link_to, run_link
from itembank.admin.parameters import difficulty
from itembank.admin.records import Badge, ListColumn, RecordAdmin, count_of, table_of
from itembank.links import item_links
from itembank.models import Bank, Exam, Form, FormEntry, ItemRole, Pool, PoolEntry
from itembank.reports.description import Facts, Section, Table


def _state(item_set: Form | Pool) -> Badge:
    if isinstance(item_set, Pool) and item_set.is_active:
        return Badge("Active", "good")
    return Badge("Frozen") if item_set.frozen_at else Badge("Draft", "caution")


_SHARED_COLUMNS = [
    ListColumn("State", _state),
    ListColumn("Items", lambda item_set: item_set.item_count),
    ListColumn("Frozen (UTC)", lambda item_set: item_set.frozen_at, "frozen_at"),
]


def _facts(item_set: Any, *owners: tuple[str, Any]) -> Facts:
    roles = Counter(item_set.entries.values_list("role", flat=True))
    facts = [
        *owners,
        *((f"{role.label} items", roles[role]) for role in ItemRole),
        ("Assembled by", run_link(item_set.run_id)),
        ("Frozen (UTC)", item_set.frozen_at),
        ("Content hash (SHA-256)", item_set.content_hash),
    ]
    return Facts([fact for fact in facts if fact[1]])


def _entries(item_set: Form | Pool, bank: Bank) -> Section:
    fields = (
        "revision__item__code",
        "revision__number",
        "role",
        "content_path",
        "parameters__model",
        "parameters__values",
    )
    entries = list(item_set.entries.values_list(*fields))
    links = item_links(bank, [entry[0] for entry in entries])
    rows = []
    for position, (code, revision, role, path, model, values) in enumerate(entries, 1):
        parameters = (values.get("a"), difficulty(values), values.get("c")) if values else (None, None, None)
        rows.append((position, links[code], revision, role, " / ".join(path), model, *parameters))
    columns = ["Position", "Item", "Revision", "Role", "Content", "Model", "a", "b", "c"]
    note = "As they were when it was frozen. With steps, b is their mean." if item_set.frozen_at else ""
    return Section("Items", [Table("", columns, rows, note)])


@admin.register(Form)
class FormAdmin(RecordAdmin[Form]):
    intro = "Fixed tests. A frozen form never changes."
    columns = [ListColumn("Form", str, "code"), ListColumn("Bank", lambda form: form.bank), *_SHARED_COLUMNS]

    def loaded(self, rows: QuerySet[Form]) -> QuerySet[Any]:
        return rows.select_related("bank").annotate(item_count=count_of(FormEntry.objects.all(), "form"))

    def badge(self, form: Form) -> Badge:
        return _state(form)

    def describe(self, request: HttpRequest, form: Form) -> Iterator[Content]:
        yield _facts(form, ("Bank", link_to(form.bank)))

    def describe_last(self, request: HttpRequest, form: Form) -> Iterator[Content]:
        yield _entries(form, form.bank)
        if given := table_of("", form.administrations.all()):
            yield Section("Administrations", given)


@admin.register(Pool)
class PoolAdmin(RecordAdmin[Pool]):
    intro = "The items that an adaptive exam draws from for a time."
    columns = [
        ListColumn("Pool", str, "code"),
        ListColumn("Exam", lambda pool: pool.exam, "exam__code"),
        ListColumn("Bank", lambda pool: pool.exam.bank),
        *_SHARED_COLUMNS,
    ]
    filters = [RowFilter("exam", Exam)]
    ordering = ["exam_id", "pk"]

    def loaded(self, rows: QuerySet[Pool]) -> QuerySet[Any]:
        return rows.select_related("exam__bank").annotate(item_count=count_of(PoolEntry.objects.all(), "pool"))

    def badge(self, pool: Pool) -> Badge:
        return _state(pool)

    def describe(self, request: HttpRequest, pool: Pool) -> Iterator[Content]:
        yield _facts(pool, ("Exam", link_to(pool.exam)), ("Bank", link_to(pool.exam.bank)))

    def describe_last(self, request: HttpRequest, pool: Pool) -> Iterator[Content]:
        yield _entries(pool, pool.exam.bank)
