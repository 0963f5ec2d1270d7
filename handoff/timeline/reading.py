"""A record's timeline: one lane for each field, and the history beneath."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from claims.evidence.entries import newest_entries
from claims.evidence.periods import EVER, Bounds, periods_within
from claims.known_time import TICK
from claims.models import Predicate, Subject
from claims.reading import Fact, Moment
from claims.resolution import ALWAYS, FOREVER, Standing
from claims.subjects import group_ids
from handoff.moment import moment_query, true_at
from handoff.record.header import Header, header_from
from handoff.record.history import Event, events
from handoff.record.labels import Labels, by_predicate, is_contested
from handoff.record.lines import Addresses
from handoff.record.overview import SHOWN, records_begin
from handoff.timeline.axis import Axis
from handoff.timeline.drawing import Lane, Pen, Picture
from handoff.timeline.packing import pack
from ui.dates import day
from ui.paging import Page, Window

MOST_LANES = 60
_MOST_PERIODS = 5500
_MOST_IN_ONE_OF_SEVERAL = 400
_MOST_BARS = 400
_MOST_VALUES = 4


class View(NamedTuple):
    """What an address says beside its moment."""

    start: datetime | None = None
    end: datetime | None = None
    field: int | None = None


@dataclass
class Timeline:
    header: Header
    picture: Picture
    axis: Axis
    moves: dict[str, str]  # the addresses that zoom and pan
    fields: list[Predicate]
    history: Page[Event]
    records_begin: datetime | None


def read_timeline(*, subject: Subject, moment: Moment, view: View, window: Window) -> Timeline:
    at, known_at, predicates = true_at(moment, subject), moment.known_at, Predicate.objects.in_bulk()
    first, last = (
        periods_within(subject.id, known_at, EVER, most=1, standings=list(Standing), earliest=earliest)
        for earliest in (True, False)
    )
    fields = list(by_predicate(first + last))
    drawn = [field for field in fields if view.field in (None, field)][:MOST_LANES]
    axis = Axis.around((fact for fact in first + last if fact.predicate_id in drawn), at).asked(view.start, view.end)
    periods, unread_until = _periods(subject, known_at, axis, drawn)
    narrowest = 0.005 if sum(map(len, periods.values())) <= _MOST_BARS else max(0.02, len(drawn) / _MOST_BARS)
    packed = {field: pack(periods.get(field, []), axis, narrowest) for field in drawn}
    holding = periods_within(
        subject.id, known_at, Bounds.holding(at), most=_MOST_VALUES, standings=SHOWN, erased_items=False
    )
    listed = newest_entries(
        group_ids(subject, known_at),
        known_at,
        most=window.limit,
        skip=window.offset,
        predicate=view.field,
        since=view.start or ALWAYS,
        until=view.end or FOREVER,
    )
    bars = [fact for lane in packed.values() for fact in lane.bars]
    labels = Labels(predicates, moment, [*bars, *holding, *listed], [subject.id])
    addresses, answers = Addresses(subject, moment), by_predicate(holding)

    def showing(start: datetime | None, end: datetime | None) -> str:
        return moment_query(moment, **view._replace(start=start, end=end)._asdict()) or "?"

    def why(fact: Fact) -> str:
        start = None if fact.valid_from <= at < fact.valid_to else fact.valid_from
        return addresses.why(predicates[fact.predicate_id], fact.claims[0], start)

    pen = Pen(axis, at, labels, showing)
    lanes = [
        Lane(
            predicates[field].label,
            addresses.why(predicates[field]),
            pen.lane(lane, why, None if predicates[field].many else unread_until.get(field)),
            value=labels.answer(answers.get(field, [])),
            contested=is_contested(answers.get(field, [])),
            note="Not all values are drawn." if lane.left_out else "",
        )
        for field, lane in packed.items()
    ]
    ticks = [(tick, moment_query(moment._replace(at=tick.at), **view._asdict())) for tick in pen.ticks]
    cut = view.field is None and len(fields) > MOST_LANES
    note = f"The first {MOST_LANES} fields are drawn. Choose any other under “Field”." if cut else ""
    moves = {
        "earlier": axis.panned(-0.5),
        "later": axis.panned(0.5),
        "in": axis.zoomed(0.4, at),
        "out": axis.zoomed(2.5, at),
    }
    return Timeline(
        header=header_from(subject, holding, labels),
        picture=Picture(ticks, pen.cursor_x, lanes, f"On {day(at)}", note),
        axis=axis,
        moves={name: showing(*moved) for name, moved in moves.items()} | {"all": showing(None, None)},
        fields=[predicates[field] for field in fields],
        history=window.page(events(listed, labels, addresses)),
        records_begin=records_begin(subject, moment, holding, [fact for fact in first if fact.valid_from > at]),
    )


def _periods(
    subject: Subject, known_at: datetime | None, axis: Axis, fields: list[int]
) -> tuple[dict[int, list[Fact]], dict[int, datetime]]:
    """The latest periods in view, and for each field that has more, where those that were read begin.

    Each field gets an equal share of the limit. What the quiet ones leave goes to the busy ones.
    """
    in_view = Bounds(starts_by=axis.end - TICK, ends_after=axis.start)
    found: dict[int, list[Fact]] = {field: [] for field in fields}
    busy, read = fields, 0
    for _ in range(2):
        most = (_MOST_PERIODS - sum(map(len, found.values()))) // max(len(busy), 1)
        most = min(most, _MOST_IN_ONE_OF_SEVERAL - read) if len(fields) > 1 else most
        for fact in periods_within(
            subject.id, known_at, in_view, most=most, skip=read, predicates=busy, standings=list(Standing)
        ):
            found[fact.predicate_id].append(fact)
        read += most
        busy = [field for field in busy if len(found[field]) == read]
    return found, {field: min(fact.valid_from for fact in found[field]) for field in busy}
