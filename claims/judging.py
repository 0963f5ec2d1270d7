"""What every decision shares: holding its slots, checking that they are as the person saw them, and storing it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from access.audit import audit
from access.models import User
from claims.admission import admit_decided, admit_reason
from claims.beliefs import save_beliefs
from claims.feeds import reread_rows
from claims.keys import reference_to
from claims.models import Belief, Predicate, Source
from claims.models import Decision as DecisionRow
from claims.resolution.types import ALWAYS, FOREVER, Action, Decision
from claims.slots import Said, Slot, load_slots
from claims.statements import Statement
from claims.subjects import NO_SUCH_SUBJECT
from claims.values import Value
from claims.writing import Write, open_write
from gate.errors import Conflict, NotFound

_AUDITED_AS = {
    DecisionRow.Action.END: "fact.ended",
    DecisionRow.Action.SUPPRESS: "fact.suppressed",
    DecisionRow.Action.CORRECT: "fact.corrected",
    DecisionRow.Action.SETTLE: "fact.settled",
    DecisionRow.Action.RETRACT: "fact.retracted",
    DecisionRow.Action.LIFT: "fact.unsuppressed",
}


class Decided(NamedTuple):
    id: int
    recorded_at: datetime


class Judgement:
    """The decisions of one write on one subject's predicate."""

    def __init__(
        self,
        write: Write,
        subject: str,
        predicate: Predicate,
        values: list[Value | None],
        *,
        by: User | None,
        reason: str,
    ) -> None:
        self.values = values
        self.write = write
        self.party = write.by_key[subject]
        self.predicate = predicate
        self.slots = load_slots([(self.party.head, predicate.id, None)], {predicate.id: predicate}, write.group)
        self.by = by
        self.reason = admit_reason(write, reason)
        self.rows: list[DecisionRow] = []
        self.changed: set[Slot] = set()

    def about(self, position: int) -> tuple[Slot, str | None, Said]:
        """For one of the values: the slot that it belongs to, its fact there, and its content to store."""
        value = self.values[position]
        fact, said = (value.fact, Said(*value)) if value else (None, Said(None, None))
        if value and self.predicate.is_reference:
            other = self.write.by_key[value.fact]
            fact, said = reference_to(other.head), Said(other.key, reference_to(other.id))
        return self.slots.of(self.party.head, self.predicate.id, fact), fact, said

    def decide(
        self,
        slot: Slot,
        action: Action,
        fact: str | None,
        said: Said,
        start: datetime | None,
        end: datetime | None = None,
    ) -> Decided:
        row = self._add(slot, action, said, valid_from=start, valid_to=end)
        slot.decisions.append(Decision(row.id, action, fact, start or ALWAYS, end or FOREVER))
        slot.said[row.id] = said
        return Decided(row.id, row.recorded_at)

    def take_back(self, slot: Slot, action: DecisionRow.Action, targets: Iterable[int]) -> Decided:
        targets = sorted(targets)
        row = self._add(slot, action, slot.said[targets[0]], targets=targets)
        slot.take_back(targets)
        return Decided(row.id, row.recorded_at)

    def save(self) -> None:
        if not self.rows:
            return
        DecisionRow.objects.bulk_create(self.rows)
        save_beliefs(self.write, self.changed)
        reread_rows(self.write, [self.party.head], [self.predicate.id])
        for action, row in {row.action: row for row in self.rows}.items():
            name = _AUDITED_AS[DecisionRow.Action(action)]
            audit(name, by=self.by, subject_id=self.party.head, predicate_id=self.predicate.id, decision=row.id)

    def _add(self, slot: Slot, action: str, said: Said, **details: object) -> DecisionRow:
        row = DecisionRow(
            id=next(self.write.ids),
            subject_id=self.party.id,
            predicate=self.predicate,
            action=action,
            user=self.by,
            recorded_at=self.write.known_at,
            reason=self.reason,
            **said._asdict(),
            **details,
        )
        self.rows.append(row)
        self.changed.add(slot)
        return row


@contextmanager
def judging(
    subject: str,
    predicate: Predicate,
    values: list[Value | None],
    *,
    by: User | None,
    reason: str = "",
    seen_at: datetime | None = None,
    may_create: bool = False,
) -> Iterator[Judgement]:
    """Hold a subject's predicate for a decision about these values.

    `seen_at` is the subject's `stamped_at` on the person's page: if the answer has changed since, they must look again.
    """
    with open_write() as write:
        values = [admit_decided(write, Statement(subject, predicate, value, Source())) for value in values]
        write.find([subject])
        if subject not in write.by_key and not may_create:
            raise NotFound(NO_SUCH_SUBJECT)
        write.lock(keys={subject, *(value.fact for value in values if value and predicate.is_reference)})
        judgement = Judgement(write, subject, predicate, values, by=by, reason=reason)
        yield judgement
        if seen_at and _changed_since(judgement, seen_at):
            raise Conflict(f"{predicate.label} has changed since your page showed it. Look again, then decide.")
        judgement.save()


def _changed_since(judgement: Judgement, seen_at: datetime) -> bool:
    beliefs = Belief.objects.filter(subject_id=judgement.party.head, predicate=judgement.predicate)
    if judgement.predicate.many:
        beliefs = beliefs.filter(
            fact__in=[key[2] for key, slot in judgement.slots.items() if slot in judgement.changed]
        )
    closed = beliefs.filter(known_to__gt=seen_at, known_to__lt=FOREVER)
    return beliefs.filter(known_to=FOREVER, known_from__gt=seen_at).exists() or closed.exists()
