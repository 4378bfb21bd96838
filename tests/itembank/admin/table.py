"""Which roles may open each page. Each area declares its own pages in a module of `expected/`: see docs/pages.md."""

import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import User
from django.urls import get_resolver, reverse

from itembank.admin.extensions import PAGES
from itembank.admin.records import RecordAdmin
from itembank.models import Role
from itembank.runs.kinds import RUN_KINDS

# Written out, and not taken from the product's permissions, so that a slip there shows here.
WRITER, REVIEWER, TEST_DEVELOPER, PSYCHOMETRICIAN, MANAGER, AUDITOR = Role
MANAGERS = {MANAGER}
ANALYSTS = {PSYCHOMETRICIAN, MANAGER}
BUILDERS = {TEST_DEVELOPER, *ANALYSTS}
VIEWERS = {*BUILDERS, AUDITOR}
SEE_CANDIDATES = {*ANALYSTS, AUDITOR}
OVERSEERS = {MANAGER, AUDITOR}
EVERYONE = set(Role)
NOBODY = set()

MARKUP = "\"'><marquee>"


def marked(bank):
    """Text for a sample row. It must never reach another bank's people, nor any page as markup."""
    return f"{bank.code}{MARKUP}"


def person(bank, role):
    return User.objects.get(username=f"{role}-{bank.code}")


@dataclass(frozen=True)
class Expect:
    """`sample(bank)` gives the route's values; any other goes in the query string."""

    roles: set | None
    sample: Callable = lambda bank: {}


def needs_a_run():
    """The page is for one kind of run, and is not found for the sample's. Its own tests try it with the right kind."""
    return Expect(NOBODY)


def areas():
    folder = Path(__file__).with_name("expected")
    return [import_module(f"tests.itembank.admin.expected.{each.name}") for each in pkgutil.iter_modules([folder])]


def record_models():
    assert get_resolver().url_patterns
    return [model for model, pages in admin.site._registry.items() if isinstance(pages, RecordAdmin)]


def newest(model, bank):
    return model.objects.filter(**{model.bank_path: bank.pk}).order_by("pk").last()


def routes():
    """Each page's name in the table, its URL's name, its route, and the values that are fixed for it."""
    yield "index", "index", "", {}
    for model in record_models():
        name, plural = f"itembank_{model._meta.model_name}", model._meta.verbose_name_plural.replace(" ", "-")
        yield f"{name}_changelist", f"{name}_changelist", "", {}
        yield f"{name}_change", f"{name}_change", f"{plural}/<str:pk>/", {}
    for page in PAGES:
        if page.name != "start_run":
            yield page.name, page.name, page.route, {}
            continue
        for kind in RUN_KINDS.values():
            if kind.start_form_path:
                yield f"start_run {kind.name}", page.name, page.route, {"kind": kind.name}


def sample_address(bank, url_name, route, values):
    """None if the route needs a value that is neither given nor evident."""
    models = apps.get_app_config("itembank").get_models()
    plurals = {model._meta.verbose_name_plural.replace(" ", "-"): model for model in models}
    names, model = re.findall(r"<\w+:(\w+)>", route), plurals.get(route.split("/")[0])
    evident = {"code": bank.code, "suffix": "csv", "file_format": "json"}
    if "pk" in names and "pk" not in values and hasattr(model, "bank_path") and (row := newest(model, bank)):
        evident["pk"] = row.pk
    known = evident | values
    if not known.keys() >= set(names):
        return None
    query = {name: value for name, value in values.items() if name not in names}
    return reverse(f"admin:{url_name}", kwargs={name: known[name] for name in names}, query=query)


def pages(bank):
    """Each page's name, its address, whether that names something in the bank, and its roles if they are declared."""
    declared = {name: expect for area in areas() for name, expect in area.PAGES.items()}
    for name, url_name, route, fixed in routes():
        expect = declared.get(name, Expect(None))
        values = fixed | expect.sample(bank)
        yield name, sample_address(bank, url_name, route, values), "<" in route, expect.roles
