"""What imports remember about the rows they have seen, as far as every other write must respect it.

An unchanged row of a feed is never looked at, so its repeats are stored nowhere. They are inferred here when an older
claim arrives late, and a row's digest is dropped whenever something other than its feed changes what it would mean.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime

from xxhash import xxh3_64_intdigest

from claims.known_time import TICK
from claims.models import Feed
from claims.resolution.types import Claim
from claims.slots import Slot, subject_and_source
from claims.writing import Party, Write
from gate.database import fetch
from gate.keys import derived_key

_ROWS = "SELECT subject_id, last_seen, blank FROM claims_feedrow WHERE feed_id = %s AND key_hash = ANY(%s::bigint[])"
_DROP_DIGESTS = "UPDATE claims_feedrow SET digest = NULL WHERE feed_id = %s AND key_hash = ANY(%s::bigint[])"
_WATCH = """
    INSERT INTO claims_feedrow (feed_id, key_hash, subject_id) SELECT %s, * FROM unnest(%s::bigint[], %s::bigint[])
    ON CONFLICT (feed_id, key_hash) DO UPDATE SET digest = NULL
"""


def hash_seed() -> int:
    return int.from_bytes(derived_key("feed rows")[:8])


def key_hash(key: str, seed: int) -> int:
    return xxh3_64_intdigest(key.encode(), seed) >> 1


def look_again(feed: Feed, parties: Iterable[Party]) -> None:
    """Have the next delivery read these subjects' rows in full or, in a full export, notice that they have none."""
    if not feed.full:
        _drop_digests(feed, parties)
    elif ids := _by_key_hash(feed, parties):
        fetch(_WATCH, [feed.id, list(ids), list(ids.values())])


def reread_rows(write: Write, heads: Collection[int], predicate_ids: Collection[int]) -> None:
    """After a retraction or a suppression, the same row sent again has something to say."""
    parties = [write.by_id[subject_id] for head in heads for subject_id in write.group(head)]
    for feed in Feed.objects.filter(predicates__overlap=list(predicate_ids)).order_by("id"):
        _drop_digests(feed, parties)


def _drop_digests(feed: Feed, parties: Iterable[Party]) -> None:
    if ids := _by_key_hash(feed, parties):
        fetch(_DROP_DIGESTS, [feed.id, list(ids)])


def _by_key_hash(feed: Feed, parties: Iterable[Party]) -> dict[int, int]:
    seed = hash_seed()
    return {key_hash(party.key, seed): party.id for party in parties if party.key.startswith(feed.prefix)}


class Feeds:
    """The feeds of the sources in one write."""

    def __init__(self, write: Write, source_ids: Collection[int], *, delivering: Collection[Feed]) -> None:
        self.write = write
        self.all = list(Feed.objects.filter(source_id__in=source_ids))
        self.delivering = delivering  # an import in its proper order keeps its own rows up to date
        self.latest = max((feed.deliveries[-1] for feed in self.all if feed.deliveries), default=None)
        self._rows: dict[int, dict[int, list]] = {}

    def repeats_since(self, slot: Slot, arrivals: list[Claim]) -> Iterator[Claim]:
        """What feeds repeated at or after the time of these claims. Each has the id of the claim it repeats, or 0."""
        late: dict[int, set[datetime]] = {}
        for new in arrivals:
            if self.latest and new.observed_at <= self.latest:
                late.setdefault(new.source, set()).add(new.observed_at)
        for story, times in late.items():
            reports: dict[datetime, list[Claim]] = {}
            for claim in slot.claims:
                if claim.source == story:
                    reports.setdefault(claim.observed_at, []).append(claim)
            reported, earliest = sorted(reports), min(times)
            for time, full in sorted(set(self._sightings(slot, story, times))):
                if before := bisect_right(reported, time):
                    if time not in reports:
                        yield from (claim._replace(observed_at=time) for claim in reports[reported[before - 1]])
                elif full and time > earliest and all(old.source != story for old in slot.retracted):
                    yield Claim(0, story, "", None, arrivals[0].confidence, time)

    def last_repeats(self, slot: Slot, news: Claim) -> Iterator[Claim]:
        """When partial feeds last repeated what this claim follows. They remember only a row's latest delivery."""
        told = [claim for claim in slot.claims if claim.source == news.source and claim.observed_at < news.observed_at]
        if told and not slot.predicate.many:
            last = max(claim.observed_at for claim in told)
            for time, full in self._sightings(slot, news.source, {last + TICK}):
                if not full and time < news.observed_at:
                    yield from (claim._replace(observed_at=time) for claim in told if claim.observed_at == last)

    def note_changes(self, changes: Iterable[tuple[int, int, int]]) -> None:
        """Take the subject, source and predicate of each claim that was stored."""
        if others := [feed for feed in self.all if feed not in self.delivering]:
            changes = set(changes)
            for feed in others:
                touched = (s for s, source, p in changes if source == feed.source_id and p in feed.predicates)
                look_again(feed, [self.write.by_id[subject_id] for subject_id in touched])

    def _sightings(self, slot: Slot, story: int, times: set[datetime]) -> Iterator[tuple[datetime, bool]]:
        """The deliveries that spoke of this slot at or next after these times, and whether each was a full export."""
        subject_id, source_id = subject_and_source(story)
        key, earliest = self.write.by_id[subject_id].key, min(times)
        for feed in self.all:
            covers = feed.source_id == source_id and slot.predicate.id in feed.predicates
            if not (covers and key.startswith(feed.prefix) and feed.deliveries and feed.deliveries[-1] >= earliest):
                continue
            if feed.full:
                for since in times:
                    same_and_next = slice(bisect_left(feed.deliveries, since), bisect_right(feed.deliveries, since) + 1)
                    yield from ((time, True) for time in feed.deliveries[same_and_next])
            elif row := self._rows_of(feed).get(subject_id):
                last_seen, blank = row
                time = last_seen or feed.deliveries[-1]
                if time >= earliest and slot.predicate.id not in (blank or ()):
                    yield time, False

    def _rows_of(self, feed: Feed) -> dict[int, list]:
        """When it last saw each of this write's subjects, and what their rows left blank."""
        if feed.id not in self._rows:
            hashes = list(_by_key_hash(feed, self.write.by_id.values()))
            self._rows[feed.id] = {subject_id: row for subject_id, *row in fetch(_ROWS, [feed.id, hashes])}
        return self._rows[feed.id]
