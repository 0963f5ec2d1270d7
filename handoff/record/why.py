"""Why a field shows what it does: the rule, the sources, the decisions, and how belief in it changed."""

from dataclasses import dataclass
from typing import NamedTuple

from claims.evidence.entries import Entry, newest_entries
from claims.evidence.periods import Bounds, periods_within
from claims.evidence.stories import stands_at, story_of_field
from claims.evidence.voices import Evidence, Voice
from claims.known_time import TICK
from claims.models import Predicate, Subject
from claims.reading import Moment
from claims.resolution import Standing
from claims.subjects import group_ids
from handoff.moment import true_at
from handoff.record.history import Event, events
from handoff.record.labels import Labels, extent, is_contested
from handoff.record.lines import Addresses, Line, Lines
from handoff.record.reasons import deciding_rule, fate, percent
from handoff.record.target import believed_as
from handoff.timeline.both_axes import both_axes
from handoff.timeline.drawing import Picture
from ui.paging import Page, Window

MOST_CLAIMS = 1000
_MOST_VALUES = 20
_MOST_RUNS = 12

_BADGES = {
    Standing.ASSERTED: ("asserted", "Holds"),
    Standing.CONTESTED: ("contested", "Contested"),
    Standing.OUTRANKED: ("superseded", "Outranked"),
    Standing.SUPPRESSED: ("suppressed", "Kept down"),
    Standing.REMOVED: ("removed", "Erased"),
}


class Told(NamedTuple):
    """One run of one source."""

    voice: Voice
    text: str
    period: str
    confidence: str
    counts: bool
    fate: list[str]


@dataclass
class Why:
    predicate: Predicate
    values: list[tuple[Line, str, str]]  # each with its badge
    contested: bool
    rule: list[str]
    told: list[Told]
    too_long: bool
    picture: Picture | None
    history: Page[Event]
    target: str


@dataclass
class Values:
    """A many-valued field, before one of its values is chosen."""

    predicate: Predicate
    lines: Page[Line]
    target: str


def read_why(*, subject: Subject, predicate: Predicate, value: Entry | None, moment: Moment, window: Window) -> Why:
    """`value` names one value of a many-valued field."""
    at, known_at, group = true_at(moment, subject), moment.known_at, group_ids(subject, moment.known_at)
    fact = believed_as(value, known_at) if value and predicate.many else None
    standing = periods_within(
        subject.id,
        known_at,
        Bounds.holding(at),
        most=_MOST_VALUES,
        predicates=[predicate.id],
        standings=list(Standing),
        fact=fact,
    )
    standing.sort(key=lambda belief: (belief.standing, belief.valid_from, belief.fact))
    stories = story_of_field(group, known_at, predicate, fact=fact, most=MOST_CLAIMS)
    begun = [run for run in stories.runs.get(predicate.id, []) if run.fact and run.start <= at]
    # Those that their sources still give come first, then the most recent.
    runs = sorted(begun, key=lambda run: (min(run.own_end, at + TICK), run.start), reverse=True)[:_MOST_RUNS]
    evidence = Evidence(group, known_at, standing, {predicate.id: runs})
    listed = newest_entries(
        group,
        known_at,
        most=window.limit,
        skip=window.offset,
        predicate=predicate.id,
        fact=value.fact if value and fact else None,
    )
    labels = Labels({predicate.id: predicate}, moment, [*standing, *listed, *evidence.entries.values()])
    addresses = Addresses(subject, moment)
    lines = Lines(labels, evidence, addresses)
    shown, voices = [lines.of(belief, at) for belief in standing], evidence.voices(runs)
    told = [
        Told(
            voice,
            labels.text(voice.entry),
            extent(run.start, run.own_end, dated=run.dated),
            percent(run.confidence),
            stands_at(run, at),
            list(fate(voice, lines)),
        )
        for voice in voices
        if (run := voice.run)
    ]
    return Why(
        predicate=predicate,
        values=[(line, *_BADGES[Standing(line.fact.standing)]) for line in shown],
        contested=is_contested(standing),
        rule=deciding_rule(lines, [line for line in shown if line.fact.standing != Standing.SUPPRESSED], voices, at),
        told=told,
        too_long=bool(stories.too_long),
        picture=both_axes(subject=subject, predicate=predicate, fact=fact, moment=moment, entry_id=value and value.id),
        history=window.page(events(listed, labels, addresses)),
        target=addresses.target(predicate),
    )


def read_values(*, subject: Subject, predicate: Predicate, moment: Moment, window: Window) -> Values:
    at, known_at = true_at(moment, subject), moment.known_at
    facts = periods_within(
        subject.id, known_at, Bounds.holding(at), most=window.limit, skip=window.offset, predicates=[predicate.id]
    )
    evidence = Evidence(group_ids(subject, known_at), known_at, facts, {})
    lines = Lines(Labels({predicate.id: predicate}, moment, facts), evidence, Addresses(subject, moment))
    return Values(predicate, window.page(lines.of(fact, at) for fact in facts), lines.addresses.target(predicate))
