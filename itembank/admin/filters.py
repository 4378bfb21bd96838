"""The filters of a list. Their choices come only from the actor's banks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django import forms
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


def typed(request: HttpRequest, name: str) -> str:
    """A value from the address, without the null characters that PostgreSQL refuses."""
    return request.GET.get(name, "").replace("\0", "").strip()


@dataclass(frozen=True)
class Control:
    """A filter as the page shows it: a drop-down of `options`, or a pair of `bounds` (name, value, input type)."""

    name: str
    chosen: Any
    options: Sequence[tuple[str, Any]] = ()
    bounds: Sequence[tuple[str, str, str]] = ()
    title: str = ""


class DropDown(ABC):
    name: str

    @abstractmethod
    def options(self, request: HttpRequest) -> Options: ...

    def chosen(self, request: HttpRequest) -> str:
        return typed(request, self.name)

    def control(self, request: HttpRequest) -> Control | None:
        """None when there is nothing to choose between."""
        options, chosen = [(str(value), label) for value, label in self.options(request)], self.chosen(request)
        return Control(self.name, chosen, options) if chosen or len(options) > 1 else None


@dataclass(frozen=True)
class ChoiceFilter(DropDown):
    """Filters on the field `name`, or with `apply`."""

    name: str
    choices: Options | Callable[[HttpRequest], Options]
    apply: Callable[[QuerySet[Any], str], QuerySet[Any]] | None = None

    def options(self, request: HttpRequest) -> Options:
        return self.choices(request) if callable(self.choices) else self.choices

    def narrow(self, request: HttpRequest, rows: QuerySet[Any], value: str) -> QuerySet[Any]:
        return self.apply(rows, value) if self.apply else rows.filter(**{self.name: value})


@dataclass(frozen=True)
class RowFilter(DropDown):
    """Filters on the related row at `path`. One that is not `listed` has too many, and is reached by a link."""

    name: str
    model: type[Model]
    path: str = ""
    listed: bool = True
    permission: Permission = Permission.VIEW
    audience: Sequence[Permission] = ()

    def rows(self, request: HttpRequest) -> QuerySet[Any]:
        rows = self.model._default_manager.only(*(["code"] if hasattr(self.model, "code") else ["pk"]))
        return Actor.of(request).restrict_to_any(rows, [self.permission, *self.audience])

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


@dataclass(frozen=True)
class RangeFilter:
    """Bounds on a number or date, both included. `apply` gets them as lookups, such as {"gte": 0.2}."""

    name: str
    title: str
    apply: Callable[[QuerySet[Any], dict[str, Any]], QuerySet[Any]]
    dates: bool = False

    def chosen(self, request: HttpRequest) -> Any:
        bounds = {lookup: typed(request, f"{self.name}_{end}") for end, lookup in (("from", "gte"), ("to", "lte"))}
        return {lookup: text for lookup, text in bounds.items() if text}

    def control(self, request: HttpRequest) -> Control:
        kind = "date" if self.dates else "number"
        bounds = [(end, typed(request, f"{self.name}_{end}"), kind) for end in ("from", "to")]
        return Control(self.name, self.chosen(request), bounds=bounds, title=self.title)

    def narrow(self, request: HttpRequest, rows: QuerySet[Any], value: Any) -> QuerySet[Any]:
        field = forms.DateField() if self.dates else forms.FloatField()
        try:
            return self.apply(rows, {lookup: field.clean(text) for lookup, text in value.items()})
        except ValidationError:
            return rows.none()


Filter = ChoiceFilter | RowFilter | RangeFilter
