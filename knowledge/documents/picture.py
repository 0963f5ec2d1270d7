"""A document's versions as bars along one axis, in percent of its width."""

from datetime import datetime, timedelta
from typing import NamedTuple

from knowledge.documents.reading import History, Version

_WIDE_ENOUGH_FOR_A_LABEL = 5


class Bar(NamedTuple):
    version: Version
    x: float
    width: float

    @property
    def middle(self) -> float | None:
        return self.x + self.width / 2 if self.width >= _WIDE_ENOUGH_FOR_A_LABEL else None


class Picture(NamedTuple):
    bars: list[Bar]
    start: datetime
    end: datetime
    cursor: float | None


def picture_of(history: History, *, at: datetime, now: datetime) -> Picture | None:
    periods = [(version, version.period) for version in history.versions if version.period]
    if not periods:
        return None
    start = periods[0][1].valid_from
    latest = max(periods[-1][0].valid_to or periods[-1][1].valid_from, now)
    end = latest + min(max((latest - start) / 12, timedelta(days=1)), timedelta(days=365))

    def x(instant: datetime) -> float:
        return round((min(instant, end) - start) / (end - start) * 100, 2)

    bars = [Bar(version, x(it.valid_from), max(x(it.valid_to) - x(it.valid_from), 0.3)) for version, it in periods]
    return Picture(bars, start, end, x(at) if start <= at <= end else None)
