"""The one shape of every error: `{"error", "code", "problems"}`."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import Http404
from rest_framework import serializers
from rest_framework.exceptions import APIException, ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from itembank.errors import MAX_PROBLEMS_LISTED, Conflict, Forbidden, Problem, Refusal
from itembank.plain import plain

CODES = {
    400: "invalid",
    401: "unauthenticated",
    403: "forbidden",
    404: "not-found",
    405: "method-not-allowed",
    406: "not-acceptable",
    409: "conflict",
    413: "too-large",
    415: "unsupported-media-type",
    429: "too-many-requests",
}


class ProblemSerializer(serializers.Serializer[Problem]):
    reason = serializers.CharField()
    row = serializers.IntegerField(allow_null=True)
    column = serializers.CharField(allow_null=True, help_text="A table's column, or a field of the body.")
    value = serializers.CharField(allow_null=True)


class ErrorSerializer(serializers.Serializer[Any]):
    error = serializers.CharField(help_text="The cause, in words for a person.")
    code = serializers.CharField(help_text=f"One of {', '.join(CODES.values())}.")
    problems = ProblemSerializer(many=True)


def error_reply(error: Exception, context: dict[str, Any]) -> Response | None:
    """None for a fault of the server's own, which Django then logs."""
    if isinstance(error, Refusal):
        status = 403 if isinstance(error, Forbidden) else 409 if isinstance(error, Conflict) else 400
        return Response(error_body(status, error.message, error.problems), status)
    if isinstance(error, SuspiciousOperation):
        return Response(error_body(400, str(error)), 400)
    reply = exception_handler(error, context)
    if reply is None:
        return None
    if isinstance(error, ValidationError):
        reply.data = error_body(400, "The request is not valid.", list(_problems(error.detail))[:MAX_PROBLEMS_LISTED])
    else:
        message = str(error) if isinstance(error, APIException | Http404) else ""
        reply.data = error_body(reply.status_code, message or str(reply.data["detail"]))
    return reply


def error_body(status: int, message: str, problems: Sequence[Problem] = ()) -> dict[str, Any]:
    return {"error": message, "code": CODES[status], "problems": plain(problems)}


def _problems(detail: Any, place: str = "") -> Iterator[Problem]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            yield from _problems(inner, place if name == "non_field_errors" else f"{place}.{name}".lstrip("."))
    elif isinstance(detail, list):
        for index, inner in enumerate(detail):
            yield from _problems(inner, place if isinstance(inner, str) else f"{place}.{index}".lstrip("."))
    else:
        yield Problem(str(detail), column=place or None)
