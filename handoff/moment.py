"""The two times that a page is read at, as they travel in its address."""

from datetime import UTC, datetime, time
from urllib.parse import urlencode

from django.http import HttpRequest
from django.utils import timezone

from claims.known_time import pin_known_time
from claims.models import Subject
from claims.reading import Moment
from claims.resolution import ALWAYS
from claims.times import named_instant
from ui.dates import day

LABELS = {"at": "True on", "known_at": "As known on"}


def moment_of(request: HttpRequest, prefix: str = "") -> Moment:
    """Read `at` and `known_at`. A form may send a time of day beside each date, as `at_time` and `known_at_time`."""
    return Moment(**{name: instant_in(request, prefix + name, label) for name, label in LABELS.items()})


def instant_in(request: HttpRequest, name: str, label: str) -> datetime | None:
    date, clock = (request.GET.get(key, "").strip() for key in (name, f"{name}_time"))
    if clock and not date:
        date = timezone.localdate().isoformat()
    return named_instant(f"{date} {clock}".strip() or None, label)


def true_at(moment: Moment, subject: Subject | None = None) -> datetime:
    """With a subject, now is no earlier than its last write, even if this host's clock lags the database's."""
    return moment.at or moment.known_at or max(timezone.now(), subject.stamped_at if subject else ALWAYS)


def pinned(moment: Moment) -> Moment:
    """The same view at times that will never mean anything else."""
    known_at = moment.known_at or pin_known_time()
    return Moment(moment.at or known_at, known_at)


def moment_query(moment: Moment, **more: object) -> str:
    """The query that carries a moment to another page, with its question mark; empty for now."""
    given = {name: value for name, value in (moment._asdict() | more).items() if value is not None}
    query = {name: in_address(value) if isinstance(value, datetime) else value for name, value in given.items()}
    return f"?{urlencode(query, doseq=True, safe=':')}" if query else ""


def in_address(instant: datetime) -> str:
    if is_midnight(instant):
        return timezone.localdate(instant).isoformat()
    return instant.astimezone(UTC).isoformat().replace("+00:00", "Z")


def is_midnight(instant: datetime) -> bool:
    return timezone.localtime(instant).time() == time.min


def clock_of(instant: datetime) -> str:
    local = timezone.localtime(instant)
    return f"{local:%H:%M:%S}" if local.second or local.microsecond else f"{local:%H:%M}"


def exactly(instant: datetime) -> str:
    """12 Mar 2026, 00:00 CET"""
    return f"{day(instant)}, {clock_of(instant)} {timezone.localtime(instant):%Z}"


def day_or_time(instant: datetime) -> str:
    """The day, with the time of day unless that is midnight."""
    return day(instant) if is_midnight(instant) else f"{day(instant)}, {timezone.localtime(instant):%H:%M}"
