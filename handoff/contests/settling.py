"""Settling contests from the inbox: one, or many in favour of a source. Each is a decision of its own."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from access.models import User
from claims.decisions import settle_contest
from claims.judging import Decided
from claims.models import Source, Subject
from gate.errors import Conflict, NotFound
from handoff.contests.inbox import Contest, Side, contests_in, value_of
from handoff.contests.stakes import Slot

MOST_AT_ONCE = 50
_CHANGED = "This contest has changed since your page showed it. Reload the page, then decide."


class Tally(NamedTuple):
    settled: int
    changed: int  # left open, or already settled: they were not as the person saw them


def settle_one(*, slot: Slot, claim_id: int, seen_at: datetime, by: User) -> tuple[Contest, Side, Decided]:
    """The winner is named by one of the claims behind it."""
    for contest in contests_in([slot]):
        for side in contest.sides:
            if claim_id in side.fact.claims:
                return contest, side, _settle(contest, side, seen_at=seen_at, by=by, reason="")
    raise Conflict(_CHANGED)


def settle_for_source(*, slots: Sequence[Slot], source: Source, seen_at: datetime, by: User) -> Tally:
    settled = 0
    for start in range(0, len(slots), MOST_AT_ONCE):
        for contest in contests_in(slots[start : start + MOST_AT_ONCE]):
            if side := contest.side_of(source.id):
                try:
                    _settle(contest, side, seen_at=seen_at, by=by, reason=f"Settled in bulk in favour of {source}.")
                except (Conflict, NotFound):
                    continue
                settled += 1
    return Tally(settled, len(slots) - settled)


def summary(tally: Tally) -> str:
    settled = f"Settled {tally.settled:,} contest{'' if tally.settled == 1 else 's'}."
    return f"{settled} Left {tally.changed:,} alone that had changed meanwhile." if tally.changed else settled


def _settle(contest: Contest, side: Side, *, seen_at: datetime, by: User, reason: str) -> Decided:
    if not (subject := Subject.objects.filter(id=contest.subject.id).first()):
        raise Conflict(_CHANGED)
    value = value_of(side, contest.predicate)
    return settle_contest(
        subject=subject.key, predicate=contest.predicate, value=value, by=by, reason=reason, seen_at=seen_at
    )
