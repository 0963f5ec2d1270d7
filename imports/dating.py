"""When an export was taken, as far as its file's name says."""

import re
from datetime import UTC, datetime, time, timedelta

from django.utils import timezone

from access.installation import installation
from gate.database import fetch

_DATED = re.compile(
    r"(?<![0-9])((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)"
    r"(?:[T_ -]?(\d\d)[-_:.]?(\d\d)(?:[-_:.]?(\d\d))?(Z)?)?(?![0-9])",
    re.ASCII,
)


def export_time(name: str, written_at: datetime) -> datetime:
    """The time in the name, else when the file was written. That also settles the hour of a bare date, if it can."""
    named = time_in_name(name)
    if named is None:
        return written_at
    is_same_day = named.time() == time.min and named <= written_at < named + timedelta(days=1)
    return written_at if is_same_day else named


def database_now() -> datetime:
    """An export's time is checked against the database's clock, which may be behind this machine's."""
    return fetch("SELECT clock_timestamp()")[0][0]


def time_in_name(name: str) -> datetime | None:
    """Reads 2026-03-01 and 20260301T0230, year first only. Of several dates, the last that is not in the future."""
    for match in reversed(list(_DATED.finditer(name))):
        year, _, month, day, hour, minute, second, is_utc = match.groups("")
        zone = UTC if is_utc else installation().zone
        for clock in ((hour, minute, second), ("", "", "")):
            try:
                named = datetime(int(year), int(month), int(day), *(int(part or 0) for part in clock), tzinfo=zone)  # type: ignore[misc,arg-type]
            except ValueError:
                continue
            if named <= timezone.now():
                return named
    return None
