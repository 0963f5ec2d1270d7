"""One account in a few short sections. Each item names its sources, and a contest names all its values."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from django.urls import reverse

from claims.built_in import BuiltIn
from claims.models import Subject
from claims.reading import NOW, Moment
from handoff.commitments.reading import Commitments, read_commitments
from handoff.evidence import evidence_across
from handoff.moment import moment_query, true_at
from handoff.record.header import Header
from handoff.record.lines import Line, listed
from handoff.record.overview import Overview, Row, read_overview
from handoff.record.panel import RECENT, Change
from ui.dates import day
from ui.paging import Window


class Item(NamedTuple):
    label: str
    text: str
    note: str  # since when, and who says so
    link: str
    flag: str = ""  # a word of warning


class Section(NamedTuple):
    title: str
    items: list[Item]
    empty: str = ""  # what to say where there are none; without it the section is left out
    more: str = ""  # the page with the rest, if some were left out


class Brief(NamedTuple):
    header: Header
    contests: Section
    standing: list[Section]  # what the account is
    moving: list[Section]  # what is open, and what changes
    records_begin: datetime | None


class Room(NamedTuple):
    """How much of each part is shown. Every contest always is."""

    fields: int
    people: int
    items: int


ONE_PAGE = Room(fields=14, people=6, items=4)
A_SCREEN = Room(fields=60, people=25, items=25)


def read_brief(*, subject: Subject, moment: Moment, room: Room) -> Brief:
    page = read_overview(subject=subject, moment=moment, window=Window(size=room.fields + 1))
    record = reverse("handoff:subject", args=[subject.id]) + moment_query(moment)

    def section(
        title: str, items: list[Item], empty: str = "", *, most: int = room.items, cut: bool = False
    ) -> Section:
        return Section(title, items[:most], empty, record if cut or items[most:] else "")

    rows, panel = [row for row in page.rows if row.predicate.id != BuiltIn.NAME], page.panel
    facts = [item for row in rows for item in _facts(row)]
    people = list(_people(page, subject, moment))
    standing = [
        section("Facts", facts, "None are on record.", most=room.fields, cut=page.rows.has_next),
        section("People", people, "Nobody is known to work here.", most=room.people, cut=page.related.has_next),
        section("May be out of date", [_stale(line) for line in panel.stale]),
    ]
    period = f"the {'last ' if moment == NOW else ''}{RECENT.days} days{'' if moment == NOW else ' before'}"
    sent = [Item(it.predicate.label, it.text, f"{it.state}; {it.senders} it", it.why) for it in panel.insistences]
    moving = [
        *map(_commitments, read_commitments(subject=subject, moment=moment, most=room.items)),
        section(f"Changed in {period}", [_change(change, "ended") for change in panel.recent], "Nothing."),
        section("Later changes" if moment.at else "Scheduled", [_change(change, "ends") for change in panel.scheduled]),
        section("Set aside, but still being sent", sent),
    ]
    contests = Section("Contested", [_contest(rivals) for rivals in panel.contests])
    shown = ([part for part in parts if part.items or part.empty] for parts in (standing, moving))
    return Brief(page.header, contests, next(shown), next(shown), page.records_begin)


def _origin(line: Line) -> str:
    """With the year, since a brief is kept."""
    since = f"{'since' if line.fact.dated else 'first seen'} {day(line.fact.valid_from)}"
    return " · ".join(filter(None, [since, line.sources]))


def _facts(row: Row) -> Iterator[Item]:
    if row.contested:
        yield Item(row.predicate.label, row.answer, listed(line.sources for line in row.lines), row.why, "Contested")
        return
    for line in row.lines:
        if not (line.is_removed and row.predicate.many):
            yield Item(row.predicate.label, line.text, _origin(line), line.why)
    if row.has_more:
        yield Item(row.predicate.label, "and more", "", row.why)


def _contest(rivals: list[Line]) -> Item:
    sides = [f"{line.text} ({line.sources}, seen {day(line.last_seen)})" for line in rivals]
    text = " or ".join(sides if len(sides) > 1 else [*sides, "another value"])
    return Item(rivals[0].predicate.label, text, "", rivals[0].why)


def _stale(line: Line) -> Item:
    return Item(line.predicate.label, line.text, f"last seen {day(line.last_seen)} · {line.sources}", line.why)


def _people(page: Overview, subject: Subject, moment: Moment) -> Iterator[Item]:
    at, evidence = true_at(moment, subject), evidence_across([person.tie for person in page.related], moment.known_at)
    for person in sorted(page.related, key=lambda person: person.id not in page.champions):
        role = person.title if person.works_there else f"as {person.tie_label.lower()}"
        roles = ", ".join(filter(None, [role, "champion" if person.id in page.champions else ""]))
        sources = listed(voice.entry.speaker for voice in evidence.behind(person.tie, at))
        note = " · ".join(filter(None, [person.email, person.phone, sources]))
        link = reverse("handoff:subject", args=[person.id]) + moment_query(moment)
        yield Item(person.name, roles, note, link, "May work elsewhere" if person.is_contested else "")


def _commitments(kind: Commitments) -> Section:
    items = [
        Item(
            "",
            item.promise.what,
            f"{item.terms} · noted by {item.line.sources}" if item.terms else _origin(item.line),
            item.line.why,
            "Overdue" if item.is_overdue else "",
        )
        for item in kind.shown
    ]
    title = {"promise": "Open promises", "goal": "Goals", "risk": "Risks"}[kind.predicate.name]
    return Section(title, items, "None.", kind.all if kind.has_more else "")


def _change(change: Change, ended: str) -> Item:
    text = " → ".join(filter(None, [change.before, change.after])) if change.after else f"{change.before} {ended}"
    return Item(change.predicate.label, text, " · ".join(filter(None, [day(change.at), change.sources])), change.why)
