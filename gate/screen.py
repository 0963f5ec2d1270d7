"""The one read gate. Every page, route, search, export and model context asks it what may be shown.

A block carries the person's terms, and they are matched as things are read. That is how an approval hides everything
in reach at once, with no scan and no worker.
"""

import uuid
from collections.abc import Callable, Collection
from dataclasses import dataclass

from django.db import transaction

from gate import ledger
from gate.database import fetch
from gate.errors import Unavailable
from gate.keys import keyed_hash, unseal
from gate.locks import Lock, hold
from gate.models import Block, Tombstone
from gate.terms import Search

_REFERENCE = "REF:"

# A higher layer rebuilds a block whose key is lost, as on a new machine, from the hashes in the ledger.
term_recoverers: list[Callable[[uuid.UUID], None]] = []


class TermsLost(Unavailable):
    pass


@dataclass(frozen=True)
class Screen:
    is_clear: bool = True  # Nothing is blocked, so callers may skip their checks.
    subjects: frozenset[int] = frozenset()
    claims: frozenset[int] = frozenset()
    things: frozenset[tuple[str, int]] = frozenset()
    facts: frozenset[tuple[int, int, str]] = frozenset()
    searches: tuple[Search, ...] = ()
    buried_kinds: frozenset[str] = frozenset()
    version: uuid.UUID | None = None  # Changes whenever anything above does: a part of any cache's key.

    def shows_value(
        self, subject_id: int, predicate_id: int, fact: str | None, text: str | None, claim_ids: Collection[int] = ()
    ) -> bool:
        if self.is_clear:
            return True
        if subject_id in self.subjects or (claim_ids and self.claims.issuperset(claim_ids)):
            return False
        if not fact:
            return True
        if self.facts and (subject_id, predicate_id, fact_id(fact)) in self.facts:
            return False
        if fact.startswith(_REFERENCE):
            return int(fact.removeprefix(_REFERENCE)) not in self.subjects
        return not self.mentions(text or fact, subject_id)

    def mentions(self, text: str, subject_id: int | None = None) -> bool:
        """Whether the text names a blocked person. Give the subject whose record it is in, to spare a namesake's."""
        return any(search.mentions(text, subject_id) for search in self.searches)

    def redact(self, text: str, subject_id: int | None = None) -> str:
        for search in self.searches:
            text = search.redact(text, subject_id)
        return text

    def hides(self, kind: str, id: int) -> bool:
        return (kind, id) in self.things

    def hidden(self, kind: str) -> list[int]:
        """The ids of the hidden things of one kind, for exclusion in SQL."""
        return [id for thing_kind, id in self.things if thing_kind == kind]


def fact_id(fact: str) -> str:
    return keyed_hash("value", fact)


_latest = Screen()


def current_screen() -> Screen:
    """What may be shown now. Raises `Unavailable` where that cannot be told."""
    while (screen := _level_screen()) is None:
        _catch_up()
    return screen


def admit_write() -> Screen:
    """Call inside the transaction that writes. No approval can come between this answer and the commit."""
    while True:
        with transaction.atomic():
            hold(Lock.WRITES, shared=True)
            if screen := _level_screen():
                return screen
            # This lets the lock go. Two writers that each kept it while asking for it alone would deadlock.
            transaction.set_rollback(True)
        _catch_up()


def search_of(block: Block) -> Search:
    if block.sealed_terms is None:
        return Search()
    if (content := unseal(block.request, bytes(block.sealed_terms))) is None:
        raise TermsLost(f"Knowledge is unavailable for now: the key of the open request {block.request} is missing.")
    return Search.loads(content)


def _level_screen() -> Screen | None:
    """None while the database is not level with the ledger, or a block's terms are lost."""
    global _latest
    while True:
        rows = fetch("SELECT version, position FROM gate_state")
        if not rows or not ledger.is_level(rows[0][1]):
            return None
        if (screen := _latest).version == rows[0][0]:
            return screen
        try:
            _latest = _read_screen(rows[0][0])
        except TermsLost:
            return None


def _catch_up() -> None:
    with ledger.exclusively():
        for block in Block.objects.all():
            _ensure_terms(block)


def _ensure_terms(block: Block) -> None:
    try:
        search_of(block)
    except TermsLost:
        for recover in term_recoverers:
            recover(block.request)
        search_of(Block.objects.get(request=block.request))


def _read_screen(version: uuid.UUID) -> Screen:
    ledger.bound_state()
    blocks = list(Block.objects.all())
    return Screen(
        is_clear=not blocks,
        subjects=frozenset(id for block in blocks for id in block.subjects),
        claims=frozenset(id for block in blocks for id in block.claims),
        things=frozenset(tuple(thing) for block in blocks for thing in block.things),
        facts=frozenset(tuple(fact) for block in blocks for fact in block.facts),
        searches=tuple(search for block in blocks if (search := search_of(block)).sought),
        buried_kinds=frozenset(Tombstone.objects.values_list("kind", flat=True).distinct()),
        version=version,
    )
