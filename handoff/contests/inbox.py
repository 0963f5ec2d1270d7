"""Contests as the inbox shows them: each side with who gives it, and what is at stake."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from django.utils import timezone

from claims.evidence.voices import Voice
from claims.models import ACCOUNT, Predicate
from claims.public_ids import public_id
from claims.reading import NOW, Fact, facts_at
from claims.resolution.types import Standing
from claims.values import Value
from handoff.contests.stakes import Slot
from handoff.evidence import evidence_across
from handoff.portfolio.rows import Row, rows_of
from handoff.record.labels import Labels, by_field
from handoff.record.lines import listed
from ui.dates import relative


class Side(NamedTuple):
    fact: Fact
    text: str
    voices: list[Voice]

    @property
    def claim(self) -> str:
        """Names it in a form."""
        return public_id(self.fact.claims[0])

    @property
    def sources(self) -> str:
        return listed(voice.entry.speaker for voice in self.voices)

    @property
    def last_seen(self) -> datetime | None:
        return max((voice.last_seen for voice in self.voices), default=None)


class Contest(NamedTuple):
    subject: Row
    predicate: Predicate
    sides: list[Side]

    @property
    def id(self) -> str:
        return f"{self.subject.id}-{self.predicate.id}"

    @property
    def stake(self) -> list[str]:
        if self.subject.kind != ACCOUNT:
            return [cell.text for cell in self.subject.in_brief]
        texts = {name: cell.text for name, cell in self.subject.cells.items() if name != self.predicate.name}
        renewal = relative(self.subject.renews_on) or texts.get("renewal_date")
        parts = {"ARR": texts.get("arr"), "renewal": renewal, "owner": texts.get("owner")}
        return [f"{label} {text}" for label, text in parts.items() if text]

    def side_of(self, source_id: int) -> Side | None:
        """None where the source gives none of the values, or several."""
        given = [side for side in self.sides if any(voice.entry.source_id == source_id for voice in side.voices)]
        return given[0] if len(given) == 1 else None


def contests_in(slots: Sequence[Slot]) -> list[Contest]:
    """Those of the slots that are contested now, in the same order."""
    heads = list({head for head, _ in slots})
    contested = by_field(facts_at(heads, standings=[Standing.CONTESTED]))
    rivals = {slot: contested[slot] for slot in slots if len(contested.get(slot, ())) > 1}
    facts = [fact for sides in rivals.values() for fact in sides]
    predicates = Predicate.objects.in_bulk({predicate_id for _, predicate_id in rivals})
    evidence, labels = evidence_across(facts), Labels(predicates, NOW, facts)
    rows, now = {row.id: row for row in rows_of(heads, NOW)}, timezone.now()
    return [
        Contest(rows[head], predicates[field], [Side(it, labels.text(it), evidence.behind(it, now)) for it in sides])
        for (head, field), sides in rivals.items()
        if head in rows
    ]


def value_of(side: Side, predicate: Predicate) -> Value:
    """As a decision takes it: a reference goes by its key."""
    return Value(side.fact.value, side.fact.value if predicate.is_reference else side.fact.fact)
