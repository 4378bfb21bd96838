"""What every route is made with."""

from collections.abc import Mapping
from typing import Any, ClassVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import serializers
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from itembank.actors import Actor, Permission
from itembank.api.authentication import actor_of
from itembank.api.errors import error_body
from itembank.errors import Refusal


class Route(APIView):
    """`permission` is what a token needs: one for the whole route, or one for each method. Mix it into any view."""

    permission: ClassVar[Permission | Mapping[str, Permission]]
    most_bytes: ClassVar[int] = 1 << 20

    @property
    def actor(self) -> Actor:
        return actor_of(self.request)

    def permission_for(self, method: str) -> Permission:
        if isinstance(self.permission, Permission):
            return self.permission
        # A method that the route lacks is refused later, with 405.
        return self.permission.get(method) or next(iter(self.permission.values()))

    def find[Row: Model](self, rows: QuerySet[Row], permission: Permission | None = None, **lookup: Any) -> Row:
        """The row that matches, or 404. One in another bank is not found."""
        try:
            return self.actor.find(rows, permission or self.permission_for(str(self.request.method)), **lookup)
        except Refusal as refusal:
            raise NotFound(refusal.message) from None

    def read(self, serializer: type[serializers.BaseSerializer[Any]]) -> Any:
        """The body's checked values, or 400."""
        body = serializer(data=self.request.data)
        body.is_valid(raise_exception=True)
        return body.validated_data

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            raise Refusal("The address holds a null character.")

    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        response.headers.setdefault("Cache-Control", "no-store")
        return super().finalize_response(request, response, *args, **kwargs)


class AnyAccept(DefaultContentNegotiation):
    """For a route that sends a file, whose client may accept only the file's type. Errors are still JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class Body(serializers.Serializer[Any]):
    """Refuses fields that it does not have, so that a misspelt one is never silently ignored."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := data.keys() - self.fields.keys()):
            raise ValidationError({name: ["There is no such field."] for name in sorted(unknown)})
        return super().to_internal_value(data)


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    message = "There is no such route. Each ends with a slash, and /api/v1/docs/ lists them."
    return JsonResponse(error_body(404, message), status=404)
