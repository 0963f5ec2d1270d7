"""When a source last repeated itself. An import stores no repeat: its deliveries and their rows tell instead."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from claims.evidence.entries import Entry
from claims.feeds import hash_seed, key_hash
from claims.reading import Fact
from claims.resolution.types import FOREVER
from gate.database import fetch
from gate.screen import current_screen

_KEYS = "SELECT key FROM claims_subject WHERE id = ANY(%s::bigint[])"
_ROWS = """
    SELECT row.subject_id, feed.source_id, feed.predicates, feed."full", feed.deliveries, row.last_seen, row.blank
    FROM claims_feed feed, LATERAL (
        SELECT * FROM claims_feedrow WHERE feed_id = feed.id AND key_hash = ANY(%s::bigint[]) OFFSET 0) row
    WHERE cardinality(feed.deliveries) > 0
"""
_REASSERTIONS = """
    SELECT suppression_id, (SELECT name FROM claims_source WHERE id = source_id), times, last_at
    FROM claims_reassertion WHERE subject_id = ANY(%s::bigint[]) AND last_at <= %s::timestamptz
    ORDER BY times DESC, last_at DESC LIMIT %s::int
"""
_MEMBERS = """
    SELECT coalesce(merged_into_id, id), id, key FROM claims_subject
    WHERE id = ANY(%(heads)s::bigint[]) OR merged_into_id = ANY(%(heads)s::bigint[])
"""
_LAST_SEEN = """
    SELECT place, max(greatest(said.observed_at, (SELECT observed_at FROM claims_sighting WHERE claim_id = wanted.id), (
        SELECT max(coalesce(row.last_seen, feed.deliveries[cardinality(feed.deliveries)]))
        FROM claims_feed feed JOIN claims_feedrow row ON (row.feed_id, row.key_hash) = (feed.id, wanted.key_hash)
        WHERE feed.source_id = said.source_id AND predicate = ANY(feed.predicates)
          AND predicate <> ALL(coalesce(row.blank, '{}')))))
    FROM unnest(%s::int[], %s::bigint[], %s::bigint[], %s::smallint[], %s::bigint[])
        wanted (place, subject, key_hash, predicate, id), LATERAL (
        SELECT observed_at, source_id FROM claims_claim
        WHERE subject_id = subject AND predicate_id = predicate AND id = wanted.id
        UNION ALL
        SELECT recorded_at, NULL FROM claims_decision
        WHERE subject_id = subject AND predicate_id = predicate AND id = wanted.id OFFSET 0) said
    GROUP BY place
"""
_MOST_REASSERTIONS = 1000
_NEWEST_CLAIMS = 4


class Reasserted(NamedTuple):
    source: str
    times: int
    last_at: datetime


class Deliveries:
    """The deliveries that carried a record's rows."""

    def __init__(self, group: list[int], known_at: datetime | None) -> None:
        self.known_at = known_at or FOREVER
        seed = hash_seed()
        self.rows = fetch(_ROWS, [[key_hash(key, seed) for (key,) in fetch(_KEYS, [group])]])

    def repeating(self, claim: Entry, until: datetime) -> list[datetime]:
        """Those known to have repeated a claim that its source kept saying until then, oldest first."""
        times: set[datetime] = set()
        for subject_id, source_id, predicates, full, deliveries, last_seen, blank in self.rows:
            if (subject_id, source_id) != (claim.subject_id, claim.source_id) or claim.predicate_id not in predicates:
                continue
            latest = last_seen or deliveries[-1]
            # Of a partial export, only the last delivery with the row is remembered.
            carried = deliveries if full else [] if claim.predicate_id in (blank or ()) else [latest]
            stop = min(bisect_left(carried, until), bisect_right(carried, min(latest, self.known_at)))
            times.update(carried[bisect_right(carried, claim.observed_at) : stop])
        return sorted(times)


def last_sightings(facts: Sequence[Fact]) -> list[datetime]:
    """When each of these facts, which hold now, was last stated. For hundreds of records, where `Evidence` is slow."""
    seed, members = hash_seed(), defaultdict(list)
    for head, member, key in fetch(_MEMBERS, {"heads": list({fact.subject_id for fact in facts})}):
        members[head].append((member, key_hash(key, seed)))
    wanted = [
        (place, *member, fact.predicate_id, claim)
        for place, fact in enumerate(facts)
        for member in members[fact.subject_id]
        for claim in first_and_newest(fact.claims)
    ]
    seen = dict(fetch(_LAST_SEEN, list(map(list, zip(*wanted, strict=True))))) if wanted else {}
    return [seen.get(place, fact.known_from) for place, fact in enumerate(facts)]


def first_and_newest(claims: Sequence[int]) -> list[int]:
    """A long run may have been renewed thousands of times."""
    return [*claims[:1], *claims[1:][-_NEWEST_CLAIMS:]]


def reassertions(group: list[int], known_at: datetime | None) -> dict[int, list[Reasserted]]:
    """By suppression, who has sent its value since. A count is not kept for earlier known times."""
    found: dict[int, list[Reasserted]] = {}
    screen = current_screen()
    for suppression_id, source, *count in fetch(_REASSERTIONS, [group, known_at or FOREVER, _MOST_REASSERTIONS]):
        found.setdefault(suppression_id, []).append(Reasserted(screen.redact(source), *count))
    return found
