"""What a feed remembers of its rows. `claims.feeds` says what the rest of the store does with it."""

from bisect import insort
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.db import transaction

from claims.feeds import look_again
from claims.models import Feed, Predicate, Source
from claims.writing import Party
from gate.database import copy_rows, fetch

GONE = b""  # the digest of a row that a full export has dropped, once that has ended what it said

_ROWS = """
    SELECT key_hash, digest, stated, subject_id, last_seen IS NULL, blank FROM claims_feedrow
    WHERE feed_id = %s AND key_hash BETWEEN %s AND %s
"""
_SPOKEN_OF = """
    SELECT id, key, id, false, false FROM claims_subject WHERE starts_with(key, %s) AND id IN
        (SELECT subject_id FROM claims_claim WHERE source_id = %s AND predicate_id = ANY(%s::smallint[]))
"""
_COLUMNS = {
    "feed_id": "int4",
    "key_hash": "int8",
    "subject_id": "int8",
    "digest": "bytea",
    "stated": "int4",
    "blank": "int2[]",
}
_REPLACE = "DELETE FROM claims_feedrow WHERE feed_id = %s AND key_hash = ANY(%s::bigint[]) RETURNING key_hash, digest"
_SEEN = "UPDATE claims_feedrow SET last_seen = %s WHERE feed_id = %s AND key_hash = ANY(%s::bigint[])"


# A key's hash, its subject, the digest, how many values the row has, and the predicates that it leaves blank.
NewRow = tuple[int, int, bytes | None, int, list[int] | None]


class Remembered(NamedTuple):
    key_hash: int
    digest: bytes | None
    stated: int
    subject_id: int
    in_latest: bool
    blank: list[int] | None


def open_feed(source: Source, prefix: str, predicates: Sequence[Predicate], *, full: bool) -> Feed:
    """Find or make it. A new full one must miss the subjects of which the source has already said these things."""
    ids = sorted(predicate.id for predicate in predicates)
    with transaction.atomic():
        feed, created = Feed.objects.get_or_create(source=source, prefix=prefix, predicates=ids, full=full)
        if created and full:
            look_again(feed, map(Party._make, fetch(_SPOKEN_OF, [prefix, source.id, ids], prepare=False)))
    return feed


def begin_delivery(feed: Feed, observed_at: datetime) -> None:
    feed.begun_at = max(observed_at, feed.begun_at or observed_at)
    feed.save(update_fields=["begun_at"])


def finish_delivery(feed: Feed, observed_at: datetime) -> None:
    if observed_at not in feed.deliveries:
        insort(feed.deliveries, observed_at)
        feed.save(update_fields=["deliveries"])


def rows_between(feed: Feed, low: int, high: int) -> dict[int, tuple]:
    """Plain tuples in the shape of `Remembered`, by key hash: most are only compared."""
    return {row[0]: row for row in fetch(_ROWS, [feed.id, low, high])}


def remember(feed: Feed, rows: list[NewRow], *, known: list[int], in_part: set[int]) -> None:
    """`known` are the key hashes that may be there already. Of those `in_part`, only the changed cells were read."""
    replaced = fetch(_REPLACE, [feed.id, known]) if known else []
    # Another write dropped these digests after they were compared, so the unread cells may have something to say.
    if dropped := in_part.intersection(key_hash for key_hash, digest in replaced if digest is None):
        rows = [(row[0], row[1], None, row[3], row[4]) if row[0] in dropped else row for row in rows]
    if rows:
        copy_rows("claims_feedrow", _COLUMNS, [(feed.id, *row) for row in rows])


def note_presence(feed: Feed, *, absent: list[int], back: list[int]) -> None:
    """For a feed whose deliveries are partial: only rows that come or go are written to."""
    if absent and feed.deliveries:
        fetch(_SEEN, [feed.deliveries[-1], feed.id, absent])
    if back:
        fetch(_SEEN, [None, feed.id, back])
