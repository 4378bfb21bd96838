"""Who a request comes from, and whether a token's scopes reach the route."""

import hashlib
from typing import Any

from django.db import connection
from django.utils import timezone
from pydantic_core import from_json
from rest_framework.authentication import BaseAuthentication, get_authorization_header
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from itembank.actors import Actor
from itembank.api.actors import TokenActor, scopes_with
from itembank.errors import Forbidden

# Every live answer runs this, and the ORM would take longer to write it than the database to run it.
_TOKEN = """
    SELECT token.id, token.bank_id, CAST(token.scopes AS TEXT), access.scope
    FROM oauth2_provider_accesstoken access JOIN itembank_token token ON token.client_id = access.application_id
    WHERE access.token_checksum = %s AND access.expires > %s AND token.expires_at > %s AND token.revoked_at IS NULL"""


class BearerAuthentication(BaseAuthentication):
    """An access token has the scopes that both it and its `Token` name."""

    def authenticate(self, request: Request) -> tuple[None, TokenActor] | None:
        scheme, _, secret = get_authorization_header(request).partition(b" ")
        if scheme.lower() != b"bearer":
            return None
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        with connection.cursor() as cursor:
            cursor.execute(_TOKEN, [hashlib.sha256(secret.strip()).hexdigest(), now, now])
            found = cursor.fetchone()
        if found is None:
            raise AuthenticationFailed("The token is unknown, expired or revoked.")
        token_id, bank_id, granted, asked = found
        return None, TokenActor.with_scopes(token_id, bank_id, set(asked.split()) & set(from_json(granted)))

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


def actor_of(request: Request) -> Actor:
    return request.auth if isinstance(request.auth, TokenActor) else Actor.of(request)


class HasScope(BasePermission):
    """A token needs the view's `permission`. A person's roles differ by bank, so the route's action checks them."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if not isinstance(request.auth, TokenActor):
            return request.user is not None
        needed = view.permission_for(request.method)
        if needed not in request.auth.permissions:
            raise Forbidden(f"This route needs a token with the scope {' or '.join(scopes_with(needed))}.")
        return True
