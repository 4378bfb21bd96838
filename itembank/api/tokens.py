"""Making and revoking tokens."""

import secrets
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from oauth2_provider.models import AccessToken, Application, set_token_value

from itembank.actors import Actor, Permission
from itembank.errors import Refusal
from itembank.models import Bank
from itembank.models.tokens import Scope, Token
from itembank.validation import check_fields

DEFAULT_DAYS, MOST_DAYS = 365, 1825


def create_token(
    actor: Actor, bank: Bank, scopes: Collection[str], *, name: str = "", days: int = DEFAULT_DAYS
) -> tuple[Token, str]:
    """The token and its secret, which cannot be read again."""
    actor.require(Permission.MANAGE, bank)
    if not scopes or not set(scopes) <= set(Scope.values):
        raise Refusal(f"Give one or more of the scopes {', '.join(Scope.values)}.")
    if not 1 <= days <= MOST_DAYS:
        raise Refusal(f"A token lasts from 1 to {MOST_DAYS:,} days, not {days}.")
    expires = timezone.now() + timedelta(days=days)
    token = Token(bank=bank, name=name, scopes=sorted(set(scopes)), created_by=actor.name, expires_at=expires)
    check_fields(token, "name")
    # The prefix lets a secret scanner recognise one.
    secret = f"itembank_{secrets.token_urlsafe(32)}"
    with transaction.atomic():
        token.client = Application.objects.create(
            name=name,
            client_type=Application.CLIENT_CONFIDENTIAL,
            authorization_grant_type=Application.GRANT_CLIENT_CREDENTIALS,
            client_secret=secret,
        )
        token.save()
        access = AccessToken(application=token.client, scope=" ".join(token.scopes), expires=expires)
        set_token_value(access, secret)
        access.save()
        actor.record(bank, "create token", token, after={"scopes": token.scopes, "expires": expires.isoformat()})
    return token, secret


@transaction.atomic
def revoke_token(actor: Actor, token: Token) -> None:
    """Refuse the token from the next request on. Revoking it again changes nothing."""
    actor.require(Permission.MANAGE, token.bank)
    if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        AccessToken.objects.filter(application=token.client_id).delete()
        actor.record(token.bank, "revoke token", token)
    token.refresh_from_db()


def describe_token(token: Token) -> dict[str, Any]:
    facts = {name: getattr(token, name) for name in ("name", "scopes", "state", "expires_at", "created_by")}
    return {"id": token.pk, "client_id": token.client.client_id, **facts}
