"""The editor of a bank's trees of codes."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import FileResponse, HttpRequest, HttpResponse
from django.urls import reverse

from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button, register_button, register_page
from itembank.admin.imports import table_field
from itembank.admin.pages import bound, download, find_or_404, form_page, list_url, render_page
from itembank.errors import Refusal
from itembank.exchange.writing import table_bytes
from itembank.finding import trees
from itembank.models import Bank, ContentCode, Item
from itembank.models.base import CODE_LENGTH
from itembank.models.content import CONTENT_TREE, NAME_LENGTH


def _tree_url(bank: Bank) -> str:
    return reverse("admin:content_tree", args=[bank.code])


def _tree_field(help_text: str) -> forms.CharField:
    return forms.CharField(max_length=CODE_LENGTH, initial=CONTENT_TREE, help_text=help_text)


class CodeForm(forms.Form):
    tree = _tree_field("Name another, such as cognitive level, to start a tree.")
    code = forms.CharField(max_length=CODE_LENGTH, help_text="Blueprints, exam rules and files name it by this.")
    name = forms.CharField(max_length=NAME_LENGTH, required=False)
    parent = forms.CharField(label="Under", required=False, help_text="A code of the same tree, or empty for the top.")


class TreeUpload(forms.Form):
    file = table_field("CSV or xlsx with a column code, and any of name, parent and tree. No code is removed.")
    tree = _tree_field("For rows that name none.")


class RemovalForm(forms.Form):
    def __init__(self, *posted: Any, code: ContentCode) -> None:
        super().__init__(*posted)
        others = code.bank.content_codes.filter(tree=code.tree).exclude(pk=code.pk)
        self.fields["heir"] = forms.ModelChoiceField(others, required=False, label="Move its items to")


def _form_page(request: HttpRequest, bank: Bank, *arguments: Any, **named: Any) -> HttpResponse:
    return form_page(request, *arguments, parent=bank, back=_tree_url(bank), **named)


def tree_page(request: HttpRequest, code: str) -> HttpResponse:
    bank = find_or_404(request, Bank.objects.all(), code=code)
    codes = trees.in_tree_order(bank.content_codes.all())
    classified = Item.other_codes.through.objects.filter(contentcode__bank=bank).values_list("contentcode")
    coded = Item.objects.filter(content__bank=bank).values_list("content")
    counts = Counter({pk: count for rows in (coded, classified) for pk, count in rows.annotate(Count("pk"))})
    for _, each in reversed(codes):
        counts[each.parent_id] += counts[each.pk]
    by_tree = defaultdict(list)
    for depth, each in codes:
        by_tree[each.tree].append((depth, each, f"{counts[each.pk]:,}"))
    editable = Actor.of(request).can(Permission.EDIT_ITEMS, bank)
    changes = [
        Button("Add a code", reverse("admin:add_code", args=[bank.code]), primary=True),
        Button("Import", reverse("admin:import_content", args=[bank.code])),
    ]
    buttons = [*(changes if editable else []), Button("Export", reverse("admin:export_content", args=[bank.code]))]
    context = {
        "intro": "Counts include the codes beneath. No change here alters a frozen form or pool.",
        "trees": dict(by_tree).items(),
        "editable": editable,
        "add_url": changes[0].url,
        "items_url": list_url(Item),
    }
    return render_page(
        request, "Content tree", parent=bank, buttons=buttons, template="finding/tree.html", context=context
    )


def add_page(request: HttpRequest, code: str) -> HttpResponse:
    bank = find_or_404(request, Bank.objects.all(), Permission.EDIT_ITEMS, code=code)

    def act(form: CodeForm) -> str:
        record = trees.CodeRecord(**form.cleaned_data)
        if bank.content_codes.filter(tree=record.tree, code=record.code).exists():
            raise Refusal(f"The tree {record.tree!r} already has the code {record.code!r}.")
        trees.save_codes(Actor.of(request), bank, [record])
        return _tree_url(bank)

    return _form_page(request, bank, "Add a code", bound(request, CodeForm), act, submit="Add")


def edit_page(request: HttpRequest, pk: int) -> HttpResponse:
    code = find_or_404(request, ContentCode.objects.all(), Permission.EDIT_ITEMS, pk=pk)

    def act(form: CodeForm) -> str:
        trees.save_codes(Actor.of(request), code.bank, [trees.CodeRecord(code.tree, code.code, **form.cleaned_data)])
        return _tree_url(code.bank)

    form = bound(request, CodeForm, initial={"name": code.name, "parent": code.parent})
    del form.fields["tree"], form.fields["code"]
    intro = "The code itself stays, since blueprints and rules name it. To replace it, add another and remove this one."
    return _form_page(request, code.bank, f"Rename or move {code}", form, act, intro=intro)


def remove_page(request: HttpRequest, pk: int) -> HttpResponse:
    code = find_or_404(request, ContentCode.objects.all(), Permission.EDIT_ITEMS, pk=pk)

    def act(form: RemovalForm) -> str:
        trees.remove_code(Actor.of(request), code, form.cleaned_data["heir"])
        return _tree_url(code.bank)

    intro = "The codes beneath it move up a level. Blueprints and exam rules that name it will need changing."
    form = bound(request, RemovalForm, code=code)
    return _form_page(request, code.bank, f"Remove {code}", form, act, submit="Remove", intro=intro)


def import_page(request: HttpRequest, code: str) -> HttpResponse:
    bank = find_or_404(request, Bank.objects.all(), Permission.EDIT_ITEMS, code=code)

    def act(form: TreeUpload) -> str:
        records = trees.read_codes(form.cleaned_data["file"], form.cleaned_data["tree"])
        new, changed = trees.save_codes(Actor.of(request), bank, records)
        messages.success(request, f"Content codes: {new:,} new, {changed:,} changed.")
        return _tree_url(bank)

    return _form_page(request, bank, "Import content codes", bound(request, TreeUpload), act, submit="Import")


def export_page(request: HttpRequest, code: str) -> FileResponse:
    bank = find_or_404(request, Bank.objects.all(), code=code)
    name = f"{bank.code}-content.xlsx"
    return download(name, table_bytes(name, trees.COLUMNS, trees.code_rows(Actor.of(request), bank)))


def _code_buttons(request: HttpRequest, code: ContentCode) -> Iterator[Button]:
    yield Button("Content tree", _tree_url(code.bank))
    if Actor.of(request).can(Permission.EDIT_ITEMS, code.bank):
        yield Button("Rename or move", reverse("admin:edit_code", args=[code.pk]))
        yield Button("Remove", reverse("admin:remove_code", args=[code.pk]))


register_page("banks/<slug:code>/content/", tree_page, "content_tree")
register_page("banks/<slug:code>/content/new/", add_page, "add_code")
register_page("banks/<slug:code>/import/content/", import_page, "import_content")
register_page("banks/<slug:code>/export/content/", export_page, "export_content")
register_page("content-codes/<int:pk>/edit/", edit_page, "edit_code")
register_page("content-codes/<int:pk>/remove/", remove_page, "remove_code")
register_button(Bank, lambda request, bank: [Button("Content tree", _tree_url(bank))])
register_button(ContentCode, _code_buttons)
