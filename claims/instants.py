"""Dates and times as people write them. Nothing is guessed: a missing part or an open day order is refused."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo

from gate.errors import Refused
from gate.spelling import fold_text

DateOrder = Literal["day-first", "month-first"]

FIRST_YEAR, LAST_YEAR = 1000, 9000
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_MONTH_NUMBERS = {name[:size].lower(): number for number, name in enumerate(MONTHS, 1) for size in (3, 4, 9)}
_ZONE_HOURS = {
    **{"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2},
    **{"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7},
}
_LONGEST = 80
_NOT_A_DATE = "This is not a date. Write it like 2026-02-12."

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d(?::|$)|$)|\d{8}(?:T|$)", re.ASCII)
_CLOCK = re.compile(
    r"(?:t|,? (?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)?"
    r" ?(?P<zone>[a-z]{1,4})? ?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>[0-5]\d)?)?$"
)
_WEEKDAY = re.compile(r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]? ")
_YEAR_FIRST = re.compile(r"(?P<year>\d{4})[-/. ] ?(?P<month>\d\d?|[a-z]+)[-/. ] ?(?P<day>\d\d?)")
_DAY_THEN_NAME = re.compile(r"(?P<day>\d\d?)(?:st|nd|rd|th)?[-/. ]*(?P<month>[a-z]+)[-/., ]*(?P<year>\d{4}|\d\d)")
_NAME_THEN_DAY = re.compile(r"(?P<month>[a-z]+)[-/. ]*(?P<day>\d\d?)(?:st|nd|rd|th)?[-/, ]+(?P<year>\d{4}|\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d])")


def parse_instant(text: str, zone: tzinfo | str, order: DateOrder | None = None) -> datetime:
    """The instant in UTC. A bare date is midnight in `zone`, and a time without an offset is in `zone`."""
    moment = _read(text, order)
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=ZoneInfo(zone) if isinstance(zone, str) else zone)
    return moment.astimezone(UTC)


def parse_day(text: str, zone: tzinfo | None = None, order: DateOrder | None = None) -> date:
    """The day as written, or the day in `zone` of a time that has an offset. Midnight stands for a bare date."""
    moment = _read(text, order)
    if zone and moment.tzinfo and moment.time() != time.min:
        moment = moment.astimezone(zone)
    return moment.date()


def possible_orders(text: str) -> tuple[DateOrder, ...]:
    """The orders in which a date such as 01/02/2026 can be read. Empty where the order makes no difference."""
    parts = _YEAR_LAST.match(fold_text(text))
    if not parts or int(parts[1]) == int(parts[3]):
        return ()
    months: dict[DateOrder, str] = {"day-first": parts[3], "month-first": parts[1]}
    return tuple(order for order, month in months.items() if int(month) <= 12)


def _read(text: str, order: DateOrder | None) -> datetime:
    text = text.strip()
    if len(text) > _LONGEST:
        raise Refused(_NOT_A_DATE)
    try:
        moment = _read_iso(text) or _read_spelled(fold_text(text), order)
    except ValueError:
        raise Refused("There is no such day or time of day.") from None
    if not FIRST_YEAR <= moment.year <= LAST_YEAR:
        raise Refused(f"The year must be between {FIRST_YEAR} and {LAST_YEAR}.")
    return moment


def _read_iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if _ISO.match(text) else None
    except ValueError:
        return None


def _read_spelled(text: str, order: DateOrder | None) -> datetime:
    if weekday := _WEEKDAY.match(text):
        text = text[weekday.end() :]
    if clock := _CLOCK.search(text):
        return datetime.combine(_read_day(text[: clock.start()], order), _read_clock(clock))
    return datetime.combine(_read_day(text, order), time.min)


def _read_day(text: str, order: DateOrder | None) -> date:
    if parts := _YEAR_LAST.fullmatch(text):
        orders = (order,) if order else possible_orders(text)
        if len(orders) > 1:
            raise Refused("This date can be read day first or month first. Write it like 2026-02-12.")
        day, month = parts.group(1, 3) if "day-first" in orders else parts.group(3, 1)
        year = parts[4]
    elif parts := _YEAR_FIRST.fullmatch(text) or _DAY_THEN_NAME.fullmatch(text) or _NAME_THEN_DAY.fullmatch(text):
        year, month, day = parts.group("year", "month", "day")
    else:
        raise Refused(_NOT_A_DATE)
    if not month.isdigit() and month not in _MONTH_NUMBERS:
        raise Refused(_NOT_A_DATE)
    # Two-digit years follow POSIX: 69 is 1969 and 68 is 2068.
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    return date(century + int(year), _MONTH_NUMBERS.get(month) or int(month), int(day))


def _read_clock(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        if hour > 12:
            raise ValueError
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    microsecond = int((clock["fraction"] or "").ljust(6, "0")[:6])
    return time(hour, int(clock["minute"]), int(clock["second"] or 0), microsecond, _read_offset(clock))


def _read_offset(clock: re.Match[str]) -> tzinfo | None:
    if clock["zone"] and clock["zone"] not in _ZONE_HOURS:
        raise Refused("This time zone is not known. Write an offset such as +02:00.")
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        return timezone(-offset if clock["sign"] == "-" else offset)
    return timezone(timedelta(hours=_ZONE_HOURS[clock["zone"]])) if clock["zone"] else None
