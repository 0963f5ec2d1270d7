"""Accepting, declining and withdrawing a handoff."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from access.audit import audit, logged_last
from access.models import User
from access.notices import notify
from claims.built_in import BuiltIn
from claims.decisions import settle_contest
from claims.models import Predicate, Subject
from claims.predicates import value_reader
from claims.reading import HOLDING, facts_at
from claims.recording import record_claims
from claims.resolution import Standing
from claims.sources import TEAM_SOURCE, source_named
from claims.statements import Statement
from claims.writing import open_write
from gate.errors import Conflict, Forbidden, Refused
from handoff.handoffs.carrying import Contests, held_by_receiver
from handoff.handoffs.models import Handoff
from handoff.handoffs.reading import accounts_of
from handoff.handoffs.sending import admitted, held_while_waiting
from handoff.record.labels import shown_names
from handoff.record.stating import state_fact


@logged_last()
def accept(*, handoff_id: int, by: User) -> None:
    """All its accounts change owner, or none does."""
    handoff = held_by_receiver(handoff_id, by)
    account_ids = list(accounts_of(handoff))
    with open_write() as write:
        write.lock(ids=account_ids)  # no contest can begin from here on
        contests = Contests(handoff, account_ids)
        if undecided := len(contests.undecided):
            what = "One contest is" if undecided == 1 else f"{undecided:,} contests are"
            raise Conflict(f"{what} still to be settled or carried over.")
        _make_owner(handoff, {write.by_id[account_id].head for account_id in account_ids}, write.known_at)
    handoff.carried.exclude(id__in=contests.carried.values()).delete()
    _close(handoff, Handoff.State.ACCEPTED, "", by=by)


@transaction.atomic
def decline(*, handoff_id: int, note: str, by: User) -> None:
    _close(held_by_receiver(handoff_id, by), Handoff.State.DECLINED, note, by=by)


@transaction.atomic
def withdraw(*, handoff_id: int, note: str, by: User) -> None:
    handoff = held_while_waiting(handoff_id)
    if not handoff.may_be_withdrawn_by(by):
        raise Forbidden("Only its sender can withdraw a handoff.")
    _close(handoff, Handoff.State.WITHDRAWN, note, by=by)


def _make_owner(handoff: Handoff, account_ids: set[int], since: datetime) -> None:
    """A dated claim takes over from a source's undated one, and a repeat cannot bring that back."""
    predicate, team = Predicate.objects.get(id=BuiltIn.OWNER), source_named(TEAM_SOURCE)
    owner, accounts = value_reader(predicate)(str(handoff.receiver)), Subject.objects.in_bulk(account_ids)
    by, reason = handoff.receiver, f"Accepted a handoff from {handoff.sender}."
    statements = [Statement(account.key, predicate, owner, team, valid_from=since) for account in accounts.values()]
    record_claims(statements, by=by, reason=reason)

    found = facts_at(accounts, predicates=[predicate.id], standings=[*HOLDING, Standing.OUTRANKED])
    standings = {fact.subject_id: fact.standing for fact in found if fact.fact == owner.fact}
    for account in accounts.values():
        about: dict[str, Any] = {"subject": account.key, "predicate": predicate, "value": owner, "by": by}
        try:
            if account.id not in standings:
                state_fact(**about, since=since, reason=reason)
            elif standings[account.id] != Standing.ASSERTED:  # a source is trusted more than the team
                settle_contest(**about, reason=reason)
        except Conflict as conflict:
            # Not a conflict, whose message would be stored in the session with the account's name.
            raise Refused(f"You cannot be the owner of {shown_names([account.id])[account.id]}. {conflict}") from None


def _close(handoff: Handoff, state: Handoff.State, note: str, *, by: User) -> None:
    handoff.state, handoff.closed_at, [handoff.closing_note] = state, timezone.now(), admitted([note])
    handoff.save(update_fields=["state", "closed_at", "closing_note"])
    handoff.accounts.update(is_waiting=False)
    if state != Handoff.State.ACCEPTED:
        handoff.carried.all().delete()
    did = "withdrew" if state == Handoff.State.WITHDRAWN else state.value
    for other in {handoff.sender, handoff.receiver} - {by}:
        notify(other, f"{by} {did} a handoff.", handoff.get_absolute_url())
    audit(f"handoff.{state.value}", by=by, handoff=handoff.id)
