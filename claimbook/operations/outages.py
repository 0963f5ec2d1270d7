"""A request that fails because a server is away is answered 503, wherever in the middleware or the view that was."""

import sys

import psycopg
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.defaults import server_error
from pydantic import ValidationError
from pydantic_core import ErrorDetails
from redis import exceptions as redis

from gate.errors import DATABASE_AWAY, Unavailable


def answer_failure(request: HttpRequest) -> HttpResponse:
    """Django calls it, as `handler500`, while it handles the exception."""
    if not (message := _outage(sys.exception())):
        return server_error(request)
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": message}, status=Unavailable.status)
    # No page can be drawn, as each asks the database who is signed in.
    return HttpResponse(message, "text/plain", Unavailable.status, headers={"Claimbook-Refusal": "true"})


def _outage(error: BaseException | None) -> str:
    # Slow to load, and seldom needed.
    from botocore import exceptions as s3
    from kombu.exceptions import OperationalError as BrokerAway

    match error:
        case Unavailable():
            return str(error)
        case OperationalError() | InterfaceError() | psycopg.OperationalError():
            return DATABASE_AWAY
        case ValidationError() if any(map(_is_lost_database, error.errors())):
            return DATABASE_AWAY
        case redis.ConnectionError() | redis.TimeoutError() | BrokerAway():
            return "The broker did not answer. Try again in a moment."
        case s3.ConnectionError() | s3.HTTPClientError():
            return "The file store did not answer. Try again in a moment."
    return ""


def _is_lost_database(details: ErrorDetails) -> bool:
    """A reply's schema may run a query, and pydantic keeps only the text of what that raised."""
    return details["type"] == "get_attribute_error" and details["ctx"]["error"].startswith("OperationalError")
