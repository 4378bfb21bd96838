"""The list and the read-only page that every kind of record has."""

from collections.abc import Iterable
from typing import ClassVar, Generic, TypeVar

from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.text import capfirst

from itembank.actors import Actor, Permission
from itembank.admin.extensions import BUTTONS, PANELS, Button, Content
from itembank.admin.pages import find_or_404, list_url, render_page
from itembank.reports.description import Link

Row = TypeVar("Row", bound=Model)


class RecordAdmin(admin.ModelAdmin[Row], Generic[Row]):
    """Nothing is edited here: changes go through actions, from pages of their own."""

    permission: ClassVar[Permission] = Permission.VIEW

    def get_urls(self) -> list[URLPattern]:
        name, guarded = f"itembank_{self.opts.model_name}", self.admin_site.admin_view
        return [
            path("", guarded(self.changelist_view), name=f"{name}_changelist"),
            path("<str:pk>/change/", guarded(self.record_view), name=f"{name}_change"),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Row]:
        return Actor.of(request).restrict(super().get_queryset(request), self.permission)

    def record_view(self, request: HttpRequest, pk: str) -> HttpResponse:
        try:
            key = self.opts.pk.to_python(pk)
        except ValidationError:
            raise Http404 from None
        row = find_or_404(request, self.model._default_manager.all(), self.permission, pk=key)
        content = [*self.describe(request, row), *(part for add in PANELS[self.model] for part in add(request, row))]
        buttons = [*self.buttons(request, row), *(part for add in BUTTONS[self.model] for part in add(request, row))]
        trail = [Link(capfirst(str(self.opts.verbose_name_plural)), list_url(self.model))]
        return render_page(request, str(row), content, buttons=buttons, context={"trail": trail})

    def describe(self, request: HttpRequest, row: Row) -> Iterable[Content]:
        return []

    def buttons(self, request: HttpRequest, row: Row) -> Iterable[Button]:
        return []
