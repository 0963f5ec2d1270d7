"""One field on both time axes: a lane for each time at which belief in it changed."""

from datetime import datetime

from django.urls import reverse

from claims.evidence.periods import revisions
from claims.models import Predicate, Subject
from claims.reading import Fact, Moment
from claims.resolution import ALWAYS, FOREVER
from handoff.moment import day_or_time, exactly, moment_query, true_at
from handoff.record.labels import Labels
from handoff.record.lines import Addresses
from handoff.timeline.axis import Axis
from handoff.timeline.drawing import Lane, Pen, Picture
from handoff.timeline.packing import pack

_MOST_BELIEFS = 60
_MOST_LANES = 8
_NARROWEST = 0.02


def both_axes(
    *, subject: Subject, predicate: Predicate, fact: str | None, entry_id: int | None, moment: Moment
) -> Picture | None:
    """What became known later than the moment is drawn too, above the lane that is marked as the page's."""
    held, closed = (
        revisions(subject.id, predicate.id, fact, still_believed=still, most=_MOST_BELIEFS) for still in (True, False)
    )
    beliefs, at = held + closed, true_at(moment, subject)
    # Past the limit, some beliefs of earlier known times, or of earlier days, were not read.
    complete_since = closed[-1][1] if len(closed) == _MOST_BELIEFS else ALWAYS
    unread_until = held[-1][0].valid_from if len(held) == _MOST_BELIEFS else None
    edges = {edge for belief, known_to in beliefs for edge in (belief.known_from, known_to)}
    every = sorted((edge for edge in edges if complete_since <= edge < FOREVER), reverse=True)
    if not every:
        return None
    current = next((time for time in every if time <= (moment.known_at or FOREVER)), None)
    times = every[max((every.index(current) if current else len(every)) - _MOST_LANES // 2, 0) :][:_MOST_LANES]

    facts = [belief for belief, _ in beliefs]
    axis, labels = Axis.around(facts, at), Labels({predicate.id: predicate}, moment, facts)
    timeline = reverse("handoff:timeline", args=[subject.id])

    def zoom_to(start: datetime, end: datetime) -> str:
        return timeline + moment_query(moment, field=predicate.id, start=start, end=end)

    pen = Pen(axis, at, labels, zoom_to)

    # Several imports may fall in one minute.
    label = day_or_time if len(set(map(day_or_time, times))) == len(times) else exactly

    def lane(known_at: datetime) -> Lane:
        then = Addresses(subject, moment._replace(at=at, known_at=known_at))
        known = [belief for belief, known_to in beliefs if belief.known_from <= known_at < known_to]
        known = [belief for belief in known if belief.valid_to > axis.start and belief.valid_from < axis.end]

        def why(belief: Fact) -> str:
            return then.why(predicate, belief.claims[0], belief.valid_from)

        drawn = pen.lane(pack(known, axis, _NARROWEST), why, unread_until)
        return Lane(label(known_at), then.why(predicate, entry_id), drawn, current=known_at == current)

    here = Addresses(subject, moment)
    ticks = [(tick, here.why(predicate, entry_id, tick.at)) for tick in pen.ticks]
    note = "Choose an earlier “As known on” for what was believed before." if times[-1] != every[-1] else ""
    return Picture(ticks, pen.cursor_x, list(map(lane, times)), "Known from", note)
