"""Limits of size, nesting and rate."""

from collections.abc import Mapping
from time import time
from typing import IO, Any

from django.conf import settings
from django.core.cache.backends.locmem import LocMemCache
from pydantic_core import from_json
from rest_framework.exceptions import APIException, ParseError
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from itembank.api.actors import TokenActor

# In memory, since the site's own cache is a table.
_COUNTS = LocMemCache("api-rate", {"OPTIONS": {"MAX_ENTRIES": 10_000}})


class TooLarge(APIException):
    status_code = 413
    default_code = "too_large"


class LimitedJsonParser(JSONParser):
    """Reads no more than the view's `most_bytes`. `from_json` refuses nesting deeper than 200."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        most = (parser_context or {})["view"].most_bytes
        body = stream.read(most + 1)
        if len(body) > most:
            raise TooLarge(f"The body is over this route's limit of {most:,} bytes.")
        # PostgreSQL cannot store it.
        if rb"\u0000" in body.replace(rb"\\", b""):
            raise ParseError("The body holds a null character.")
        try:
            return from_json(body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
        except ValueError as error:
            raise ParseError(f"The body is not valid JSON: {error}.") from None


class RateLimit(BaseThrottle):
    """Counts by the minute. The framework's own throttle keeps a list of requests, which is slow at this rate."""

    def allow_request(self, request: Request, view: Any) -> bool:
        if request.successful_authenticator is None:
            return True
        caller = f"token-{request.auth.token_id}" if isinstance(request.auth, TokenActor) else request.user.pk
        key = f"api-rate:{caller}:{time() // 60:.0f}"
        _COUNTS.add(key, 0, 120)
        return _COUNTS.incr(key) <= settings.API_REQUESTS_PER_MINUTE

    def wait(self) -> float:
        return 60 - time() % 60
