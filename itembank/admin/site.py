"""The site: who may enter, its menu, and how a refusal is shown."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.urls import URLPattern, path, reverse
from unfold.sites import UnfoldAdminSite

from itembank.actors import ROLES_WITH, Actor
from itembank.admin.extensions import MENU, PAGES
from itembank.admin.pages import render_page
from itembank.errors import Forbidden, Refusal

View = Callable[..., HttpResponseBase]


class Site(UnfoldAdminSite):
    def has_permission(self, request: HttpRequest) -> bool:
        """Roles in banks decide what a person sees, so `is_staff` is not needed."""
        return request.user.is_active

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        links = [{"title": "Your account", "link": reverse("admin:account")}]
        return {**super().each_context(request), "account_links": links}

    def extra_urls(self) -> list[URLPattern]:
        return [path(page.route, self.admin_view(page.view), name=page.name) for page in PAGES]

    def admin_view(self, view: View, cacheable: bool = False) -> View:
        @wraps(view)
        def explaining(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            try:
                return view(request, *args, **kwargs)
            except Http404:
                title, status = "Not found", 404
                refusal = Refusal("There is no such page, or it belongs to a bank in which you have no role.")
            except PermissionDenied:
                title, status, refusal = "Not allowed", 403, Forbidden("Only the site's administrators may do that.")
            except Forbidden as forbidden:
                title, status, refusal = "Not allowed", 403, forbidden
            except Refusal as refused:
                title, status, refusal = "That cannot be done", 400, refused
            return render_page(request, title, context={"refusal": refusal}, status=status)

        return super().admin_view(explaining, cacheable)

    def index(self, request: HttpRequest) -> HttpResponse:
        # The pages register themselves with this site, so they cannot be imported before it.
        from itembank.admin.home import home

        return home(request)

    def app_index(self, request: HttpRequest, app_label: str) -> HttpResponse:
        return self.index(request)

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """The menu takes the place of Django's list of tables."""
        return []

    def get_sidebar_list(self, request: HttpRequest) -> list[dict[str, Any]]:
        actor = Actor.of(request)
        roles = set(request.user.memberships.values_list("role", flat=True))  # type: ignore[union-attr]
        held = {permission for permission, holders in ROLES_WITH.items() if roles & holders}

        def entry(title: str, url_name: str, icon: str) -> dict[str, Any]:
            link = reverse(f"admin:{url_name}")
            active = request.path == link if url_name == "index" else request.path.startswith(link)
            return {"title": title, "link": link, "icon": icon, "active": active, "has_permission": True}

        groups = {"": [entry("Home", "index", "home")]}
        for group, entries in MENU.items():
            allowed = [each for each in entries if actor.runs_the_site or held.intersection(each.permissions)]
            groups[group] = [entry(each.title, each.url_name, each.icon) for each in allowed]
        if actor.runs_the_site:
            groups["Oversight"].append(entry("Users", "auth_user_changelist", "manage_accounts"))
        return [{"title": title, "items": items} for title, items in groups.items() if items]
