"""Claims and decisions as people read them: with their source, who entered them and why."""

from collections.abc import Collection, Iterator
from datetime import datetime
from functools import partial
from typing import NamedTuple

from claims.evidence.screening import read_shown
from claims.resolution.types import ALWAYS, FOREVER
from claims.sources import TEAM_SOURCE
from gate.database import fetch
from gate.screen import Screen

CLAIM = "claim"


class Entry(NamedTuple):
    id: int
    subject_id: int
    predicate_id: int
    action: str  # CLAIM, or a decision's action
    value: str | None
    fact: str | None
    valid_from: datetime | None
    valid_to: datetime | None
    observed_at: datetime  # for a decision, when it was made
    recorded_at: datetime
    source_id: int | None
    record: str
    confidence: int | None
    import_id: int | None
    repeats: int | None
    targets: list[int]
    user_id: int | None
    reason: str
    listed_at: datetime  # its place in a history: a claim's start, or when a decision was made
    source: str | None
    user: str | None
    taken_back_at: datetime | None  # when it was retracted or lifted
    sighted_at: datetime | None  # its latest repeat, outside imports

    @property
    def is_claim(self) -> bool:
        return self.action == CLAIM

    @property
    def speaker(self) -> str:
        """The source of a claim; the colleague behind a decision, or behind what the team typed."""
        return (self.source if self.source != TEAM_SOURCE else None) or self.user or self.source or "The system"


_KNOWN = "recorded_at <= %(known_at)s::timestamptz"
_EVERY = f"""
    SELECT * FROM (
        SELECT id, subject_id, predicate_id, '{CLAIM}' AS action, value, fact, valid_from, valid_to, observed_at,
               recorded_at, source_id, record, confidence, import_id, repeats, ARRAY[]::bigint[] AS targets,
               submitted_by_id AS user_id, reason, coalesce(valid_from, observed_at) AS listed_at
        FROM claims_claim
        UNION ALL
        SELECT id, subject_id, predicate_id, action, value, fact, valid_from, valid_to, recorded_at,
               recorded_at, NULL, '', NULL, NULL, NULL, targets, user_id, reason, recorded_at
        FROM claims_decision) every
    WHERE subject_id = ANY(%(group)s::bigint[]) AND {_KNOWN}
"""
_ENTRIES = f"""
    SELECT entry.*,
        (SELECT name FROM claims_source WHERE id = entry.source_id),
        (SELECT coalesce(nullif(name, ''), username) FROM access_user WHERE id = entry.user_id),
        (SELECT min(recorded_at) FROM claims_decision WHERE subject_id = ANY(%(group)s::bigint[])
         AND predicate_id = entry.predicate_id AND entry.id = ANY(targets) AND {_KNOWN}),
        (SELECT observed_at FROM claims_sighting WHERE claim_id = entry.id AND observed_at <= %(known_at)s::timestamptz)
    FROM ({_EVERY} AND {{condition}} ORDER BY listed_at DESC, id DESC LIMIT %(most)s::int OFFSET %(skip)s::int) entry
    ORDER BY listed_at DESC, id DESC
"""
_WANTED = """
    listed_at BETWEEN %(since)s::timestamptz AND %(until)s::timestamptz AND id > %(after)s::bigint
    AND (%(predicate)s::smallint IS NULL OR predicate_id = %(predicate)s::smallint)
    AND (%(fact)s::text IS NULL OR fact = %(fact)s::text) AND (%(repeats)s::bool OR repeats IS NULL)
"""
# No index gives this order, and sorting a long history takes three times as long as reading it. So the claims that were
# stored last give a floor: if enough of them lie at or above a time, nothing below it can be on the page.
_LISTED = f"""
    listed_at >= coalesce((
        SELECT listed_at FROM (SELECT id AS field FROM claims_predicate) fields, LATERAL (
            SELECT *, coalesce(valid_from, observed_at) AS listed_at FROM claims_claim
            WHERE subject_id = (%(group)s::bigint[])[1] AND predicate_id BETWEEN field AND field
              AND (%(predicate)s::smallint IS NULL OR field = %(predicate)s::smallint) AND {_KNOWN}
            ORDER BY predicate_id DESC LIMIT %(most)s::int + %(skip)s::int) last
        WHERE {_WANTED}
        ORDER BY listed_at DESC LIMIT 1 OFFSET %(most)s::int + %(skip)s::int - 1), '-infinity')
    AND {_WANTED}
"""


def entries_by_id(group: list[int], known_at: datetime | None, ids: Collection[int]) -> dict[int, Entry]:
    """`group` is a head with the keys merged into it. Ids of any other record are not found."""
    found = _entries(group, known_at, "id = ANY(%(ids)s::bigint[])", len(ids), 0, ids=list(ids)) if ids else []
    return {entry.id: entry for entry in found}


def newest_entries(
    group: list[int],
    known_at: datetime | None,
    *,
    most: int,
    skip: int = 0,
    predicate: int | None = None,
    fact: str | None = None,
    since: datetime = ALWAYS,
    until: datetime = FOREVER,
    after: int = 0,
    repeats: bool = False,
) -> list[Entry]:
    """A stretch of a record's history, newest first. With `after`, only what was stored later than that id."""
    only = {"predicate": predicate, "fact": fact, "since": since, "until": until, "after": after}
    return _entries(group, known_at, _LISTED, most, skip, repeats=repeats, **only)


def _entries(
    group: list[int], known_at: datetime | None, condition: str, most: int, skip: int, **params: object
) -> list[Entry]:
    def read(most: int, skip: int) -> list[Entry]:
        given = {"group": group, "known_at": known_at or FOREVER, "most": most, "skip": skip, **params}
        # Not prepared: only a plan made for these ids leaves out the other partitions.
        return list(map(Entry._make, fetch(_ENTRIES.format(condition=condition), given, prepare=False)))

    return read_shown(read, partial(_through_gate, group[0]), known_at, most=most, skip=skip)


def _through_gate(head: int, screen: Screen, entries: list[Entry]) -> Iterator[Entry]:
    for entry in entries:
        about = (entry.predicate_id, entry.fact, entry.value, entry.targets or [entry.id])
        if screen.shows_value(head, *about) and screen.shows_value(entry.subject_id, *about):
            record, reason = (screen.redact(text, head) for text in (entry.record, entry.reason))
            yield entry._replace(record=record, reason=reason, source=entry.source and screen.redact(entry.source))
