"""A slot in memory, as resolution needs it, and loading many of them at once."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import NamedTuple

from claims.keys import reference_to, referenced_id
from claims.models import Decision as DecisionRow
from claims.models import Predicate
from claims.resolution import resolve
from claims.resolution.types import ALWAYS, FOREVER, Action, Claim, Decision, Period
from gate.database import fetch

# A head's id, a predicate's id, and for a many-valued predicate the one fact that the slot is about,
# or None for the slot of its claims of nothing.
SlotKey = tuple[int, int, str | None]

_SOURCE_BITS = 31


def story_of(subject_id: int, source_id: int) -> int:
    """What resolution takes as the source. Each merged key keeps its own story, so duplicates contest, not flap."""
    return subject_id << _SOURCE_BITS | source_id


def subject_and_source(story: int) -> tuple[int, int]:
    return divmod(story, 1 << _SOURCE_BITS)


class Said(NamedTuple):
    """A claim's or a decision's content as it is stored, before merges are followed."""

    value: str | None
    fact: str | None


class Slot:
    __slots__ = ("beliefs", "claims", "decisions", "head", "predicate", "retracted", "said", "sightings")

    def __init__(self, head: int, predicate: Predicate) -> None:
        self.head = head
        self.predicate = predicate
        self.claims: list[Claim] = []
        self.decisions: list[Decision] = []
        self.said: dict[int, Said] = {}
        self.retracted: list[Claim] = []
        self.sightings: list[Claim] = []  # each with the id of the claim that it repeats
        self.beliefs: dict[tuple[Period, str], int] = {}  # the open ones: period and value -> id

    def periods(self) -> list[Period]:
        return resolve(self.claims, self.decisions, self.predicate.epsilon)

    def suppressions(self, fact: str | None) -> list[Decision]:
        return [made for made in self.decisions if made.action == Action.SUPPRESS and made.fact == fact]

    def first_written(self) -> dict[str | None, str]:
        """Each fact as it was first spelled."""
        entries: list[Claim | Decision] = [*self.claims, *self.decisions]
        entries.sort(key=lambda entry: -entry.id)
        return {entry.fact: self.said[entry.id].value or "" for entry in entries}

    def take_back(self, targets: Iterable[int]) -> None:
        """Leave out retracted claims, and retracted or lifted decisions."""
        gone = set(targets)
        self.retracted += [claim for claim in self.claims if claim.id in gone]
        self.claims = [claim for claim in self.claims if claim.id not in gone]
        self.sightings = [sighting for sighting in self.sightings if sighting.id not in gone]
        self.decisions = [decision for decision in self.decisions if decision.id not in gone]


class Slots(dict[SlotKey, Slot]):
    """Loaded slots. Asking for one that has no history yet makes it."""

    def __init__(self, predicates: dict[int, Predicate]) -> None:
        super().__init__()
        self.predicates = predicates
        self.heads: dict[str | None, str] = {}  # references to merged keys -> references to their heads

    def __missing__(self, key: SlotKey) -> Slot:
        slot = self[key] = Slot(key[0], self.predicates[key[1]])
        return slot

    def of(self, head: int, predicate_id: int, fact: str | None) -> Slot:
        return self[head, predicate_id, self.heads.get(fact, fact) if self.predicates[predicate_id].many else None]


# LATERAL with OFFSET 0 holds the planner to one index probe in one partition for each wanted slot.
_WANTED = """
    SELECT wanted.head, wanted.predicate, found.*
    FROM unnest(%s::bigint[], %s::bigint[], %s::smallint[], %s::text[]) wanted (head, subject, predicate, only_fact),
    LATERAL (SELECT {columns} FROM {table} WHERE subject_id = wanted.subject AND predicate_id = wanted.predicate
             AND {condition} OFFSET 0) found
"""
_ITS_FACT = "(wanted.only_fact IS NULL OR fact = wanted.only_fact OR fact IS NULL)"
_CLAIMS = _WANTED.format(
    table="claims_claim",
    columns="fact, value, id, subject_id, source_id, record, confidence, observed_at, valid_from, valid_to, repeats",
    condition=f"{_ITS_FACT} AND recorded_at <= %s",
)
_DECISIONS = _WANTED.format(
    table="claims_decision",
    columns="fact, value, id, action, valid_from, valid_to, targets",
    condition=f"{_ITS_FACT} AND recorded_at <= %s",
)
_BELIEFS = _WANTED.format(
    table="claims_belief",
    columns="fact, value, id, standing, valid_from, valid_to, claims, dated, ending",
    condition=f"{_ITS_FACT} AND known_to = %s AND wanted.subject = wanted.head",
)
_SIGHTINGS = _WANTED.format(
    table="claims_sighting",
    columns="claim_id, record, confidence, observed_at, valid_from, valid_to",
    condition="observed_at <= %s",
)
_HEADS = "SELECT member_id, head_id FROM claims_membership WHERE member_id = ANY(%s::bigint[]) AND {known}"
_HEADS_NOW = _HEADS.format(known="known_to = %s")
_HEADS_THEN = _HEADS.format(known="%s::timestamptz <@ tstzrange(known_from, known_to)")


def load_slots(
    wanted: Iterable[SlotKey],
    predicates: dict[int, Predicate],
    group: Callable[[int], list[int]],
    *,
    known_at: datetime = FOREVER,
) -> Slots:
    """Load these slots; a key without a fact loads every slot of a many-valued predicate.

    `group` gives the ids that a head stands for. With `known_at`, the slots are as they were then, without beliefs.
    """
    slots = Slots(predicates)
    only_facts: dict[tuple[int, int], str | None] = {}
    for head, predicate_id, fact in wanted:
        # Several values of one predicate are cheaper to load together, and a reference may go by a merged key.
        alone = (head, predicate_id) not in only_facts and not predicates[predicate_id].is_reference
        only_facts[head, predicate_id] = fact if alone else None
    probes = [
        (head, subject, predicate_id, fact)
        for (head, predicate_id), fact in only_facts.items()
        for subject in group(head)
    ]
    if not probes:
        return slots
    params = [*map(list, zip(*probes, strict=True)), known_at]
    claims, decisions = fetch(_CLAIMS, params), fetch(_DECISIONS, params)
    slots.heads = _merged_references([row[2] for row in claims + decisions], known_at)
    _add_claims(slots, claims, fetch(_SIGHTINGS, params) if claims else [])
    _add_decisions(slots, decisions)
    if known_at == FOREVER:
        for head, predicate_id, fact, value, belief_id, standing, start, end, behind, *rest in fetch(_BELIEFS, params):
            period = Period(fact, standing, start, end, tuple(behind), *rest)
            slots.of(head, predicate_id, fact).beliefs[period, value] = belief_id
    return slots


def _merged_references(facts: list[str | None], known_at: datetime) -> dict[str | None, str]:
    ids = [subject_id for subject_id in map(referenced_id, set(facts)) if subject_id]
    rows = fetch(_HEADS_NOW if known_at == FOREVER else _HEADS_THEN, [ids, known_at]) if ids else []
    return {reference_to(member): reference_to(head) for member, head in rows}


def _add_claims(slots: Slots, rows: list[tuple], sighting_rows: list[tuple]) -> None:
    sightings = {row[2]: row[3:] for row in sighting_rows}
    for head, predicate_id, fact, value, claim_id, subject_id, source_id, record, *rest in rows:
        slot = slots.of(head, predicate_id, fact)
        stated = None if value is None else slots.heads.get(fact, fact)
        claim = Claim(claim_id, story_of(subject_id, source_id), record, stated, *rest)
        slot.claims.append(claim)
        slot.said[claim_id] = Said(value, fact)
        if claim_id in sightings:
            record, confidence, observed_at, start, end = sightings[claim_id]
            slot.sightings.append(Claim(claim_id, claim.source, record, stated, confidence, observed_at, start, end))


def _add_decisions(slots: Slots, rows: list[tuple]) -> None:
    taken_back: dict[Slot, list[int]] = {}
    for head, predicate_id, fact, value, decision_id, action, valid_from, valid_to, targets in rows:
        slot = slots.of(head, predicate_id, fact)
        if action in (DecisionRow.Action.RETRACT, DecisionRow.Action.LIFT):
            taken_back.setdefault(slot, []).extend(targets)
            continue
        stated = None if value is None else slots.heads.get(fact, fact)
        slot.decisions.append(Decision(decision_id, Action(action), stated, valid_from or ALWAYS, valid_to or FOREVER))
        slot.said[decision_id] = Said(value, fact)
    for slot, targets in taken_back.items():
        slot.take_back(targets)
