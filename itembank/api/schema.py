"""Adds to the OpenAPI document what every route shares: the token, its scopes and the errors."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

from itembank.api.actors import scopes_with


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "itembank.api.authentication.BearerAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class RouteSchema(AutoSchema):
    """A route lists only its replies of success, and any 409."""

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        # The framework loads this class while it defines its views, which the errors need.
        from itembank.api.errors import ErrorSerializer

        operation = super().get_operation(*args, **kwargs)
        if operation is None:
            return None
        content = {"application/json": {"schema": self.resolve_serializer(ErrorSerializer(), "response").ref}}
        errors = {"400": "The request is not valid.", "404": "There is no such record in the token's bank."}
        if self.view.get_authenticators():
            scopes = " or ".join(scopes_with(self.view.permission_for(self.method)))  # type: ignore[attr-defined]
            operation["description"] = f"{operation.get('description', '')}\n\nScope: {scopes}.".strip()
            errors |= {
                "401": "The token is missing, unknown, expired or revoked.",
                "403": "The token lacks the scope.",
                "429": "Too many requests. Wait for the seconds in `Retry-After`.",
            }
        if "requestBody" in operation:
            errors |= {"413": "The body is too large.", "415": "The body is not of a type that the route reads."}
        for status, description in errors.items():
            operation["responses"].setdefault(status, {"description": description, "content": content})
        return operation
