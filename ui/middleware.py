from collections.abc import Callable

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from gate.errors import DATABASE_AWAY, Conflict, Forbidden, NotFound, Refused, Unavailable

_HEADINGS = {
    Forbidden.status: "Not allowed",
    NotFound.status: "Not found",
    Conflict.status: "That cannot be done now",
    Unavailable.status: "Unavailable for now",
}


class PageMiddleware:
    """Shows a refusal as a page with its status, and keeps every response out of caches."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # PostgreSQL cannot compare text that holds a NUL, so no view should be handed one to look up.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            response = refusal_page(request, Refused("An address cannot hold a NUL character."))
        else:
            response = self.get_response(request)
        response.headers["Cache-Control"] = "no-store"
        return response

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, OperationalError):  # no page can be drawn, as each asks who is signed in
            return HttpResponse(DATABASE_AWAY, "text/plain", Unavailable.status, headers={"Claimbook-Refusal": "true"})
        return refusal_page(request, exception) if isinstance(exception, Refused) else None


def refusal_page(request: HttpRequest, refusal: Refused) -> HttpResponse:
    if "HX-Request" in request.headers:
        headers = {"Claimbook-Refusal": "true", "Content-Type": "text/plain; charset=utf-8"}
        return HttpResponse(str(refusal), status=refusal.status, headers=headers)
    context = {"heading": _HEADINGS.get(refusal.status, "That did not work"), "message": str(refusal)}
    return render(request, "ui/refused.html", context, status=refusal.status)
