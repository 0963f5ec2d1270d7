"""Stores what resolution says: closes the beliefs that changed and adds the new ones."""

from collections.abc import Iterable
from typing import Any

from claims.models import Predicate
from claims.resolution.types import FOREVER, Standing
from claims.slots import Slot, SlotKey, load_slots
from claims.writing import Write
from gate.database import copy_rows, fetch

_COLUMNS = {
    "id": "int8",
    "subject_id": "int8",
    "predicate_id": "int2",
    "known_from": "timestamptz",
    "known_to": "timestamptz",
    "value": "text",
    "fact": "text",
    "standing": "int2",
    "valid_from": "timestamptz",
    "valid_to": "timestamptz",
    "claims": "int8[]",
    "dated": "bool",
    "ending": "int2",
}
# One probe for each field. IS TRUE has the ids hashed: joined, each would scan all of a long field's open beliefs.
_CLOSE = """
    UPDATE claims_belief SET known_to = %s FROM unnest(%s::bigint[], %s::smallint[]) old (subject, predicate)
    WHERE subject_id = old.subject AND predicate_id = old.predicate AND known_to = %s
      AND (id IN (SELECT unnest(%s::bigint[]))) IS TRUE
"""


class BeliefChanges:
    """Gathers one write's changes, so that they reach the database in two statements."""

    def __init__(self, write: Write) -> None:
        self.write = write
        self.added: list[tuple[Any, ...]] = []
        self.closed: list[tuple[int, int, int]] = []
        self.changed_slots = 0  # those that had an answer before
        self.contested_slots = 0

    def refresh(self, slot: Slot) -> None:
        """Resolve a slot that this write has changed."""
        stale, spellings = slot.beliefs.copy(), slot.first_written()
        place = (slot.head, slot.predicate.id, self.write.known_at, FOREVER)
        contested = False
        for period in slot.periods():
            fact, standing, valid_from, valid_to, behind, dated, ending = period
            value = spellings[fact]
            if stale.pop((period, value), None) is None:
                row = (*place, value, fact, standing, valid_from, valid_to, list(behind), dated, ending)
                self.added.append((next(self.write.ids), *row))
                contested |= standing == Standing.CONTESTED and valid_to > self.write.known_at
        self.closed += [(slot.head, slot.predicate.id, belief_id) for belief_id in stale.values()]
        self.changed_slots += bool(stale)
        self.contested_slots += contested

    def save(self) -> None:
        if self.closed:
            fields = map(list, zip(*dict.fromkeys(closed[:2] for closed in self.closed), strict=True))
            fetch(_CLOSE, [self.write.known_at, *fields, FOREVER, [closed[2] for closed in self.closed]])
        if self.added:
            copy_rows("claims_belief", _COLUMNS, self.added)


def save_beliefs(write: Write, slots: Iterable[Slot]) -> None:
    changes, heads = BeliefChanges(write), set()
    for slot in slots:
        changes.refresh(slot)
        heads.add(slot.head)
    changes.save()
    write.stamp(heads)


def resolve_again(write: Write, wanted: Iterable[SlotKey]) -> None:
    """Bring beliefs up to date after a merge, an erasure or a new epsilon. The write must hold the heads."""
    save_beliefs(write, load_slots(wanted, Predicate.objects.in_bulk(), write.group).values())
