"""A draft form beside its blueprint and the bank."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from analysis import assembly, irt
from analysis.forms.blueprints import constraints_of
from analysis.forms.stock import Stock, load_stock
from itembank.errors import name_some
from itembank.models import Bank, Blueprint, Form, ItemRole, ItemStatistics

USABLE = "Usable items"
# Nothing that a blueprint can ask about changes with these.
_HARMLESS_ACTIONS = r"^(edit form|view|export|print|start)"


@dataclass(frozen=True)
class Draft:
    """`roles` has the items in order. `siblings` are the items of the other forms of its assembly."""

    roles: dict[str, str]
    siblings: list[list[str]]
    stock: Stock
    specification: "assembly.Specification"

    @property
    def codes(self) -> list[str]:
        return list(self.roles)

    @property
    def unusable(self) -> list[str]:
        return [code for code in self.roles if code in self.stock.unusable]

    @property
    def scored(self) -> "irt.Items":
        items = self.specification.catalogue.items
        return items.select(code for code in self.roles if code in items)

    def replacements(self, item: str, *, codes: Sequence[str] = (), limit: int = 8) -> list["assembly.Suggestion"]:
        """For one of `codes`, which are the form's own by default. Items of its sibling forms are not offered."""
        avoiding = self.stock.unusable.union(*self.siblings)
        return assembly.suggest_replacements(
            self.specification, codes or self.codes, item, avoiding=avoiding, limit=limit
        )

    def additions(self, among: Iterable[str], cut: float) -> list["assembly.Suggestion"]:
        taken = self.stock.unusable.union(*self.siblings)
        return assembly.suggest_additions(self.specification, self.codes, (c for c in among if c not in taken), cut=cut)

    def checks(self) -> list["assembly.Check"]:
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
    return Draft(
        roles, [[code for code in codes if code in stock.records] for codes in others.values()], stock, specification
    )


def _pretest(stock: Stock, roles: Mapping[str, str]) -> frozenset[str]:
    """Calibrated items that count as pretest items: the unstable ones, except where the form says otherwise."""
    stated = {code for code, role in roles.items() if role == ItemRole.PRETEST and code in stock.items}
    return frozenset(stock.unstable - roles.keys() | stated)


def _version(bank: Bank) -> Sequence[object]:
    """Every change to a bank is audited, but for the statistics that runs store."""
    events = bank.audit_events.exclude(action__regex=_HARMLESS_ACTIONS).order_by("-pk")
    statistics = ItemStatistics.objects.order_by("-pk")
    return events.values_list("pk", "at").first(), statistics.values_list("pk").first()


@lru_cache(maxsize=2)
def _stock(bank: Bank, version: object, ignoring_forms: tuple[int, ...], also: tuple[str, ...]) -> Stock:
    return load_stock(bank, also=also, ignoring_forms=ignoring_forms)


@lru_cache(maxsize=4)
def _specification(stock: Stock, blueprint: Blueprint | None, pretest: frozenset[str]) -> "assembly.Specification":
    return assembly.Specification(constraints_of(blueprint), stock.catalogue(pretest=pretest))


def current_catalogue(bank: Bank) -> "assembly.Catalogue":
    return _specification(stock := _stock(bank, _version(bank), (), ()), None, frozenset(stock.unstable)).catalogue
