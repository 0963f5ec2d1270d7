"""Lays out the two charts. A bar is solid up to what is certain, and hatched up to what contests could add.

Lengths are percentages, so that the SVG fits any width while its text keeps its size.
"""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from claims.amounts import SYMBOLS
from claims.instants import MONTHS
from handoff.health import tone_of
from handoff.portfolio.choices import Choice
from handoff.portfolio.totals import Range, Sums

MONTHS_SHOWN = 12
MOST_HEALTHS = 8
_TONE_ORDER = ["ok", "warning", "failed", ""]


class Bar(NamedTuple):
    label: str
    short_label: str
    sum: Range
    certain: float
    possible: float
    position: float  # of its middle, along the row of bars
    tone: str = ""
    token: str = ""  # the filter's value that lists its accounts


class Chart(NamedTuple):
    bars: list[Bar]
    ticks: list[tuple[float, str]]  # from the top
    left_out: int = 0


def renewals_by_month(sums: Sums, start: date) -> Chart:
    months = [divmod(start.year * 12 + start.month - 1 + step, 12) for step in range(MONTHS_SHOWN)]
    tokens = [f"{year:04}-{month + 1:02}" for year, month in months]
    ranges = [sums.by_month.get(token) or Range(sums.total.currency) for token in tokens]
    top = _round_up(max(it.high for it in ranges))
    bars = [
        Bar(f"{MONTHS[month]} {year}", MONTHS[month][:3], it, *_shares(it, top), _middle(step), token=token)
        for step, ((year, month), token, it) in enumerate(zip(months, tokens, ranges, strict=True))
    ]
    ticks = [(50.0 * step, _compact(sums.total.currency, top * (2 - step) / 2)) for step in range(3)]
    return Chart(bars if any(it.accounts for it in ranges) else [], ticks)


def arr_by_health(sums: Sums, healths: Mapping[str, Choice]) -> Chart:
    """A health that the gate withholds has no choice, and so no bar."""
    known = {**healths, "": Choice("", "Not known")}
    ranges = sorted((it for it in sums.by_health.items() if it[0] in known), key=lambda it: -it[1].high)
    top = max([Decimal(1), *(it.high for _, it in ranges)])
    bars = [
        Bar(known[token].label, "", it, *_shares(it, top), 0, tone_of(known[token].fact), token)
        for token, it in ranges[:MOST_HEALTHS]
    ]
    bars.sort(key=lambda bar: (not bar.token, _TONE_ORDER.index(bar.tone)))
    return Chart(bars, [], left_out=len(ranges) - len(bars))


def _shares(amounts: Range, top: Decimal) -> tuple[float, float]:
    certain, possible = (round(float(max(end, Decimal(0)) * 100 / top), 2) for end in (amounts.low, amounts.high))
    return certain, possible


def _middle(step: int) -> float:
    return round(100 * (step + 0.5) / MONTHS_SHOWN, 2)


def _round_up(amount: Decimal) -> Decimal:
    amount = max(amount, Decimal(2))
    unit = Decimal(10) ** amount.adjusted()
    return next(
        unit * step for step in map(Decimal, ("1", "1.5", "2", "3", "4", "6", "8", "10")) if unit * step >= amount
    )


def _compact(currency: str, amount: Decimal) -> str:
    scale = min(max(amount.adjusted(), 0) // 3, 4) if amount else 0
    figure = (amount / 1000**scale).normalize()
    return f"{SYMBOLS.get(currency, '')}{figure:f}{['', 'k', 'M', 'B', 'T'][scale]}"
