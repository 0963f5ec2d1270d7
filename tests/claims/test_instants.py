from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claims.instants import parse_day, parse_instant
from gate.errors import Refused

BERLIN = ZoneInfo("Europe/Berlin")
seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2026-02-13", "2026-02-12T23:00"),
        ("2026-07-13 10:00", "2026-07-13T08:00"),
        ("2026-02-13T03:30+02:00", "2026-02-13T01:30"),
        ("2026-02-13T03:30:00.000Z", "2026-02-13T03:30"),
        ("2026-02-13 03:30:00 UTC", "2026-02-13T03:30"),
        ("2026-02-13 03:30:00 -0800", "2026-02-13T11:30"),
        ("Fri, 13 Feb 2026 03:30:00 +0000", "2026-02-13T03:30"),
        ("February 13th, 2026 at 12:05 AM PST", "2026-02-13T08:05"),
        ("2/13/2026, 1:05 PM", "2026-02-13T12:05"),
        ("13.02.26", "2026-02-12T23:00"),
    ],
)
def test_spellings(text, utc):
    assert parse_instant(text, BERLIN) == datetime.fromisoformat(utc).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2026", "day first or month first"),
        ("2026-02-30", "no such day"),
        ("2026-02-13 10:00 +99:00", "no such day"),
        ("0001-01-01", "year"),
        ("9999-12-31", "year"),
        ("March 2026", "not a date"),
        ("2026", "not a date"),
        ("", "not a date"),
        ("2026-02-13 10:00 XYZ", "zone"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(Refused, match=cause):
        parse_instant(text, UTC)


def test_midnight_stays_on_its_day_and_other_times_move_to_the_zone():
    los_angeles = ZoneInfo("America/Los_Angeles")
    assert parse_day("2026-06-01T00:00:00Z", los_angeles) == date(2026, 6, 1)
    assert parse_day("2026-06-01T02:00:00Z", los_angeles) == date(2026, 5, 31)


@seeded
@given(st.dates(date(1969, 1, 1), date(2068, 12, 31)))
def test_every_spelling_of_a_day_gives_that_day(day):
    for pattern in ("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d %B %Y", "%d-%b-%y", "%b %d, %Y"):
        assert parse_day(day.strftime(pattern)) == day
    assert parse_day(day.strftime("%d/%m/%Y"), order="day-first") == day
    assert parse_day(day.strftime("%m/%d/%y"), order="month-first") == day
