"""Days as people name them when they look ahead. A date such as 03/04 is left alone, since it has two readings."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, timedelta

from claims.instants import MONTHS

_MONTHS = [month[:3].lower() for month in MONTHS]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTH = rf"(?:{'|'.join([*MONTHS, 'sept', *_MONTHS])})\b\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?\b"
_YEAR = r"(?:,? 20\d\d\b)?"
_SPANS = {"day": 1, "week": 7}
_GRACE = timedelta(days=14)  # A day without a year that is this recent has not come round again.

DATE = rf"\b(?i:20\d\d-\d\d-\d\d|{_DAY}(?: of)? {_MONTH}{_YEAR}|{_MONTH}(?: the)? {_DAY}{_YEAR})"
DEADLINE = re.compile(
    rf"\b(?:(?:by|before|on|until|no later than) (?:the |this )?(?P<day>{DATE}|{'|'.join(_WEEKDAYS)}|tomorrow)"
    r"|(?:by )?(?P<near>today|tonight|tomorrow|(?:the )?end of (?:the |this )?(?:day|week|month))"
    r"|(?:within|in) (?P<count>\d{1,3}) (?P<span>day|week)s?)\b",
    re.IGNORECASE,
)


def day_named(text: str, said_on: date) -> date | None:
    """`text` matches `DATE`."""
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    months = [number for number, month in enumerate(_MONTHS, 1) if month in text.lower()]
    with suppress(ValueError):
        if not months:
            return date(*numbers)
        if len(numbers) == 2:
            return date(numbers[1], months[0], numbers[0])
        day = date(said_on.year, months[0], numbers[0])
        return day if day >= said_on - _GRACE else day.replace(year=day.year + 1)
    return None


def day_due(deadline: re.Match[str], said_on: date) -> date | None:
    if deadline["count"]:
        return said_on + timedelta(days=int(deadline["count"]) * _SPANS[deadline["span"].lower()])
    words = (deadline["day"] or deadline["near"]).lower()
    if words.endswith("month"):
        return said_on.replace(day=monthrange(said_on.year, said_on.month)[1])
    if words.endswith("week"):
        return said_on + timedelta(days=(_WEEKDAYS.index("friday") - said_on.weekday()) % 7)
    if words in _WEEKDAYS:
        return said_on + timedelta(days=(_WEEKDAYS.index(words) - said_on.weekday()) % 7 or 7)
    return day_named(words, said_on) if re.search(r"\d", words) else said_on + timedelta(days=words == "tomorrow")
