"""Time every page, and POST /read, over HTTP against a real `claimbook up` on a data set of benchmarks.dataset.

    CLAIMBOOK_HOME=/tmp/scratch python -m benchmarks.pages [--requests 40] [--only TEXT]

One client asks one request at a time. Pages of a record, and searches, take another record each time. The first
request of each line is shown apart and also counts towards its percentiles. A slow line stops after 15 seconds.
"""

import argparse
import http.client
import json
import random
import re
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from typing import Any, NamedTuple
from urllib.parse import quote

from benchmarks.dataset import LARGE_ACCOUNT, OWNERS, scratch_installation

_SAMPLE = 200
_SECONDS_A_LINE = 15
_RECORD_ROUTE = re.compile(r"records/<int:pk>/(?:[\w./-]|<int:predicate_id>)*")


class Case(NamedTuple):
    name: str
    requests: list[tuple[str, str | None]]  # a path, and the body of a POST


def main(requests: int, only: str) -> None:
    from claims.models import Claim, Subject
    from handoff.portfolio.search_index import catch_up, catch_up_if_near

    if not Subject.objects.filter(key=LARGE_ACCOUNT).exists():
        sys.exit("Fill this installation with benchmarks.dataset first.")
    while not catch_up_if_near():
        catch_up()
    headers, failed = _credentials(), False
    print(f"{Claim.objects.count():,} claims on {Subject.objects.count():,} records; {requests} requests a line.\n")
    print("| Page | First, ms | p50, ms | p95, ms |\n| --- | ---: | ---: | ---: |")
    with _running() as port, closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as server:
        _ask(server, headers, "/people/", None)  # a process loads its code on its first request
        for case in (case for case in _cases() if only in case.name):
            statuses, times = zip(*_timed(server, headers, case, requests), strict=True)
            if set(statuses) == {200}:
                p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
                print(f"| {case.name} | {times[0]:.0f} | {statistics.median(times):.0f} | {p95:.0f} |", flush=True)
            elif case.name.startswith("/") and max(statuses) < 500:  # a route that redirects, or takes only forms
                continue
            else:
                print(f"| {case.name} | answered {max(statuses)} | | |")
                failed = True
    sys.exit(failed)


def _timed(
    server: http.client.HTTPConnection, headers: dict[str, str], case: Case, requests: int
) -> Iterator[tuple[int, float]]:
    until = time.monotonic() + _SECONDS_A_LINE
    for number, request in enumerate(islice(cycle(case.requests), requests)):
        if number >= 2 and time.monotonic() > until:
            return
        yield _ask(server, headers, *request)


def _cases() -> Iterator[Case]:
    from access.models import User
    from benchmarks.handoffs import handoff_paths
    from claims.built_in import BuiltIn
    from claims.models import Source, Subject
    from claims.reading import names_of
    from handoff.portfolio.choices import token_of

    def sample(kind: str) -> list[Subject]:
        ids = list(Subject.objects.filter(kind=kind).exclude(key=LARGE_ACCOUNT).values_list("id", flat=True))
        return list(Subject.objects.filter(id__in=random.Random(1).sample(ids, min(len(ids), _SAMPLE))))

    for name, addresses in handoff_paths(User.objects.get(username="benchmark")).items():
        yield Case(name, [(address, None) for address in addresses])

    records = {"account": sample("account"), "person": sample("person")}
    records["large account"] = [Subject.objects.get(key=LARGE_ACCOUNT)]
    for route in _routes():
        if "<" not in route:
            yield Case(f"/{route}", [(f"/{route}", None)])
        elif _RECORD_ROUTE.fullmatch(route):
            path = "/" + route.replace("<int:pk>", "{}").replace("<int:predicate_id>", str(BuiltIn.ARR))
            for kind, subjects in records.items():
                yield Case(f"{path.format('ID')}, {kind}", [(path.format(it.id), None) for it in subjects])

    past = (datetime.now(UTC) - timedelta(days=150)).date()
    billing = Source.objects.get(name="Billing").id
    paths = {
        "My accounts": "/accounts/?mine=1",
        "Accounts by ARR": "/accounts/?sort=-arr",
        "Accounts by renewal, within 90 days": "/accounts/?sort=renewal&renews=90",
        "Accounts by contests": "/accounts/?sort=-contests",
        "Accounts with contests": "/accounts/?contested=1&sort=-arr",
        "Accounts by plan and health": f"/accounts/?plan={token_of('pro')}&health={token_of('red')}&sort=-arr",
        "Accounts, page 20": "/accounts/?page=20",
        "Accounts true on a past date": f"/accounts/?at={past}&sort=-arr",
        "Accounts as known on a past date": f"/accounts/?known_at={past}&sort=-arr",
        "Accounts before records begin": "/accounts/?at=2001-01-01",
        "Totals of my accounts": "/accounts/totals/?mine=1",
        "Contests on my accounts": "/contests/?mine=1",
        "Contests, confirming in bulk": f"/contests/bulk/?source={billing}",
    }
    yield from (Case(name, [(path, None)]) for name, path in paths.items())

    names = list(names_of([it.id for it in records["account"] + records["person"]]).values())
    random.Random(1).shuffle(names)
    searches = {
        "a name": names,
        "three letters": [name[:3] for name in names],
        "a typo": [name[:2] + name[3:1:-1] + name[4:] for name in names],
        "a key": [it.key for it in records["person"]],
    }
    for name, texts in searches.items():
        yield Case(f"Search for {name}", [(f"/search/?q={quote(text)}", None) for text in texts])

    for kind, subjects in records.items():
        for when, moment in {"now": {}, "a past date": {"at": str(past), "known_at": str(past)}}.items():
            bodies = [json.dumps({"subject": it.key, **moment}) for it in subjects]
            yield Case(f"POST /read, {kind}, {when}", [("/api/v1/read", body) for body in bodies])


def _routes(patterns: Any = None, prefix: str = "") -> Iterator[str]:
    """Every route behind sign-in, so that a new page joins by itself."""
    from django.urls import URLResolver, get_resolver

    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            yield from _routes(entry.url_patterns, f"{prefix}{entry.pattern}")
        elif (policy := getattr(entry.callback, "policy", None)) and not policy.public:
            yield f"{prefix}{entry.pattern}"


def _credentials() -> dict[str, str]:
    """A session and a token of one of the data set's owners, who holds every role."""
    from django.conf import settings
    from django.test import Client

    from access.models import User
    from access.roles import Role
    from access.tokens import create_token

    user, _ = User.objects.get_or_create(username="benchmark", name=OWNERS[0], roles=Role.values, password="!")
    client = Client()
    client.force_login(user)
    session = client.cookies[settings.SESSION_COOKIE_NAME]
    return {"Cookie": f"{session.key}={session.value}", "Authorization": f"Bearer {create_token(user=user, by=None)}"}


@contextmanager
def _running() -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [sys.executable, "-m", "claimbook", "up", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            if not any("Press Ctrl-C" in line for line in process.stdout or ()):
                sys.exit("`claimbook up` did not start.")
            yield port
        finally:
            process.terminate()


def _ask(server: http.client.HTTPConnection, headers: dict[str, str], path: str, body: str | None) -> tuple[int, float]:
    began = time.perf_counter()
    server.request("POST" if body else "GET", path, body, headers | {"Content-Type": "application/json"})
    response = server.getresponse()
    response.read()
    return response.status, (time.perf_counter() - began) * 1000


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--requests", type=int, default=40, help="for each line, at least 2; default: 40")
    parser.add_argument("--only", default="", help="only the lines whose name holds this text")
    options = parser.parse_args()
    with scratch_installation():
        main(max(options.requests, 2), options.only)
