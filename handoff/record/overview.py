"""Everything on a record's first page, read in a fixed number of bounded queries."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from access.installation import installation
from claims.built_in import BuiltIn
from claims.evidence.periods import Bounds, periods_within
from claims.evidence.sightings import reassertions
from claims.evidence.stories import disputed_stories, is_said_at
from claims.evidence.voices import Evidence
from claims.keys import referenced_id
from claims.known_time import TICK
from claims.models import Predicate, Subject
from claims.reading import NOW, Fact, Moment
from claims.resolution import ALWAYS, FOREVER, Standing
from claims.subjects import group_ids
from handoff.moment import true_at
from handoff.record.header import Header, header_from
from handoff.record.labels import Labels, by_predicate, is_contested
from handoff.record.lines import Addresses, Line, Lines
from handoff.record.panel import RECENT, Change, Panel, changes, insistences, is_stale
from handoff.record.people import Related, related_to
from ui.paging import Page, Window

SHOWN_ELSEWHERE = frozenset({"promise", "goal", "risk"})
FIELDS_A_PAGE = 60
SHOWN = (Standing.ASSERTED, Standing.CONTESTED, Standing.REMOVED)

_CHAMPION = (BuiltIn.CHAMPION, Standing.ASSERTED)
_MOST_VALUES = 5
_MOST_PEOPLE = 8
_MOST_CHANGES, _MOST_CHANGES_A_FIELD = 8, 2
_MOST_SUPPRESSIONS = 20
# Resolving costs time for each claim. A field past these limits is only explained on its own page.
_MOST_CLAIMS_A_FIELD, _MOST_CLAIMS = 200, 600


@dataclass
class Row:
    """One field of the facts card."""

    predicate: Predicate
    lines: list[Line]
    answer: str
    contested: bool
    has_more: bool
    why: str


@dataclass
class Overview:
    header: Header
    rows: Page[Row]
    panel: Panel
    related: Page[Related]
    champions: set[int | None]
    records_begin: datetime | None


def read_overview(*, subject: Subject, moment: Moment, window: Window) -> Overview:
    at, known_at = true_at(moment, subject), moment.known_at
    predicates, group = Predicate.objects.in_bulk(), group_ids(subject, known_at)
    listed = [predicate for predicate in predicates.values() if predicate.name not in SHOWN_ELSEWHERE]

    def periods(
        bounds: Bounds, most: int, standings: tuple[Standing, ...] = SHOWN, earliest: bool = False
    ) -> list[Fact]:
        ids = [predicate.id for predicate in listed]
        return periods_within(
            subject.id,
            known_at,
            bounds,
            most=most,
            predicates=ids,
            standings=standings,
            earliest=earliest,
            erased_items=False,
        )

    standing = periods(Bounds.holding(at), _MOST_VALUES + 1, (*SHOWN, Standing.OUTRANKED))
    outranked = [fact for fact in standing if fact.standing == Standing.OUTRANKED]
    # Dissent may have taken up a field's limit.
    holding = periods(Bounds.holding(at), _MOST_VALUES + 1) if outranked else standing
    past = periods(Bounds(ends_after=at - RECENT, ends_by=at), _MOST_VALUES)
    coming = periods(Bounds(starts_after=at, ends_after=at), _MOST_VALUES, earliest=True)
    stories = disputed_stories(group, known_at, listed, most_each=_MOST_CLAIMS_A_FIELD, most=_MOST_CLAIMS)
    counted = dict(list(reassertions(group, known_at).items())[:_MOST_SUPPRESSIONS])

    near = sorted(past, key=lambda fact: fact.valid_to)[-2 * _MOST_CHANGES :]
    said = {field: [run for run in runs if is_said_at(run, at)] for field, runs in stories.runs.items()}
    soon = sorted(coming, key=lambda fact: fact.valid_from)[: 2 * _MOST_CHANGES]
    evidence = Evidence(group, known_at, [*holding, *outranked, *near, *soon], said, also=counted)
    labels = Labels(predicates, moment, [*holding, *outranked, *past, *soon, *evidence.entries.values()], [subject.id])
    addresses = Addresses(subject, moment)
    lines = Lines(labels, evidence, addresses)

    rows = [_row(lines, facts, at) for facts in by_predicate(holding).values()]
    read_from = _cut_short(past)
    recent = [
        change
        for change in changes(lines, [*past, *holding], at - RECENT, at, most=5 * _MOST_CHANGES)
        if change.at > read_from.get(change.predicate.id, ALWAYS) and not _is_first_record(change, subject)
    ]
    panel = Panel(
        contests=[[line for line in row.lines if not line.is_removed] for row in rows if row.contested],
        insistences=list(insistences(lines, [*holding, *outranked], counted, at)),
        dissent=[lines.of(fact, at) for fact in outranked],
        # Only the latest sighting is kept, so an earlier day cannot tell what was stale then.
        stale=[line for row in rows for line in row.lines if moment == NOW and is_stale(line, at)],
        scheduled=changes(lines, [*holding, *soon], at, FOREVER - TICK, most=None)[:_MOST_CHANGES],
        recent=list(_varied(recent[::-1]))[:_MOST_CHANGES],
        unchecked=[(predicates[field], addresses.why(predicates[field])) for field in stories.too_long],
    )
    return Overview(
        header=header_from(subject, holding, labels),
        rows=window.page(rows[window.offset : window.offset + window.limit]),
        panel=panel,
        related=related_to(subject, moment, predicates, Window(size=_MOST_PEOPLE)),
        champions={referenced_id(fact.fact) for fact in holding if (fact.predicate_id, fact.standing) == _CHAMPION},
        records_begin=records_begin(subject, moment, holding, coming),
    )


def records_begin(subject: Subject, moment: Moment, holding: list[Fact], coming: list[Fact]) -> datetime | None:
    """When the records begin, if the page looks at a time before that."""
    at, installed = true_at(moment, subject), installation().started_at
    if moment.known_at and moment.known_at < subject.created_at:
        return subject.created_at
    if not holding and coming and at < subject.created_at:
        return min(fact.valid_from for fact in coming)
    return installed if at < min(installed, subject.created_at) else None


def _row(lines: Lines, facts: list[Fact], at: datetime) -> Row:
    predicate = lines.labels.predicates[facts[0].predicate_id]
    shown = facts[::-1][:_MOST_VALUES] if predicate.many else facts
    if not predicate.many:
        shown = [fact for fact in shown if fact.standing != Standing.REMOVED] or shown[:1]
    return Row(
        predicate,
        [lines.of(fact, at) for fact in shown],
        answer=lines.labels.answer(shown),
        contested=is_contested(shown),
        has_more=len(facts) > _MOST_VALUES,
        why=lines.addresses.why(predicate),
    )


def _cut_short(past: list[Fact]) -> dict[int, datetime]:
    """For each field that changed more often than was read, the time before which its changes are not known."""
    full = {field: facts for field, facts in by_predicate(past).items() if len(facts) == _MOST_VALUES}
    return {field: min(fact.valid_to for fact in facts) - TICK for field, facts in full.items()}


def _varied(newest_first: list[Change]) -> Iterator[Change]:
    """A field that changes every day must not crowd out the one that matters."""
    told: Counter[int] = Counter()
    for change in newest_first:
        told[change.predicate.id] += 1
        if told[change.predicate.id] <= _MOST_CHANGES_A_FIELD:
            yield change


def _is_first_record(change: Change, subject: Subject) -> bool:
    """What a record arrived with is no news."""
    return not change.before and (change.at - subject.created_at).total_seconds() < 60
