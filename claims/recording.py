"""Statements into claims: the one path for a form's single fact and for an import's millions.

A repeat is not stored unless the answer depends on it. Only its latest sighting is kept, and that becomes a claim of
its own if an older, different value arrives later and splits the run.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any
from uuid import UUID

from access.audit import audit
from access.models import User
from claims.admission import admit, admit_reason, keys_named
from claims.arrivals import Arrival, missed_nothings, overtaken, spread_nothings, without_idle_nothings
from claims.beliefs import BeliefChanges
from claims.feeds import Feeds
from claims.keys import reference_to
from claims.models import Feed
from claims.resolution import repeats
from claims.resolution.types import FOREVER, Claim
from claims.slots import Said, Slot, SlotKey, load_slots, story_of, subject_and_source
from claims.sources import default_confidence
from claims.statements import Outcome, Statement, Verdict
from claims.writing import Write, open_write
from gate.database import copy_rows, fetch
from gate.tombstones import count_refusals

OBSERVED_IN_THE_FUTURE = "The time at which it was observed is in the future."
ENDS_BEFORE_IT_STARTS = "Its end is at or before its start."

_COLUMNS = {
    "id": "int8",
    "subject_id": "int8",
    "source_id": "int4",
    "predicate_id": "int2",
    "value": "text",
    "fact": "text",
    "record": "text",
    "confidence": "int2",
    "observed_at": "timestamptz",
    "valid_from": "timestamptz",
    "valid_to": "timestamptz",
    "repeats": "int8",
    "recorded_at": "timestamptz",
    "submitted_by_id": "int8",
    "import_id": "int4",
    "reason": "text",
}
_SIGHT = """
    INSERT INTO claims_sighting AS old
        (claim_id, subject_id, predicate_id, record, confidence, observed_at, valid_from, valid_to)
    SELECT * FROM unnest(%s::bigint[], %s::bigint[], %s::smallint[], %s::text[], %s::smallint[],
                         %s::timestamptz[], %s::timestamptz[], %s::timestamptz[])
    ON CONFLICT (claim_id) DO UPDATE SET (record, confidence, observed_at, valid_from, valid_to) =
        (excluded.record, excluded.confidence, excluded.observed_at, excluded.valid_from, excluded.valid_to)
    WHERE old.observed_at < excluded.observed_at
"""
_REASSERT = """
    INSERT INTO claims_reassertion (subject_id, suppression_id, source_id, times, last_at)
    SELECT *, %s FROM unnest(%s::bigint[], %s::bigint[], %s::integer[], %s::integer[])
    ON CONFLICT (suppression_id, source_id) DO UPDATE
    SET times = claims_reassertion.times + excluded.times, last_at = excluded.last_at
"""
# A claim's id tells when it was stored. These stand in for it until it is known which claims are worth storing.
_SIGHTED, _ARRIVED = 1 << 62, 3 << 61


def record_claims(statements: Sequence[Statement], *, by: User | None, reason: str = "") -> Outcome:
    """Store the statements in one transaction. Those that are refused do not hold the others back."""
    with open_write() as write:
        recording = Recording(write, by=by, reason=reason)
        outcome = recording.weigh(statements)
        recording.save()
        heads, counts = recording.heads, {str(verdict): n for verdict, n in outcome.counts().items()}
        audit("claims.recorded", by=by, subject_id=min(heads) if len(heads) == 1 else None, **counts)
    return outcome


class Recording:
    """`weigh` works out what the statements would change; `save` stores it."""

    def __init__(
        self,
        write: Write,
        *,
        by: User | None,
        reason: str = "",
        import_id: int | None = None,
        feeds: Collection[Feed] = (),
        sighted: bool = False,
    ) -> None:
        """An importer names the `feeds` whose rows it keeps itself, and says if they stand for its repeats too."""
        self.write = write
        self.delivering = feeds
        self.sighted = sighted
        self.origin = (by.id if by else None, import_id, admit_reason(write, reason))
        self.beliefs = BeliefChanges(write)
        self.heads: set[int] = set()
        self.rows: list[tuple[Any, ...]] = []
        self.sightings: dict[int, tuple[Any, ...]] = {}
        self.reassertions: Counter[tuple[int, int, int]] = Counter()
        self.refusals: defaultdict[UUID | None, Counter[str]] = defaultdict(Counter)

    def weigh(
        self, statements: Sequence[Statement], *, erased: dict[str, UUID] | None = None, also_hold: Collection[str] = ()
    ) -> Outcome:
        """`erased` are keys that the caller has already found to be an erased person's."""
        write = self.write
        self.outcome = outcome = Outcome([Verdict.IDLE] * len(statements), [None] * len(statements))
        passed = self._checked(statements, erased or {})
        write.lock(keys=keys_named(list(passed.values())).union(also_hold))
        sources = {statement.source.id for statement in passed.values()}
        self.feeds = Feeds(write, sources, delivering=self.delivering)

        predicates = {statement.predicate.id: statement.predicate for statement in passed.values()}
        arrivals = self._arrivals(passed)
        slots = load_slots((key for key in arrivals if key[0] not in write.created), predicates, write.group)
        spread_nothings(arrivals, slots)
        # Slots without a value come last, so that the others meet only the nothings of earlier writes there.
        for key in sorted(arrivals, key=lambda key: key[2] is None):
            arrived = arrivals[key]
            self._enter(slots[key], arrived, valueless=slots.get((*key[:2], None)) if key[2] else None)
            if self.delivering and key[0] not in write.created:
                outcome.overtaken.update(overtaken(slots[key], arrived))
        outcome.recorded_at = write.known_at
        outcome.changed_slots, outcome.contested_slots = self.beliefs.changed_slots, self.beliefs.contested_slots
        return outcome

    def save(self) -> None:
        if self.rows:
            copy_rows("claims_claim", _COLUMNS, self.rows)
        self.beliefs.save()
        self.write.stamp(self.heads)
        self.feeds.note_changes(row[1:4] for row in self.rows)
        if self.sightings:
            fetch(_SIGHT, list(map(list, zip(*self.sightings.values(), strict=True))))
        if self.reassertions:
            columns = map(list, zip(*self.reassertions, strict=True))
            fetch(_REASSERT, [self.write.known_at, *columns, list(self.reassertions.values())])
        for request in sorted(self.refusals, key=str):
            count_refusals(self.refusals[request], request)

    def _checked(self, statements: Sequence[Statement], erased: dict[str, UUID]) -> dict[int, Statement]:
        passed, now = {}, self.write.began_at
        statements, refusals = admit(self.write, statements, erased)
        for position, statement in enumerate(statements):
            if position in refusals:
                if not statement.implied:
                    self.outcome.verdicts[position] = Verdict.TOMBSTONED
                    self.refusals[refusals[position]][statement.source.name] += 1
            elif statement.observed_at and statement.observed_at > now:
                self.outcome.reject(position, OBSERVED_IN_THE_FUTURE)
            elif statement.valid_to and statement.valid_to <= (statement.valid_from or statement.observed_at or now):
                self.outcome.reject(position, ENDS_BEFORE_IT_STARTS)
            else:
                passed[position] = statement
        return passed

    def _arrivals(self, statements: dict[int, Statement]) -> dict[SlotKey, list[Arrival]]:
        arrivals: dict[SlotKey, list[Arrival]] = {}
        parties, now = self.write.by_key, self.write.known_at
        for position, statement in statements.items():
            subject, predicate, value, source, observed_at, record, confidence, start, end, implied = statement
            party = parties[subject]
            said = Said(*value) if value else Said(None, None)
            fact = said.fact
            if value and predicate.is_reference:
                other = parties[value.fact]
                said, fact = Said(other.key, reference_to(other.id)), reference_to(other.head)
            if confidence is None:
                confidence = default_confidence(source, predicate)
            story = story_of(party.id, source.id)
            claim = Claim(_ARRIVED + position, story, record, fact, confidence, observed_at or now, start, end)
            key = (party.head, predicate.id, fact if predicate.many else None)
            arrivals.setdefault(key, []).append(Arrival(position, claim, said, implied))
        return arrivals

    def _enter(self, slot: Slot, arrivals: list[Arrival], valueless: Slot | None) -> None:
        """Store those of a slot's arrivals that matter, and resolve it."""
        arrivals = without_idle_nothings(slot, arrivals)
        if not arrivals:
            return
        sighted = list(self._sighted(slot, arrivals, valueless))
        entries = sighted + arrivals
        found = repeats(slot.claims + [entry.claim for entry in entries]) if slot.claims or len(entries) > 1 else {}
        kept = [entry for entry in entries if entry.claim.id not in found or found[entry.claim.id].needed]
        ids = {entry.claim.id: next(self.write.ids) for entry in kept}
        if self.feeds.latest:
            for news in {entry.claim.source: entry.claim for entry in reversed(kept) if not entry.implied}.values():
                for claim in self.feeds.last_repeats(slot, news):
                    self._sight(slot, claim, claim.repeats or claim.id)
        for _, claim, said, _ in kept:
            original = claim.repeats or (found[claim.id].of if claim.id in found else None)
            self._store(slot, claim._replace(id=ids[claim.id], repeats=original and ids.get(original, original)), said)
        for position, claim, said, implied in arrivals:
            repeat = found.get(claim.id)
            if repeat and implied:
                continue
            claim_id = ids.get(repeat.of, repeat.of) if repeat else ids[claim.id]
            self._judge(slot, claim, position, claim_id, Verdict.CONFIRMED if repeat else Verdict.ADDED)
            self.outcome.endings += not repeat and claim.fact is None and bool(said.fact or not slot.predicate.many)
            if repeat and not self.sighted:
                self._sight(slot, claim, claim_id)
        if kept:
            self.heads.add(slot.head)
            self.beliefs.refresh(slot)

    def _sighted(self, slot: Slot, arrivals: list[Arrival], valueless: Slot | None) -> Iterator[Arrival]:
        """The repeats that were left unstored, and that these claims may make count."""
        if not slot.sightings and self.feeds.latest is None and not valueless:
            return
        arrived, nothing = (
            [it.claim for it in arrivals],
            Said(None, arrivals[0].said.fact if slot.predicate.many else None),
        )
        stories = {claim.source for claim in arrived}
        own = [sighting for sighting in slot.sightings if sighting.source in stories]
        missed = missed_nothings(valueless, slot, arrived) if valueless else ()
        for number, claim in enumerate(dict.fromkeys([*own, *self.feeds.repeats_since(slot, arrived), *missed])):
            stand_in = claim._replace(id=_SIGHTED + number, repeats=claim.repeats or claim.id or None)
            yield Arrival(-1, stand_in, slot.said.get(claim.id, nothing), implied=True)

    def _store(self, slot: Slot, claim: Claim, said: Said) -> None:
        slot.claims.append(claim)
        slot.said[claim.id] = said
        where = (claim.id, *subject_and_source(claim.source), slot.predicate.id)
        self.rows.append((*where, *said, claim.record, *claim[4:], self.write.known_at, *self.origin))

    def _judge(self, slot: Slot, claim: Claim, position: int, claim_id: int, verdict: Verdict) -> None:
        for decision in slot.suppressions(claim.fact) if slot.decisions else ():
            # A dated claim speaks of its whole period, and an undated one of the moment at which it was observed.
            since = decision.valid_from
            if since < (claim.valid_to or FOREVER) if claim.valid_from else since <= claim.observed_at:
                verdict = Verdict.SUPPRESSED
                self.reassertions[slot.head, decision.id, subject_and_source(claim.source)[1]] += 1
        if self.outcome.verdicts[position] != Verdict.ADDED:  # a nothing may reach several slots
            self.outcome.verdicts[position], self.outcome.ids[position] = verdict, claim_id

    def _sight(self, slot: Slot, claim: Claim, claim_id: int) -> None:
        if claim_id not in self.sightings or self.sightings[claim_id][5] < claim.observed_at:
            where = (claim_id, subject_and_source(claim.source)[0], slot.predicate.id)
            self.sightings[claim_id] = (*where, claim.record, *claim[4:8])
