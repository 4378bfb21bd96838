"""What is asked of a session at each request: that it is not idle, and has shown a second factor if it must."""

import time
from collections.abc import Callable

from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse

from itembank.models import Bank

SHOWED_SECOND_FACTOR = "showed_second_factor"
_RENEWED_AT = "renewed_at"
# Saving the session at every request would make every page a write.
_SECONDS_BETWEEN_RENEWALS = 30


def renew(request: HttpRequest) -> None:
    """A session that changes is saved, and lasts `SESSION_COOKIE_AGE` from then."""
    request.session[_RENEWED_AT] = time.time()


def needs_second_factor(user: User) -> bool:
    asking = Bank.objects.filter(requires_second_factor=True)
    if not user.is_superuser:
        asking = asking.filter(memberships__user=user)
    return settings.REQUIRE_SECOND_FACTOR or asking.exists()


def middleware(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def check(request: HttpRequest) -> HttpResponse:
        if not isinstance(request.user, User):
            return respond(request)
        # A script that follows a run's progress is no sign that anyone is there.
        is_polling = request.method == "GET" and request.headers.get("Sec-Fetch-Dest") == "empty"
        if not is_polling and time.time() - request.session.get(_RENEWED_AT, 0) > _SECONDS_BETWEEN_RENEWALS:
            renew(request)
        exempt = request.path_info.startswith("/accounts/") or request.session.get(SHOWED_SECOND_FACTOR)
        if exempt or not needs_second_factor(request.user):
            return respond(request)
        if request.path_info.startswith("/api/"):
            return JsonResponse({"error": "This account needs two-factor login. Open the site first."}, status=403)
        step = "mfa_reauthenticate" if is_mfa_enabled(request.user) else "mfa_activate_totp"
        return redirect(reverse(step, query={"next": request.get_full_path()}))

    return check
