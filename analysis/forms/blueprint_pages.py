"""The lists of blueprints and writing needs, and the blueprint editor."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from analysis import assembly
from analysis.assembly.blueprint import COLUMNS, TYPES
from analysis.forms import blueprints
from analysis.forms.drafts import current_catalogue
from analysis.forms.kinds import FORM_ASSEMBLY, SHORTFALLS
from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button, Content
from itembank.admin.filters import RowFilter
from itembank.admin.pages import (
    bound,
    download,
    find_or_404,
    form_page,
    link_to,
    page_url,
    render_page,
    run_link,
    start_buttons,
)
from itembank.admin.records import Badge, ListColumn, RecordAdmin, table_of
from itembank.errors import Refusal
from itembank.models import Bank, Blueprint, WritingNeed
from itembank.reports.description import Facts, Section, Table

_FIRST_ROW = ["Length", "count", "", "", "50", "50", "yes"]


@admin.register(Blueprint)
class BlueprintAdmin(RecordAdmin[Blueprint]):
    intro = "What a form must be. Forms are assembled from a blueprint, and checked against it."
    columns = [
        ListColumn("Blueprint", str, "code"),
        ListColumn("Bank", lambda blueprint: blueprint.bank),
        ListColumn("Constraints", lambda blueprint: len(blueprint.rows)),
        ListColumn("Changed (UTC)", lambda blueprint: blueprint.changed_at, "changed_at"),
    ]

    def loaded(self, rows: QuerySet[Blueprint]) -> QuerySet[Blueprint]:
        return rows.select_related("bank")

    def list_buttons(self, request: HttpRequest) -> Iterator[Button]:
        if Actor.of(request).restrict(Bank.objects.all(), Permission.ASSEMBLE).exists():
            yield Button("New blueprint", reverse("admin:new_blueprint"), primary=True)

    def buttons(self, request: HttpRequest, blueprint: Blueprint) -> Iterator[Button]:
        yield from start_buttons(request, blueprint.bank, FORM_ASSEMBLY, "Assemble forms", blueprint=blueprint.code)
        yield from start_buttons(request, blueprint.bank, SHORTFALLS, "Find shortfalls", blueprint=blueprint.code)
        if Actor.of(request).can(Permission.ASSEMBLE, blueprint.bank):
            yield Button("Edit", reverse("admin:edit_blueprint", args=[blueprint.bank_id], query={"code": blueprint}))
            yield Button("Start an empty form", reverse("admin:new_form", args=[blueprint.pk]))
        yield Button("Download", reverse("admin:blueprint_file", args=[blueprint.pk]))

    def describe(self, request: HttpRequest, blueprint: Blueprint) -> Iterator[Content]:
        yield Facts([("Bank", link_to(blueprint.bank)), ("Changed (UTC)", blueprint.changed_at)])
        yield Section("Constraints", [Table("", [name.title() for name in COLUMNS], blueprints.cells_of(blueprint))])
        for title, rows in (("Forms", blueprint.forms.all()), ("Writing needs", _current(blueprint.writing_needs))):
            if table := table_of("", rows):
                yield Section(title, table)


@admin.register(WritingNeed)
class WritingNeedAdmin(RecordAdmin[WritingNeed]):
    intro = "What the bank lacks, from each blueprint's latest search for shortfalls."
    columns = [
        ListColumn("Content", lambda need: need.content or "Any", "content"),
        ListColumn("Blueprint", lambda need: need.blueprint),
        ListColumn("Difficulty", lambda need: f"{need.min_difficulty:g} to {need.max_difficulty:g}", "min_difficulty"),
        ListColumn("Also", lambda need: "; ".join(need.conditions)),
        ListColumn("Needed", lambda need: need.needed, "needed"),
        ListColumn("To write", lambda need: need.to_write, "to_write"),
    ]
    filters = [RowFilter("blueprint", Blueprint)]
    search_fields = ["content"]
    ordering = ["blueprint_id", "pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[WritingNeed]:
        return _current(super().get_queryset(request))

    def loaded(self, rows: QuerySet[WritingNeed]) -> QuerySet[WritingNeed]:
        return rows.select_related("blueprint")

    def badge(self, need: WritingNeed) -> Badge | None:
        return None if need.is_current else Badge("Superseded", "caution")

    def describe(self, request: HttpRequest, need: WritingNeed) -> Iterator[Content]:
        yield Facts([*((column.title, column.cell(need)) for column in self.columns), ("Run", run_link(need.run_id))])


def _current(needs: Any) -> QuerySet[WritingNeed]:
    return needs.filter(is_current=True)


class NewBlueprintForm(forms.Form):
    bank = forms.ModelChoiceField(Bank.objects.none(), empty_label=None)
    code = forms.CharField(max_length=100)
    table = forms.FileField(
        required=False,
        help_text=f"A CSV file or workbook with the columns {', '.join(COLUMNS)}. With none, you type it.",
    )

    def __init__(self, *args: Any, actor: Actor, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["bank"].queryset = actor.restrict(Bank.objects.all(), Permission.ASSEMBLE)  # type: ignore[attr-defined]


class RowsForm(forms.Form):
    """The editor's script sends the whole table as one field, since a request may hold only a thousand."""

    rows = forms.JSONField(required=False)

    def records(self) -> list[dict[str, Any]]:
        rows = (self.cleaned_data["rows"] or []) if self.is_valid() else None
        if not isinstance(rows, list) or not all(isinstance(row, list) and len(row) == len(COLUMNS) for row in rows):
            raise Refusal("The table did not arrive whole. Reload the page.")
        return [dict(zip(COLUMNS, row, strict=True)) for row in rows]


def new_blueprint(request: HttpRequest) -> HttpResponse:
    actor = Actor.of(request)
    actor.require_somewhere(Permission.ASSEMBLE)

    def start(form: NewBlueprintForm) -> Blueprint | str:
        bank, code, table = (form.cleaned_data[name] for name in ("bank", "code", "table"))
        if bank.blueprints.filter(code=code).exists():
            raise Refusal(f"{bank} already has a blueprint {code!r}. Edit that one, or choose another code.")
        if table:
            return blueprints.import_blueprint(actor, bank, code, table)[0]
        return reverse("admin:edit_blueprint", args=[bank.pk], query={"code": code})

    return form_page(request, "New blueprint", bound(request, NewBlueprintForm, actor=actor), start, submit="Continue")


def edit_blueprint(request: HttpRequest, pk: int) -> HttpResponse:
    bank = find_or_404(request, Bank.objects.all(), Permission.ASSEMBLE, pk=pk)
    code = request.GET.get("code", "")
    stored = bank.blueprints.filter(code=code).first()
    rows, refusal = blueprints.cells_of(stored) if stored else [_FIRST_ROW], None
    if request.method == "POST":
        records = RowsForm(request.POST).records()
        try:
            saved, _ = blueprints.save_blueprint(
                Actor.of(request), bank, code, records, lines=range(1, len(records) + 1)
            )
            return redirect(page_url(saved))
        except Refusal as refused:
            rows, refusal = [list(record.values()) for record in records], refused
    context = {"bank": bank, "rows": rows, "types": TYPES, "refusal": refusal, "back": page_url(stored or bank)}
    title = f"Edit {code}" if stored else f"New blueprint {code}"
    return render_page(request, title, parent=stored or bank, template="forms/blueprint_editor.html", context=context)


@require_POST
def preview_blueprint(request: HttpRequest, pk: int) -> JsonResponse:
    """For each row, its problem or how many items it covers; and the attributes that conditions can use."""
    catalogue = current_catalogue(find_or_404(request, Bank.objects.all(), Permission.ASSEMBLE, pk=pk))
    notes = [_note(record, catalogue) for record in RowsForm(request.POST).records()]
    return JsonResponse({"notes": notes, "attributes": catalogue.names})


def _note(record: dict[str, Any], catalogue: assembly.Catalogue) -> dict[str, Any]:
    try:
        alone = assembly.Blueprint.from_records([record])
        covered, lacking = assembly.coverage(alone.constraints[0], catalogue) if alone.constraints else (None, None)
    except Refusal as refusal:
        return {"tone": "bad", "text": "; ".join(problem.reason for problem in refusal.problems) or refusal.message}
    if covered is None or lacking is None or record["type"] in ("order", "overlap"):
        return {"tone": "neutral", "text": ""}
    constraint = alone.constraints[0]
    short = constraint.type in ("count", "anchor", "pretest") and covered.sum() < constraint.limits[0]
    gaps = f"; {lacking.sum():,} lack an attribute and are left out" if lacking.any() else ""
    return {"tone": "caution" if short or gaps or not covered.any() else "neutral", "text": f"{covered.sum():,}{gaps}"}


def download_blueprint(request: HttpRequest, pk: int) -> FileResponse:
    blueprint = find_or_404(request, Blueprint.objects.all(), pk=pk)
    contents = blueprints.export_blueprint(Actor.of(request), blueprint, "blueprint.csv")
    return download(f"{blueprint.code}.csv", contents)
