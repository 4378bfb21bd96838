"""What happens to an account, noted in its session and in the audit trail of each of its banks."""

from typing import Any

from allauth.account import signals as account
from allauth.mfa import signals as mfa
from allauth.mfa.models import Authenticator
from django.contrib.auth import signals as auth
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.dispatch import receiver
from django.http import HttpRequest

from itembank.accounts.sessions import SHOWED_SECOND_FACTOR, renew
from itembank.actors import Actor
from itembank.models import Bank

_ACTIONS = {
    account.user_logged_in: "log in",
    account.password_changed: "change password",
    account.password_set: "change password",
    account.password_reset: "reset password",
    mfa.authentication_failed: "fail second factor",
}


def record_for(user: User, action: str, *, by: Actor | None = None, **details: Any) -> None:
    banks = Bank.objects.all() if user.is_superuser else Bank.objects.filter(memberships__user=user).distinct()
    for bank in banks:
        (by or Actor(user)).record(bank, action, user, after=details)


def users_meant(credentials: dict[str, Any]) -> QuerySet[User]:
    """Whoever has the name or address that was typed to log in."""
    typed = credentials.get("email") or credentials.get("username")
    return User.objects.filter(Q(username__iexact=typed) | Q(email__iexact=typed)) if typed else User.objects.none()


@receiver(list(_ACTIONS))
def _record(signal: Any, user: User, **others: Any) -> None:
    record_for(user, _ACTIONS[signal])


@receiver(auth.user_login_failed)
def _record_failure(credentials: dict[str, Any], **others: Any) -> None:
    for user in users_meant(credentials):
        record_for(user, "fail to log in")


@receiver(auth.user_logged_in)
def _start_clock(request: HttpRequest, **others: Any) -> None:
    renew(request)


@receiver(mfa.authenticator_used)
def _note_second_factor(request: HttpRequest, **others: Any) -> None:
    request.session[SHOWED_SECOND_FACTOR] = True


@receiver([mfa.authenticator_added, mfa.authenticator_removed])
def _change_second_factor(signal: Any, request: HttpRequest, authenticator: Authenticator, **others: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        added = request.session[SHOWED_SECOND_FACTOR] = signal is mfa.authenticator_added
        record_for(authenticator.user, "add second factor" if added else "remove second factor")
