"""How django-allauth behaves here. Nobody gets an account without an invitation or an administrator."""

import logging
from contextlib import suppress
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.models import EmailAddress
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest

from itembank.accounts.actions import accept_invitation, open_invitations
from itembank.accounts.events import users_meant
from itembank.errors import Refusal
from itembank.models.accounts import Invitation


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "username_password_mismatch": "That username and password do not match.",
        "email_password_mismatch": "That email address and password do not match.",
        "too_many_login_attempts": f"Too many failed attempts. Try again in {settings.LOCKOUT_MINUTES} minutes.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def pre_authenticate(self, request: HttpRequest, **credentials: Any) -> None:
        """Failures count against the account, whether its name or its address was typed."""
        if (user := users_meant(credentials).first()) and user.email:
            credentials["email"] = user.email
        super().pre_authenticate(request, **credentials)

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """An error page would tell a stranger that the address has an account."""
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:
            logging.getLogger(__name__).error("Could not send %s: %s", template_prefix, error)

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *more: Any, **named: Any
    ) -> None:
        if message_template != "account/messages/logged_in.txt":
            super().add_message(request, level, message_template, *more, **named)


def _invitations(login: SocialLogin) -> QuerySet[Invitation]:
    return open_invitations().filter(email__in=[each.email.lower() for each in login.email_addresses if each.verified])


def _accept_invitations(login: SocialLogin) -> None:
    for invitation in _invitations(login):
        with suppress(Refusal):
            accept_invitation(invitation, login.user)


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        return _invitations(sociallogin).exists()

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        if sociallogin.is_existing and (user := sociallogin.user).email:
            # An address with no record was set by an administrator. Unverified, it would cost its owner their password.
            EmailAddress.objects.get_or_create(user=user, email=user.email.lower(), defaults={"verified": True})

    def save_user(self, request: HttpRequest, sociallogin: SocialLogin, form: Any = None) -> User:
        user: User = super().save_user(request, sociallogin, form)
        _accept_invitations(sociallogin)
        return user
