"""The filters of the item list."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, F, FloatField, Func, OuterRef, Q, QuerySet
from django.http import HttpRequest

from itembank.actors import ANY_ROLE, Actor
from itembank.admin.filters import ChoiceFilter, Filter, Options, RangeFilter, RowFilter, typed, with_id
from itembank.finding.trees import in_branch, in_tree_order
from itembank.item_types import ITEM_TYPES
from itembank.models import (
    Bank,
    ContentCode,
    Form,
    FormEntry,
    Item,
    ItemStatistics,
    ItemStatus,
    ParameterStatus,
    ParameterVersion,
    Pool,
    PoolEntry,
    Revision,
    Stimulus,
)
from itembank.models.content import CONTENT_TREE
from itembank.visibility import written_by

Items = QuerySet[Item]
_MOST_CODES_LISTED = 1000
# Brackets cannot occur in a user name.
_NOBODY = "(nobody)"


def _banks(request: HttpRequest) -> QuerySet[Bank]:
    banks = Actor.of(request).restrict_to_any(Bank.objects.all(), ANY_ROLE)
    return with_id(banks, chosen) if (chosen := typed(request, "bank")) else banks


class ContentFilter(RowFilter):
    def options(self, request: HttpRequest) -> Options:
        codes = in_tree_order(ContentCode.objects.filter(bank__in=_banks(request)))
        if len(codes) > _MOST_CODES_LISTED:
            codes = [(depth, code) for depth, code in codes if not depth or str(code.pk) == self.chosen(request)]
        for depth, code in codes:
            tree = "" if depth or code.tree == CONTENT_TREE else f"{code.tree}: "
            yield code.pk, "\N{EM SPACE}" * depth + f"{tree}{code} {code.name}"

    def related(self, rows: Items, row: ContentCode) -> Items:
        return in_branch(rows, row)


class HolderFilter(RowFilter):
    """The items of one form or pool."""

    def related(self, rows: Items, row: Form | Pool) -> Items:
        return rows.filter(_among(row.entries.all()))


def _among(rows: QuerySet[Any]) -> Q:
    return Q(pk__in=rows.values("revision__item"))


def _authors(request: HttpRequest) -> Options:
    """Those who have written in the bank, whether or not they are still members."""
    banks = Actor.of(request).restrict(_banks(request))
    written = Revision.objects.filter(author=OuterRef("pk"), item__bank__in=banks)
    owned = Item.objects.filter(owner=OuterRef("pk"), bank__in=banks)
    authors = User.objects.filter(Exists(written) | Exists(owned)).order_by("username")
    return [*authors.values_list("username", "username"), (_NOBODY, "None (imported)")]


def _by_author(items: Items, username: str) -> Items:
    if username == _NOBODY:
        return items.filter(owner=None).exclude(pk__in=Revision.objects.filter(author__isnull=False).values("item"))
    user = User.objects.filter(username=username).first()
    return items.filter(pk__in=written_by(Actor(user)).values("pk")) if user else items.none()


def _analysed(*conditions: Q, **lookups: Any) -> Q:
    """The items whose latest statistics meet the conditions, and are not from before a change of substance."""
    later = ItemStatistics.objects.filter(revision__item=OuterRef("revision__item"), pk__gt=OuterRef("pk"))
    found = ItemStatistics.objects.filter(*conditions, **lookups)
    # Most are of the live revision itself, which saves looking up its generation.
    live = Revision.objects.filter(pk=OuterRef("revision__item__live"), generation=OuterRef("revision__generation"))
    return _among(found.filter(Q(revision=F("revision__item__live")) | Exists(live), ~Exists(later)))


class _Parameter(Func):
    """A version's a or b, or the mean of its steps b1, b2 and so on, as the list shows it."""

    template = (
        "coalesce((%(expressions)s ->> '%(name)s')::float, "
        "(SELECT avg(value::float) FROM jsonb_each_text(%(expressions)s) WHERE left(key, 1) = '%(name)s'))"
    )
    output_field = FloatField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = (
            "coalesce(json_extract(%(expressions)s, '$.%(name)s'), "
            "(SELECT avg(value) FROM json_each(%(expressions)s) WHERE substr(key, 1, 1) = '%(name)s'))"
        )
        return self.as_sql(compiler, connection, template=template, **extra)


def _calibrated(**lookups: Any) -> Q:
    versions = ParameterVersion.objects.alias(**{name: _Parameter("values", name=name) for name in "ab"})
    return Q(live__in=versions.filter(status=ParameterStatus.CURRENT, **lookups).values("revision"))


def _range(name: str, title: str, field: str, condition: Callable[..., Q]) -> RangeFilter:
    def apply(items: Items, bounds: dict[str, float]) -> Items:
        lookups = {"range": (bounds["gte"], bounds["lte"])} if len(bounds) == 2 else bounds
        return items.filter(condition(**{f"{field}__{lookup}": bound for lookup, bound in lookups.items()}))

    return RangeFilter(name, title, apply)


@dataclass(frozen=True)
class Choice:
    value: str
    label: str
    condition: Q


def _one_of(name: str, *choices: Choice) -> ChoiceFilter:
    conditions = {choice.value: choice.condition for choice in choices}

    def apply(items: Items, value: str) -> Items:
        return items.filter(conditions[value]) if value in conditions else items.none()

    return ChoiceFilter(name, [(choice.value, choice.label) for choice in choices], apply)


_ON_FORMS, _IN_POOLS = _among(FormEntry.objects.all()), _among(PoolEntry.objects.all())

FOR_EVERYONE: list[Filter] = [
    ChoiceFilter("status", ItemStatus.choices),
    ContentFilter("content", ContentCode, audience=ANY_ROLE),
    ChoiceFilter(
        "type",
        [(name, item_type.title) for name, item_type in ITEM_TYPES.items()],
        lambda items, name: items.filter(latest__item_type=name),
    ),
]
BY_MEASURES: list[Filter] = [
    _one_of(
        "flag",
        Choice("flagged", "Flagged by its last analysis", _analysed(~Q(flags=[]))),
        Choice("undecided", "Flagged, and not yet decided", _analysed(~Q(flags=[]), decision="")),
        Choice("blocked", "Blocked", ~Q(blocked_reason="")),
        Choice("enemies", "Has enemies", Q(pk__in=Item.enemies.through.objects.values("from_item"))),
        Choice("changed", "Changed since its approval", Q(latest__gt=F("live"))),
        Choice("uncoded", "Has no content code", Q(content=None)),
    ),
    _one_of("calibration", Choice("yes", "Calibrated", _calibrated()), Choice("no", "Not calibrated", ~_calibrated())),
    _range("b", "Difficulty b", "b", _calibrated),
    _range("a", "Slope a", "a", _calibrated),
    _range("p", "p-value", "p", _analysed),
    _range("r", "Point-biserial", "corrected_point_biserial", _analysed),
]
FOR_THOSE_WHO_SEE_THE_BANK: list[Filter] = [
    ChoiceFilter("author", _authors, _by_author),
    _one_of(
        "use",
        Choice("form", "On a form", _ON_FORMS),
        Choice("pool", "In a pool", _IN_POOLS),
        Choice("active", "In an active pool", _among(PoolEntry.objects.filter(pool__is_active=True))),
        Choice("none", "On no form and in no pool", ~_ON_FORMS & ~_IN_POOLS),
    ),
    HolderFilter("form", Form),
    HolderFilter("pool", Pool),
    RowFilter("stimulus", Stimulus, listed=False),
    *BY_MEASURES,
]
