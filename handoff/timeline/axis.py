"""The stretch of time that a picture shows: where an instant lies on it, its ticks, and zooming and panning."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta
from django.utils import timezone

from claims.instants import FIRST_YEAR, LAST_YEAR
from claims.reading import Fact
from claims.resolution import FOREVER
from gate.errors import Refused

_EARLIEST, _LATEST = datetime(FIRST_YEAR + 1, 1, 1, tzinfo=UTC), datetime(LAST_YEAR - 1, 1, 1, tzinfo=UTC)
_SHORTEST = timedelta(hours=4)
_YEAR = timedelta(days=365)
# Unasked, a picture stays this near to its cursor, so that one founding date does not squeeze all the rest.
_DEFAULT_BACK, _DEFAULT_AHEAD, _DEFAULT_SHORTEST = 10 * _YEAR, 2 * _YEAR, timedelta(days=14)
_MOST_TICKS = 8
_UNITS = {"hours": timedelta(hours=1), "days": timedelta(days=1), "months": _YEAR / 12, "years": _YEAR}
_STEPS = [
    *(("hours", count) for count in (1, 3, 6, 12)),
    *(("days", count) for count in (1, 2, 7, 14)),
    *(("months", count) for count in (1, 3, 6)),
    *(("years", count) for count in (1, 2, 5, 10, 50, 100, 1000)),
]
_FORMATS = {"hours": "{0.day} {0:%b}, {0:%H:%M}", "days": "{0.day} {0:%b}", "months": "{0:%b %Y}", "years": "{0.year}"}


class Tick(NamedTuple):
    at: datetime
    x: float
    label: str


class Axis(NamedTuple):
    start: datetime
    end: datetime

    @classmethod
    def around(cls, facts: Iterable[Fact], at: datetime) -> "Axis":
        """Wide enough for the cursor and for the periods' starts and ends."""
        edges = [at, *(edge for fact in facts for edge in (fact.valid_from, fact.valid_to) if edge < FOREVER)]
        start, end = max(min(edges), at - _DEFAULT_BACK), min(max(edges), at + _DEFAULT_AHEAD)
        span = max(end - start, _DEFAULT_SHORTEST)
        return cls._of(start - span * 0.02, span * 1.14)

    def asked(self, start: datetime | None, end: datetime | None) -> "Axis":
        """With the ends that an address gives."""
        axis = Axis(start or self.start, end or self.end)
        if axis.end <= axis.start:
            raise Refused("The picture must end after it starts.")
        return axis

    @property
    def span(self) -> timedelta:
        return self.end - self.start

    def x(self, at: datetime) -> float:
        """In percent of the width, held to the picture."""
        return 0 if at <= self.start else 100 if at >= self.end else (at - self.start) / (self.end - self.start) * 100

    def holds(self, at: datetime) -> bool:
        return self.start <= at <= self.end

    def zoomed(self, factor: float, cursor: datetime) -> "Axis":
        """The cursor keeps its place, if it is in view."""
        pivot = self.x(cursor) / 100 if self.holds(cursor) else 0.5
        span = min(max(self.span * factor, _SHORTEST), _LATEST - _EARLIEST)
        return self._of(self.start, span, shift=(self.span - span) * pivot)

    def panned(self, share: float) -> "Axis":
        return self._of(self.start, self.span, shift=self.span * share)

    def ticks(self) -> list[Tick]:
        unit, count = next(
            (step for step in _STEPS if self.span <= _UNITS[step[0]] * step[1] * _MOST_TICKS), _STEPS[-1]
        )
        at = timezone.localtime(self.start).replace(hour=0, minute=0, second=0, microsecond=0)
        if unit in ("months", "years"):
            at = at.replace(month=1, day=1, year=at.year - at.year % count if unit == "years" else at.year)
        ticks = []
        while at < self.end:
            if 2 < self.x(at) < 97:
                ticks.append(Tick(at, self.x(at), _FORMATS[unit].format(at)))
            if unit == "years" and at.year + count > LAST_YEAR:
                break
            at += relativedelta(**{unit: count})  # type: ignore[arg-type]
        return ticks

    @classmethod
    def _of(cls, start: datetime, span: timedelta, shift: timedelta = timedelta()) -> "Axis":
        """Within the years that can be written, and on whole days or minutes, for the sake of the address."""
        span = min(span, _LATEST - _EARLIEST)
        start = _EARLIEST + min(max(start - _EARLIEST + shift, timedelta()), _LATEST - _EARLIEST - span)
        whole = {"hour": 0, "minute": 0} if span >= _DEFAULT_SHORTEST else {}
        ends = (timezone.localtime(at).replace(second=0, microsecond=0, **whole) for at in (start, start + span))  # type: ignore[arg-type]
        return cls(*(at.astimezone(UTC) for at in ends))
