"""What every page is made with."""

from collections.abc import Callable, Iterable, Sequence
from io import BytesIO
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.text import capfirst

from itembank.actors import Actor, Permission
from itembank.admin.extensions import Button, Content
from itembank.errors import Forbidden, Refusal
from itembank.models import Bank, Run
from itembank.reports.description import Link, Section
from itembank.reports.html import render_content
from itembank.runs.kinds import RUN_KINDS


def find_or_404[Row: Model](
    request: HttpRequest, rows: QuerySet[Row], permission: Permission = Permission.VIEW, **lookup: Any
) -> Row:
    """The row that matches. Another bank's is not found; one that needs more than the actor's roles is forbidden."""
    actor = Actor.of(request)
    if row := actor.restrict(rows, permission).filter(**lookup).first():
        return row
    if actor.restrict(rows).filter(**lookup).exists():
        raise Forbidden(f"{actor.name} may not {permission.value} here.")
    raise Http404


def page_url(row: Model) -> str:
    return reverse(f"admin:itembank_{row._meta.model_name}_change", args=[row.pk])


def link_to(row: Model | None) -> Link | None:
    return Link(str(row), page_url(row)) if row else None


def run_link(run_id: int | None) -> Link | None:
    """A link that does not load the run, whose result may be large."""
    return link_to(Run(pk=run_id)) if run_id else None


def list_url(model: type[Model], /, **filters: Any) -> str:
    return reverse(f"admin:itembank_{model._meta.model_name}_changelist", query=filters)


def list_link(model: type[Model]) -> Link:
    return Link(capfirst(str(model._meta.verbose_name_plural)), list_url(model))


def start_buttons(request: HttpRequest, bank: Bank, kind: str, label: str = "", **initial: Any) -> list[Button]:
    """A button to the start page of a kind of run, with its fields filled in, or none if the actor may not."""
    if not Actor.of(request).can(RUN_KINDS[kind].permission, bank):
        return []
    url = reverse("admin:start_run", args=[bank.code, kind])
    return [Button(label or RUN_KINDS[kind].title, f"{url}?{urlencode(initial, doseq=True)}".rstrip("?"))]


def render_page(
    request: HttpRequest,
    title: str,
    content: Iterable[Content] = (),
    *,
    parent: Model | None = None,
    buttons: Sequence[Button] = (),
    template: str = "pages/page.html",
    context: dict[str, Any] | None = None,
    status: int = 200,
) -> HttpResponse:
    """`parent` is the row that the page is about. A template of your own extends pages/page.html."""
    content = list(content)
    first_section = next((index for index, part in enumerate(content) if isinstance(part, Section)), len(content))
    page = {
        "title": title,
        "trail": [list_link(type(parent)), link_to(parent)] if parent else [],
        "menus": _menus(buttons),
        "opening": render_content(content[:first_section]),
        "sections": [part for part in content if isinstance(part, Section)],
        "body": render_content(content[first_section:]),
    }
    return render(request, template, admin.site.each_context(request) | page | (context or {}), status=status)


def _menus(buttons: Sequence[Button]) -> list[tuple[str, list[Button]]]:
    """Each menu's title and buttons. Those in no menu come first, under an empty title."""
    titles = dict.fromkeys(["", *(button.menu for button in buttons)])
    return [(title, [button for button in buttons if button.menu == title]) for title in titles]


def bound[PageForm: forms.BaseForm](request: HttpRequest, form_class: type[PageForm], **arguments: Any) -> PageForm:
    """The form with what was posted, or else with initial values from the query string."""
    if request.method == "POST":
        return form_class(request.POST, request.FILES, **arguments)
    form = form_class(**arguments)
    for name, field in form.fields.items():
        if name in request.GET:
            several = isinstance(field, forms.MultipleChoiceField | forms.ModelMultipleChoiceField)
            form.initial[name] = request.GET.getlist(name) if several else request.GET[name]
    return form


def form_page[PageForm: forms.BaseForm](
    request: HttpRequest,
    title: str,
    form: PageForm,
    act: Callable[[PageForm], Model | str | HttpResponse],
    *,
    submit: str = "Save",
    intro: str = "",
    content: Iterable[Content] = (),
    parent: Model | None = None,
    back: str = "",
) -> HttpResponse:
    """Call `act` once the form is valid, then go to the row or URL that it returns, or send its response.

    A refusal is shown above the form, which keeps what was typed. `content` goes below the form.
    Cancel leads to `back`, or else to the parent.
    """
    refusal = None
    if form.is_valid():
        try:
            outcome = act(form)
        except Forbidden:
            raise
        except Refusal as refused:
            refusal = refused
        else:
            if isinstance(outcome, HttpResponse):
                return outcome
            return redirect(page_url(outcome) if isinstance(outcome, Model) else outcome)
    for field in form.fields.values():
        if isinstance(field.widget, forms.DateInput):
            field.widget = forms.DateInput({**field.widget.attrs, "type": "date"}, "%Y-%m-%d")
    context = {"form": form, "refusal": refusal, "submit": submit, "intro": intro}
    context["back"] = back or (page_url(parent) if parent else "")
    return render_page(request, title, content, parent=parent, template="pages/form.html", context=context)


def download(name: str, content: bytes) -> FileResponse:
    return FileResponse(BytesIO(content), as_attachment=True, filename=name)


def fragment(content: Iterable[Content]) -> HttpResponse:
    """The reply to `Itembank.redraw` in a page's script."""
    return HttpResponse(render_content(content))
