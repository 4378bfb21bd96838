"""Parameter versions, and the columns in which other pages show them."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from itembank.admin.extensions import Content
from itembank.admin.filters import ChoiceFilter, RowFilter
from itembank.admin.pages import link_to, run_link
from itembank.admin.records import Badge, ListColumn, RecordAdmin
from itembank.models import Item, ParameterStatus, ParameterVersion, Run
from itembank.reports.description import Facts, Table, Text, Tone

_TONES: dict[str, Tone] = {
    ParameterStatus.CURRENT: "good",
    ParameterStatus.PROPOSED: "caution",
    ParameterStatus.HELD_BACK: "bad",
}


def difficulty(values: dict[str, float] | None) -> float | None:
    """b, or the mean of an item's steps."""
    locations = [value for name, value in (values or {}).items() if name[0] == "b"]
    return sum(locations) / len(locations) if locations else None


def _status(version: ParameterVersion) -> Badge:
    return Badge(version.get_status_display(), _TONES.get(version.status, "neutral"))


@admin.register(ParameterVersion)
class ParameterVersionAdmin(RecordAdmin[ParameterVersion]):
    intro = "Every estimate ever made, on the bank's scale (logistic, D=1). With steps, b is their mean."
    columns = [
        ListColumn("Version", lambda version: version),
        ListColumn("Bank", lambda version: version.revision.item.bank),
        ListColumn("Status", _status),
        ListColumn("Model", lambda version: version.model),
        ListColumn("a", lambda version: version.values.get("a")),
        ListColumn("b", lambda version: difficulty(version.values)),
        ListColumn("c", lambda version: version.values.get("c")),
        ListColumn("Responses", lambda version: version.responses, "responses"),
        ListColumn("Made", lambda version: version.created_at.date(), "pk"),
    ]
    filters = [
        ChoiceFilter("status", ParameterStatus.choices),
        RowFilter("run", Run, listed=False),
        RowFilter("item", Item, "revision__item", listed=False),
    ]
    search_fields = ["revision__item__code"]

    def loaded(self, rows: QuerySet[ParameterVersion]) -> QuerySet[Any]:
        return rows.select_related("revision__item__bank")

    def heading(self, version: ParameterVersion) -> str:
        return f"Parameters of {version}"

    def badge(self, version: ParameterVersion) -> Badge:
        return _status(version)

    def describe(self, request: HttpRequest, version: ParameterVersion) -> Iterator[Content]:
        if version.note:
            yield Text(version.note, "caution")
        yield Facts(
            [
                ("Item", link_to(version.revision.item)),
                ("Revision", version.revision.number),
                ("Model", version.model),
                ("Responses", version.responses),
                ("From", run_link(version.run_id)),
                *([("Inherited from", link_to(version.inherited_from))] if version.inherited_from else []),
            ]
        )
        rows = [(name, float(value), version.errors.get(name)) for name, value in sorted(version.values.items())]
        yield Table("Estimates", ["Parameter", "Estimate", "Standard error"], rows, "On the bank's scale, with D=1.")
