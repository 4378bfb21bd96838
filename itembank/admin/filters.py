"""The drop-down filters of a list. Their choices come only from the actor's banks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.http import HttpRequest

from itembank.actors import Actor, Permission
from itembank.models import Bank

Options = Iterable[tuple[Any, Any]]

MOST_OPTIONS = 300


def with_id(rows: QuerySet[Any], text: str) -> QuerySet[Any]:
    """The row with the id that someone typed, which may be no id at all."""
    try:
        return rows.filter(pk=rows.model._meta.pk.to_python(text))
    except ValidationError:
        return rows.none()


@dataclass(frozen=True)
class ChoiceFilter:
    """Filters on the field `name`, or with `apply`."""

    name: str
    choices: Options | Callable[[HttpRequest], Options]
    apply: Callable[[QuerySet[Any], str], QuerySet[Any]] | None = None

    def options(self, request: HttpRequest) -> Options:
        return self.choices(request) if callable(self.choices) else self.choices

    def narrow(self, request: HttpRequest, rows: QuerySet[Any], value: str) -> QuerySet[Any]:
        return self.apply(rows, value) if self.apply else rows.filter(**{self.name: value})


@dataclass(frozen=True)
class RowFilter:
    """Filters on the related row at `path`. One that is not `listed` has too many, and is reached by a link."""

    name: str
    model: type[Model]
    path: str = ""
    listed: bool = True
    permission: Permission = Permission.VIEW

    def rows(self, request: HttpRequest) -> QuerySet[Any]:
        rows = self.model._default_manager.only(*(["code"] if hasattr(self.model, "code") else ["pk"]))
        return Actor.of(request).restrict(rows, self.permission)

    def options(self, request: HttpRequest) -> Options:
        rows = self.rows(request)
        chosen = with_id(rows, request.GET[self.name]) if request.GET.get(self.name) else []
        if self.model is not Bank and (bank := request.GET.get("bank")):
            rows = rows.filter(**{f"{rows.model.bank_path}__in": with_id(Bank.objects.all(), bank)})
        return {row.pk: str(row) for row in [*(rows[:MOST_OPTIONS] if self.listed else []), *chosen]}.items()

    def narrow(self, request: HttpRequest, rows: QuerySet[Any], value: str) -> QuerySet[Any]:
        row = with_id(self.rows(request), value).first()
        return self.related(rows, row) if row else rows.none()

    def related(self, rows: QuerySet[Any], row: Any) -> QuerySet[Any]:
        return rows.filter(**{self.path or self.name: row})


Filter = ChoiceFilter | RowFilter
