"""Who has seen an item, from the audit trail and the item's authors."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Max, Min, Q
from django.http import HttpRequest, HttpResponse

from itembank.actors import Permission
from itembank.admin.audit import history_buttons
from itembank.admin.extensions import Content, register_page
from itembank.admin.pages import find_or_404, list_url, render_page
from itembank.admin.records import table_of
from itembank.models import Administration, AuditEvent, Form, Item, Pool
from itembank.reports.description import Link, Section, Table, Text

_SEEING = Q(action__startswith="view") | Q(action__startswith="export") | Q(action__startswith="print")
# Exports that hold no item's text or key.
_HARMLESS = ("export conversion table",)
_WHOLE_BANK = ("export items", "export bank")


def _holders(model: type[Form | Pool], item: Item) -> list[int]:
    return list(model.objects.filter(entries__revision__item=item).values_list("pk", flat=True))


def sightings(item: Item) -> Iterator[tuple[Any, ...]]:
    """Who, how, through what, how many times, and the first and last time."""
    whole_bank = Q(action__in=_WHOLE_BANK, at__gte=item.created_at)
    for kind, ids, condition in (
        ("item", [item.pk], _SEEING),
        ("form", _holders(Form, item), _SEEING),
        ("pool", _holders(Pool, item), _SEEING),
        ("bank", [item.bank_id], whole_bank),
    ):
        events = AuditEvent.objects.filter(condition, subject_type=kind, subject_id__in=map(str, ids))
        grouped = events.exclude(action__in=_HARMLESS).values_list("actor", "action", "subject")
        for who, action, subject, *when in grouped.annotate(Count("pk"), Min("at"), Max("at")):
            yield who, action, f"{kind} {subject}", *when
    written = item.revisions.exclude(author=None).values_list("author__username")
    for who, *when in written.annotate(Count("pk"), Min("created_at"), Max("created_at")):
        yield who, "write", f"item {item}", *when


def sightings_page(request: HttpRequest, pk: int) -> HttpResponse:
    item = find_or_404(request, Item.objects.all(), Permission.VIEW_AUDIT, pk=pk)
    found = sorted(sightings(item), key=lambda sighting: sighting[-1], reverse=True)
    people = sorted({who for who, *_ in found})
    rows = [(Link(who, list_url(AuditEvent, person=who)), *rest) for who, *rest in found]
    columns = ["Who", "How", "Through", "Times", "First (UTC)", "Last (UTC)"]
    note = "Exports and printouts of a form, pool or bank that holds the item count, whether or not it was read."
    forms, pools = _holders(Form, item), _holders(Pool, item)
    given = table_of("", Administration.objects.filter(Q(form__in=forms) | Q(exam__pools__in=pools)).distinct())
    content: list[Content] = [
        Text(f"Seen by {', '.join(people)}." if people else "Nobody has seen this item on the site."),
        Table("", columns, rows, note),
        *([Section("Administrations in which candidates may have seen it", given)] if given else []),
    ]
    buttons = history_buttons(request, item.bank, item)
    return render_page(request, f"Who has seen {item}?", content, parent=item, buttons=buttons)


register_page("items/<int:pk>/seen/", sightings_page, "item_sightings")
