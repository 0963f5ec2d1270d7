"""Lanes of bars as SVG. Lengths are percentages, so a picture fits any width and its text keeps its size."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from html import escape
from typing import NamedTuple

from django.utils.safestring import SafeString

from claims.reading import Fact
from claims.resolution import Standing
from handoff.record.labels import Labels, extent
from handoff.timeline.axis import Axis, Tick
from handoff.timeline.packing import Block, Packed
from ui.dates import day

_ROW, _BAR, _PADDING = 26, 22, 6
_THINNEST = 0.3
_LONGEST_LABEL = 160
_SAID = {Standing.CONTESTED: ", contested", Standing.OUTRANKED: ", outranked", Standing.SUPPRESSED: ", kept down"}


class Lane(NamedTuple):
    label: str
    href: str
    svg: SafeString
    value: str = ""  # at the cursor
    contested: bool = False
    current: bool = False
    note: str = ""


@dataclass
class Picture:
    ticks: list[tuple[Tick, str]]  # each with the address that puts the cursor there
    cursor: float | None
    lanes: list[Lane]
    heading: str
    note: str = ""


@dataclass
class Pen:
    axis: Axis
    cursor: datetime
    labels: Labels
    zoom_to: Callable[[datetime, datetime], str]

    def __post_init__(self) -> None:
        self.ticks = self.axis.ticks()
        self.cursor_x = round(self.axis.x(self.cursor), 2) if self.axis.holds(self.cursor) else None
        self._grid = "".join(_line("grid", tick.x) for tick in self.ticks)

    def lane(self, packed: Packed, why: Callable[[Fact], str], unread_until: datetime | None = None) -> SafeString:
        """`unread_until` marks the stretch before the earliest period that was read."""
        height = max(len(packed.rows), 1) * _ROW + 2 * _PADDING - (_ROW - _BAR)
        cursor = "" if self.cursor_x is None else _line("cursor", self.cursor_x)
        bars = "".join(self._bars(packed, why, unread_until))
        return SafeString(f'<svg width="100%" height="{height}">{self._grid}{bars}{cursor}</svg>')

    def _bars(self, packed: Packed, why: Callable[[Fact], str], unread_until: datetime | None) -> Iterator[str]:
        if unread_until and unread_until > self.axis.start:
            span = (self.axis.start, unread_until)
            yield self._bar(0, *span, "unread", "earlier periods", "Earlier periods: open to see", self.zoom_to(*span))
        for number, row in enumerate(packed.rows):
            for block in row:
                yield self._period(number, block[0], why(block[0])) if len(block) == 1 else self._block(number, block)

    def _period(self, row: int, fact: Fact, href: str) -> str:
        text, standing = self.labels.text(fact)[:_LONGEST_LABEL], Standing(fact.standing)
        title = f"{text}{_SAID.get(standing, '')}, {extent(fact.valid_from, fact.valid_to, dated=fact.dated)}"
        return self._bar(row, fact.valid_from, fact.valid_to, standing.name.lower(), text, title, href)

    def _block(self, row: int, block: Block) -> str:
        start, end = block[0].valid_from, block[-1].valid_to
        contested = sum(fact.standing == Standing.CONTESTED for fact in block)
        text = f"{len(block):,} periods" + (f", {contested:,} contested" if contested else "")
        # A block takes a standing's look only if all of it has that standing.
        alike = len({fact.standing for fact in block}) == 1
        style = Standing(block[0].standing).name.lower() if alike else ""
        title = f"{text}, {day(start)} to {day(end)}: open to zoom in"
        return self._bar(row, start, end, f"many {style}".strip(), text, title, self.zoom_to(start, end))

    def _bar(self, row: int, start: datetime, end: datetime, style: str, text: str, title: str, href: str) -> str:
        x = self.axis.x(start)
        width = max(self.axis.x(end) - x, _THINNEST)
        box = f'x="{x:.2f}%" y="{_PADDING + row * _ROW}" width="{width:.2f}%" height="{_BAR}"'
        # Unlike SVG's own text, this ends in an ellipsis where the bar is too short: a cut 240 must not read as 24.
        label = f"<foreignObject {box}><div><span>{escape(text)}</span></div></foreignObject>"
        return f'<a class="bar {style}" href="{escape(href)}"><title>{escape(title)}</title><rect {box}/>{label}</a>'


def _line(style: str, x: float) -> str:
    return f'<line class="{style}" x1="{x:.2f}%" x2="{x:.2f}%" y2="100%"/>'
