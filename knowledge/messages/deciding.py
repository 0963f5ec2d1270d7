"""An agent accepts or rejects a proposal. Only here does anything from a message become a claim."""

import uuid
from datetime import datetime

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from access.audit import audit
from access.models import User
from claims.built_in import BuiltIn
from claims.models import PERSON, Subject
from claims.predicates import value_reader
from claims.recording import record_claims
from claims.sources import source_named
from claims.statements import Statement, Verdict
from claims.subjects import find_subject
from gate.errors import Conflict, NotFound, Refused
from gate.screen import admit_write, current_screen
from knowledge.incoming import without_the_erased
from knowledge.messages.finding import find_message, shown_proposals
from knowledge.messages.storing import SOURCE
from knowledge.models import Message, Proposal

ABOUT_A_PERSON = (BuiltIn.CHAMPION, BuiltIn.TITLE)


def find_proposal(proposal_id: uuid.UUID) -> Proposal:
    if not (found := shown_proposals(current_screen(), Q(id=proposal_id))):
        raise NotFound("There is no such proposal.")
    return found[0]


@transaction.atomic
def accept(
    *,
    proposal_id: uuid.UUID,
    by: User,
    value: str | None = None,
    person_id: int | None = None,
    said_at: datetime | None = None,
) -> Verdict:
    """`value` takes the proposed one's place. `said_at` is needed only where the message does not give it."""
    screen = admit_write()
    proposal, message = _undecided(proposal_id)
    if not (said_at := proposal.part.author.said_at or said_at):
        raise Refused("The message does not say when this was written. Give the day.")
    person = _person(person_id) if proposal.predicate_id in ABOUT_A_PERSON else None
    subject = person if person and proposal.predicate_id == BuiltIn.TITLE else _account(message)
    text = proposal.value if value is None else value
    is_champion = proposal.predicate_id == BuiltIn.CHAMPION
    stated = value_reader(proposal.predicate)(person.key if person and is_champion else text)
    # A promise is dated, so that it counts even if the same words were promised and kept before.
    since = said_at if proposal.predicate_id == BuiltIn.PROMISE else None
    statement = Statement(
        subject.key, proposal.predicate, stated, source_named(SOURCE), said_at, str(proposal.id), valid_from=since
    )
    outcome = record_claims([statement], by=by)
    if outcome.errors:
        raise Refused(outcome.errors[0])
    if outcome.verdicts[0] == Verdict.TOMBSTONED:
        raise Conflict("That value is blocked or was erased, so it cannot be stored.")
    proposal.value = "" if is_champion else without_the_erased(screen, stated.text)[0]
    proposal.name, proposal.person, proposal.subject, proposal.claim_id = "", person, subject, outcome.ids[0]
    _decide(proposal, Proposal.State.ACCEPTED, message, by)
    return outcome.verdicts[0]


@transaction.atomic
def reject(*, proposal_id: uuid.UUID, by: User) -> None:
    admit_write()
    proposal, message = _undecided(proposal_id)
    _decide(proposal, Proposal.State.REJECTED, message, by)


@transaction.atomic
def reopen(*, proposal_id: uuid.UUID, by: User) -> None:
    """Take a rejection back. An accepted claim is retracted like any other."""
    admit_write()
    proposal, message = _held(proposal_id)
    if proposal.state != Proposal.State.REJECTED:
        raise Conflict("Only a rejected proposal can be opened again.")
    Proposal.objects.filter(id=proposal.id).update(state=Proposal.State.WAITING, user=None, decided_at=None)
    audit("proposal.reopened", by=by, subject_id=message.account_id, message=message.id)


def _held(proposal_id: uuid.UUID) -> tuple[Proposal, Message]:
    """Read again once its message is locked, since a colleague may have come first."""
    message = find_message(find_proposal(proposal_id).part.author.message_id, lock=True)
    return find_proposal(proposal_id), message


def _undecided(proposal_id: uuid.UUID) -> tuple[Proposal, Message]:
    proposal, message = _held(proposal_id)
    if proposal.state != Proposal.State.WAITING:
        raise Conflict(f"This proposal has already been {proposal.state}.")
    return proposal, message


def _decide(proposal: Proposal, state: str, message: Message, by: User) -> None:
    proposal.state, proposal.user, proposal.decided_at = state, by, timezone.now()
    proposal.save()
    audit(f"proposal.{state}", by=by, subject_id=proposal.subject_id or message.account_id, message=message.id)


def _person(person_id: int | None) -> Subject:
    if not person_id or (person := find_subject(person_id)).kind != PERSON:
        raise Refused("Choose the person.")
    return person


def _account(message: Message) -> Subject:
    if not message.account_id:
        raise Refused("Link this message to an account first.")
    return find_subject(message.account_id)
