"""When an export was taken, as far as its file's name says."""

import re
from datetime import UTC, datetime

from django.utils import timezone

from access.installation import installation

_DATED = re.compile(
    r"(?<![0-9])((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)"
    r"(?:[T_ -]?(\d\d)[-_:.]?(\d\d)(?:[-_:.]?(\d\d))?(Z)?)?(?![0-9])",
    re.ASCII,
)


def time_in_name(name: str) -> datetime | None:
    """Reads 2026-03-01 and 20260301T0230, year first only. Of several dates, the last that is not in the future."""
    for match in reversed(list(_DATED.finditer(name))):
        year, _, month, day, hour, minute, second, is_utc = match.groups("")
        zone = UTC if is_utc else installation().zone
        for clock in ((hour, minute, second), ("", "", "")):
            try:
                time = datetime(int(year), int(month), int(day), *(int(part or 0) for part in clock), tzinfo=zone)  # type: ignore[misc,arg-type]
            except ValueError:
                continue
            if time <= timezone.now():
                return time
    return None
