"""How an app adds to the home page."""

from collections.abc import Callable, Iterable

from django.http import HttpRequest

from itembank.actors import Permission
from itembank.admin.extensions import Content
from itembank.models import Bank

HomePanel = Callable[[HttpRequest, Bank], Iterable[Content]]
HOME_PANELS: list[tuple[HomePanel, Permission]] = []


def register_home_panel(panel: HomePanel, permission: Permission = Permission.VIEW) -> None:
    """Show a bank's panel to those who have the permission in it. It may make only a few quick queries."""
    HOME_PANELS.append((panel, permission))
