"""For a load balancer, and so answered before any sign-in or host name is looked at.

`/healthz`: this web server is serving. `/readyz`: it can also reach the database, the ledger and the cache.
"""

from collections.abc import Callable

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse

from gate.screen import current_screen

View = Callable[[HttpRequest], HttpResponse]

_NEEDS: dict[str, Callable[[], object]] = {"database and ledger": current_screen, "cache": lambda: cache.get("ready")}


def answer_probes(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path == "/healthz":
            return _answer([])
        if request.path == "/readyz":
            return _answer([name for name, check in _NEEDS.items() if not _passes(check)])
        return get_response(request)

    return middleware


def _passes(check: Callable[[], object]) -> bool:
    try:
        check()
    except Exception:  # whatever the cause, this host should get no traffic
        return False
    return True


def _answer(missing: list[str]) -> HttpResponse:
    text = f"unavailable: {', '.join(missing)}\n" if missing else "ok\n"
    return HttpResponse(text, "text/plain", 503 if missing else 200, headers={"Cache-Control": "no-store"})
