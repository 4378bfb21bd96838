"""A draft form beside its blueprint and the bank."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.db.models import Q

from analysis import assembly, irt
from analysis.assembly.blueprint import Constraint
from analysis.forms.blueprints import constraints_of
from analysis.forms.stock import Stock, load_stock
from itembank.errors import name_some
from itembank.models import Bank, Blueprint, Form, ItemRole, ItemStatistics

# A dataclass reads its annotations at once, which would load the mathematics at start-up. An alias waits.
type _Specification = assembly.Specification

MAX_FORM_LENGTH = 2000
USABLE = "Usable items"
# Nothing that a blueprint can ask about changes with these.
_HARMLESS_ACTIONS = (
    *("view", "export", "print", "start", "create form", "edit form", "discard", "comment", "resolve comment"),
    *("assign", "create item", "upload image", "release results"),
)
_ANY_PRETEST_ITEMS = Constraint("Pretest items", "pretest", min=0, max=MAX_FORM_LENGTH)


@dataclass(frozen=True)
class Draft:
    """`roles` has the items in order. `siblings` are the items of the other forms of its assembly."""

    roles: dict[str, str]
    siblings: list[list[str]]
    stock: Stock
    specification: _Specification
    has_blueprint: bool

    @property
    def codes(self) -> list[str]:
        return list(self.roles)

    @property
    def unusable(self) -> list[str]:
        return [code for code in self.roles if code in self.stock.unusable]

    @property
    def scored(self) -> irt.Items:
        items = self.specification.catalogue.items
        return items.select(code for code in self.roles if code in items)

    def roles_for(self, codes: Sequence[str]) -> dict[str, str]:
        """A blueprint decides each role. With none, items keep theirs, and a bank's first form scores every item."""
        roles = dict(zip(codes, assembly.roles_in_form(self.specification, codes), strict=True))
        if self.has_blueprint:
            return roles
        return {code: self.roles.get(code, roles[code] if len(self.stock.items) else ItemRole.SCORED) for code in codes}

    def replacements(self, item: str, *, codes: Sequence[str] = (), limit: int = 8) -> list[assembly.Suggestion]:
        """For one of `codes`, which are the form's own by default. Items of its sibling forms are not offered."""
        avoiding = self.stock.unusable.union(*self.siblings)
        return assembly.suggest_replacements(
            self.specification, codes or self.codes, item, avoiding=avoiding, limit=limit
        )

    def additions(self, among: Iterable[str], cut: float) -> list[assembly.Suggestion]:
        taken = self.stock.unusable.union(*self.siblings)
        return assembly.suggest_additions(self.specification, self.codes, (c for c in among if c not in taken), cut=cut)

    def checks(self) -> list[assembly.Check]:
        checks = self.specification.verify(self.codes) + assembly.check_sharing(
            self.specification, self.codes, self.siblings
        )
        if self.unusable:
            checks.append(assembly.Check(USABLE, False, "none blocked, resting or retired", name_some(self.unusable)))
        return checks


def roles_of(form: Form) -> dict[str, str]:
    return dict(form.entries.values_list("revision__item__code", "role"))


def open_draft(form: Form, *, fresh: bool = False) -> Draft:
    """A large bank takes seconds to load, so it is kept until the bank changes, unless `fresh`."""
    roles = roles_of(form)
    family = form.bank.forms.filter(run=form.run_id) if form.run_id else form.bank.forms.filter(pk=form.pk)
    others: dict[int, list[str]] = {}
    for sibling, code in family.exclude(pk=form.pk).values_list("pk", "entries__revision__item__code"):
        others.setdefault(sibling, []).append(code)
    version = object() if fresh else _version(form.bank)
    published = tuple(family.exclude(frozen_at=None).order_by("pk").values_list("pk", flat=True))
    stock = _stock(form.bank, version, published, ())
    if missing := tuple(sorted(roles.keys() - stock.records.keys())):
        stock = _stock(form.bank, version, published, missing)
    specification = _specification(stock, form.blueprint, _pretest(stock, roles))
    siblings = [[code for code in codes if code in stock.records] for codes in others.values()]
    return Draft(roles, siblings, stock, specification, form.blueprint is not None)


def _pretest(stock: Stock, roles: Mapping[str, str]) -> frozenset[str]:
    """Calibrated items that count as pretest items: the unstable ones, except where the form says otherwise."""
    stated = {code for code, role in roles.items() if role == ItemRole.PRETEST and code in stock.items}
    return frozenset(stock.unstable - roles.keys() | stated)


def _version(bank: Bank) -> Sequence[object]:
    """Every change to a bank is audited, but for the statistics that runs store."""
    harmless = Q(*(Q(action__startswith=action) for action in _HARMLESS_ACTIONS), _connector=Q.OR)
    events = bank.audit_events.exclude(harmless).order_by("-pk")
    statistics = ItemStatistics.objects.order_by("-pk")
    return events.values_list("pk", "at").first(), statistics.values_list("pk").first()


@lru_cache(maxsize=2)
def _stock(bank: Bank, version: object, ignoring_forms: tuple[int, ...], also: tuple[str, ...]) -> Stock:
    return load_stock(bank, also=also, ignoring_forms=ignoring_forms)


@lru_cache(maxsize=4)
def _specification(stock: Stock, blueprint: Blueprint | None, pretest: frozenset[str]) -> assembly.Specification:
    constraints = constraints_of(blueprint) if blueprint else assembly.Blueprint((_ANY_PRETEST_ITEMS,))
    return assembly.Specification(constraints, stock.catalogue(pretest=pretest))


def current_catalogue(bank: Bank) -> assembly.Catalogue:
    return _specification(stock := _stock(bank, _version(bank), (), ()), None, frozenset(stock.unstable)).catalogue
