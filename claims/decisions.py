"""What people can do about a fact: end, suppress, correct and settle it. Earlier known times stay as they were."""

from datetime import datetime
from typing import NotRequired, TypedDict, Unpack

from access.models import User
from claims.judging import Decided, Judgement, judging
from claims.models import Decision as DecisionRow
from claims.models import Predicate
from claims.resolution import ends_again
from claims.resolution.types import ALWAYS, Action, Standing
from claims.slots import Said, Slot
from claims.values import Value
from gate.errors import Conflict, Refused

_STANDS = (Standing.ASSERTED, Standing.CONTESTED, Standing.OUTRANKED)


class Context(TypedDict):
    by: User | None
    reason: NotRequired[str]
    seen_at: NotRequired[datetime | None]


def end_fact(
    *, subject: str, predicate: Predicate, value: Value, at: datetime | None, **who: Unpack[Context]
) -> Decided:
    """It stopped being true at that time, or now."""
    with judging(subject, predicate, [value], **who) as judgement:
        slot, fact, said = judgement.about(0)
        at = at or judgement.write.known_at
        if fact and ends_again(slot.claims, slot.decisions, fact, at, predicate.epsilon):
            raise Conflict("That period already has an end date, which is written once. Use Correct to change it.")
        periods = [period for period in slot.periods() if period.fact == fact and period.standing in _STANDS]
        if not periods:
            raise Conflict(f"{predicate.label} has never had that value, so there is nothing to end.")
        if all(at <= period.valid_from for period in periods):
            raise Refused("The end is at or before the start. If it was never true, retract or suppress it.")
        if not any(period.valid_from < at <= period.valid_to for period in periods):
            raise Conflict("That value does not hold at that date, so there is nothing to end. Use Correct.")
        return judgement.decide(slot, Action.END, fact, said, at)


def suppress_fact(
    *,
    subject: str,
    predicate: Predicate,
    value: Value,
    since: datetime | None = None,
    right_value: Value | None = None,
    **who: Unpack[Context],
) -> Decided:
    """Keep it down, whoever sends it, since a date or always. A right value takes its place as a correction."""
    with judging(subject, predicate, [value, right_value], may_create=True, **who) as judgement:
        slot, fact, said = judgement.about(0)
        starts = [period.valid_from for period in slot.periods() if period.fact == fact and period.standing in _STANDS]
        same = [made.id for made in slot.suppressions(fact) if made.valid_from == (since or ALWAYS)]
        now = judgement.write.known_at
        decided = Decided(same[0], now) if same else judgement.decide(slot, Action.SUPPRESS, fact, said, since)
        if right_value:
            slot, right_fact, said = judgement.about(1)
            if right_fact == fact:
                raise Refused("The right value is the one that you are suppressing.")
            judgement.decide(slot, Action.CORRECT, right_fact, said, since or max(starts, default=now))
        return decided


def lift_suppression(*, subject: str, predicate: Predicate, value: Value, **who: Unpack[Context]) -> Decided:
    with judging(subject, predicate, [value], **who) as judgement:
        slot, fact, _ = judgement.about(0)
        if not (suppressions := slot.suppressions(fact)):
            raise Conflict("That value is not suppressed.")
        return judgement.take_back(slot, DecisionRow.Action.LIFT, [made.id for made in suppressions])


def correct_period(
    *,
    subject: str,
    predicate: Predicate,
    value: Value | None,
    valid_from: datetime | None,
    valid_to: datetime | None = None,
    replaces: Value | None = None,
    **who: Unpack[Context],
) -> Decided:
    """The record is wrong for that period, which starts now unless given.

    Values of a many-valued predicate do not compete: there `replaces` names the wrong one, and a correction to
    nothing that names none clears them all.
    """
    with judging(subject, predicate, [value, replaces], may_create=True, **who) as judgement:
        start = valid_from or judgement.write.known_at
        if valid_to and valid_to <= start:
            raise Refused("The end is at or before the start.")
        decided = [
            judgement.decide(slot, Action.CORRECT, None, said, start, valid_to) for slot, said in _cleared(judgement)
        ]
        if value or not predicate.many:
            slot, fact, said = judgement.about(0)
            if any(made.valid_from <= start for made in slot.suppressions(fact)):
                raise Conflict("That value is suppressed. Lift the suppression first.")
            decided.append(judgement.decide(slot, Action.CORRECT, fact, said, start, valid_to))
        if not decided:
            raise Conflict(f"{predicate.label} has no values to correct.")
        return decided[-1]


def settle_contest(
    *, subject: str, predicate: Predicate, value: Value, at: datetime | None = None, **who: Unpack[Context]
) -> Decided:
    """Of the values that stand at that time, or now, this one is right."""
    with judging(subject, predicate, [value], **who) as judgement:
        slot, fact, said = judgement.about(0)
        at = at or judgement.write.known_at
        standing = {p.fact for p in slot.periods() if p.valid_from <= at < p.valid_to and p.standing in _STANDS}
        if len(standing) < 2:
            raise Conflict(f"{predicate.label} is not contested at that time.")
        if fact not in standing:
            raise Conflict("That value is not one of those in the contest. Use Correct to give another.")
        return judgement.decide(slot, Action.SETTLE, fact, said, at)


def _cleared(judgement: Judgement) -> list[tuple[Slot, Said]]:
    """The values of a many-valued predicate that a correction takes away."""
    value, replaces = judgement.values
    if not judgement.predicate.many or (value and not replaces):
        return []
    if replaces:
        slot, _, said = judgement.about(1)
        return [(slot, Said(None, said.fact))]
    return [(slot, Said(None, next(iter(slot.said.values())).fact)) for key, slot in judgement.slots.items() if key[2]]
