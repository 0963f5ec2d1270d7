"""When a source last repeated itself. An import stores no repeat: its deliveries and their rows tell instead."""

from bisect import bisect_left, bisect_right
from datetime import datetime
from typing import NamedTuple

from claims.evidence.entries import Entry
from claims.feeds import hash_seed, key_hash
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
_MOST_REASSERTIONS = 1000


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


def reassertions(group: list[int], known_at: datetime | None) -> dict[int, list[Reasserted]]:
    """By suppression, who has sent its value since. A count is not kept for earlier known times."""
    found: dict[int, list[Reasserted]] = {}
    screen = current_screen()
    for suppression_id, source, *count in fetch(_REASSERTIONS, [group, known_at or FOREVER, _MOST_REASSERTIONS]):
        found.setdefault(suppression_id, []).append(Reasserted(screen.redact(source), *count))
    return found
