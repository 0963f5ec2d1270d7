"""What the team itself states. It was typed to take effect, so it does, whatever sources have said so far."""

from collections.abc import Mapping
from datetime import datetime

from django.db import transaction

from access.models import User
from claims.decisions import correct_period, lift_suppression, settle_contest
from claims.evidence.periods import Bounds, periods_within
from claims.judging import judging
from claims.keys import new_key, reference_to
from claims.models import Predicate, Subject
from claims.recording import record_claims
from claims.resolution import FOREVER, Standing
from claims.sources import TEAM_SOURCE, source_named
from claims.statements import Outcome, Statement, Verdict
from claims.subjects import find_subject
from claims.values import Value
from gate.errors import Conflict, Refused

_ENOUGH = 50


@transaction.atomic
def create_record(*, kind: str, facts: Mapping[Predicate, Value], by: User) -> Subject:
    key, team = new_key(kind), source_named(TEAM_SOURCE)
    _refuse_unless_stored(record_claims([Statement(key, *fact, team) for fact in facts.items()], by=by))
    return find_subject(key)


@transaction.atomic
def state_fact(
    *,
    subject: str,
    predicate: Predicate,
    value: Value,
    since: datetime | None,
    until: datetime | None = None,
    also_at: datetime | None = None,
    by: User,
    reason: str = "",
    seen_at: datetime | None = None,
) -> None:
    """Record the team's claim, and see that it holds at its start and at `also_at`, overruling rivals if it must."""
    if seen_at and not predicate.many:
        with judging(subject, predicate, [value], by=by, seen_at=seen_at):
            pass  # refuses a page that is out of date
    statement = Statement(subject, predicate, value, source_named(TEAM_SOURCE), valid_from=since, valid_to=until)
    outcome = record_claims([statement], by=by, reason=reason)
    _refuse_unless_stored(outcome)
    start = since or outcome.recorded_at
    assert start is not None
    for at in sorted({start, max(start, also_at or start)}):
        _make_hold(find_subject(subject), predicate, value, start, at, until or FOREVER, by=by, reason=reason)


@transaction.atomic
def use_value(
    *,
    subject: str,
    predicate: Predicate,
    value: Value,
    at: datetime,
    by: User,
    reason: str,
    seen_at: datetime | None,
) -> None:
    """Let a value that was kept down hold from that time."""
    with judging(subject, predicate, [value], by=by, seen_at=seen_at) as judgement:
        slot, fact, _ = judgement.about(0)
        suppressed = any((decision.action, decision.fact) == ("suppress", fact) for decision in slot.decisions)
    if suppressed:
        lift_suppression(subject=subject, predicate=predicate, value=value, by=by, reason=reason)
    _make_hold(find_subject(subject), predicate, value, at, at, FOREVER, by=by, reason=reason)


def next_change(subject: Subject, predicate: Predicate, after: datetime, fact: str | None = None) -> datetime | None:
    """When the answer is next known to change. `fact` picks one value of a many-valued field."""
    only = fact if predicate.many else None
    later = periods_within(
        subject.id, None, Bounds(ends_after=after), most=_ENOUGH, predicates=[predicate.id], fact=only, earliest=True
    )
    edges = (edge for period in later for edge in (period.valid_from, period.valid_to) if after < edge < FOREVER)
    return min(edges, default=None)


def _make_hold(
    subject: Subject,
    predicate: Predicate,
    value: Value,
    start: datetime,
    at: datetime,
    until: datetime,
    *,
    by: User,
    reason: str,
) -> None:
    fact = reference_to(find_subject(value.fact).id) if predicate.is_reference else value.fact
    standings = (Standing.ASSERTED, Standing.CONTESTED, Standing.OUTRANKED)
    own = periods_within(
        subject.id, None, Bounds.holding(at), most=1, predicates=[predicate.id], standings=standings, fact=fact
    )
    if own and own[0].standing == Standing.ASSERTED:
        return
    # Settling hides the rivals for good, so it will not do for a value that was given an end.
    if own and until == FOREVER:
        settle_contest(subject=subject.key, predicate=predicate, value=value, at=at, by=by, reason=reason)
        return
    end = until if until < FOREVER else next_change(subject, predicate, at, fact)
    correct_period(
        subject=subject.key, predicate=predicate, value=value, valid_from=start, valid_to=end, by=by, reason=reason
    )


def _refuse_unless_stored(outcome: Outcome) -> None:
    if outcome.errors:
        raise Refused(next(iter(outcome.errors.values())))
    if Verdict.TOMBSTONED in outcome.verdicts:
        raise Conflict("This cannot be recorded: it names someone who asked to be forgotten.")
    if Verdict.SUPPRESSED in outcome.verdicts:
        raise Conflict("That value is suppressed. Lift the suppression first.")
