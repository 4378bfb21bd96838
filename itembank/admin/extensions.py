"""How an app adds pages, panels, buttons and menu entries to the site."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Model
from django.http import HttpRequest, HttpResponseBase

from itembank.actors import ANY_ROLE, Permission
from itembank.reports.description import Block, Section

# A string is HTML if it is marked safe, as `render_to_string` marks it, and otherwise text.
Content = Section | Block | str


@dataclass(frozen=True)
class Button:
    """A link at the top of a page. One that changes something at once must `post`."""

    label: str
    url: str
    primary: bool = False
    post: bool = False
    # Buttons that name the same menu are gathered into it.
    menu: str = ""


@dataclass(frozen=True)
class Page:
    route: str
    view: Callable[..., HttpResponseBase]
    name: str


@dataclass(frozen=True)
class MenuEntry:
    title: str
    url_name: str
    icon: str
    permissions: tuple[Permission, ...]


@dataclass(frozen=True)
class Addition[Part]:
    """What an app adds to a record's page. Writers and reviewers get it only if it is for `everyone`."""

    parts: Callable[[HttpRequest, Any], Iterable[Part]]
    everyone: bool


def _list(title: str, model_name: str, icon: str, *permissions: Permission) -> MenuEntry:
    return MenuEntry(title, f"itembank_{model_name}_changelist", icon, permissions or (Permission.VIEW,))


PAGES: list[Page] = []
PANELS: dict[type[Model], list[Addition[Content]]] = defaultdict(list)
BUTTONS: dict[type[Model], list[Addition[Button]]] = defaultdict(list)
MENU: dict[str, list[MenuEntry]] = {
    "Work": [],
    "Bank": [
        _list("Banks", "bank", "account_balance"),
        _list("Items", "item", "quiz", *ANY_ROLE),
        _list("Content codes", "contentcode", "account_tree"),
        _list("Parameters", "parameterversion", "function"),
    ],
    "Tests": [
        _list("Forms", "form", "description"),
        _list("Exams", "exam", "school"),
        _list("Pools", "pool", "layers"),
    ],
    "Data": [
        _list("Administrations", "administration", "event"),
        _list("Candidates", "candidate", "group", Permission.VIEW_CANDIDATES),
        _list("Sittings", "sitting", "edit_note", Permission.VIEW_CANDIDATES),
        _list("Filters", "sittingfilter", "filter_alt"),
    ],
    "Analysis": [_list("Runs", "run", "monitoring")],
    "Delivery": [],
    "Oversight": [_list("Audit trail", "auditevent", "history", Permission.VIEW_AUDIT)],
}


def register_page(route: str, view: Callable[..., HttpResponseBase], name: str) -> None:
    """Serve `view` under /admin/ as "admin:NAME", behind the login. It must check the actor's permissions itself."""
    PAGES.append(Page(route, view, name))


def register_panel[Row: Model](
    model: type[Row], panel: Callable[[HttpRequest, Row], Iterable[Content]], *, everyone: bool = False
) -> None:
    """Add content to the page of each row of `model`."""
    PANELS[model].append(Addition(panel, everyone))


def register_button[Row: Model](
    model: type[Row], buttons: Callable[[HttpRequest, Row], Iterable[Button]], *, everyone: bool = False
) -> None:
    """Add none, one or several buttons to the page of each row of `model`."""
    BUTTONS[model].append(Addition(buttons, everyone))


def register_menu(group: str, title: str, url_name: str, icon: str, *permissions: Permission) -> None:
    """List "admin:URL_NAME" for those with one of the permissions in any bank. `icon` names a Material Symbol."""
    MENU[group].append(MenuEntry(title, url_name, icon, permissions or (Permission.VIEW,)))
