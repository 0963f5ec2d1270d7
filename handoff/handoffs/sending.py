"""Making a handoff, and what either side may do to it short of closing it."""

from collections.abc import Sequence

from django.db import IntegrityError, transaction

from access.audit import audit
from access.models import User
from access.notices import notify
from access.roles import Role
from claims.known_time import pin_known_time, pretended_known_time
from gate.errors import Conflict, Forbidden, NotFound, Refused
from gate.screen import admit_write
from gate.tombstones import redact_buried
from handoff.book import LARGEST_BOOK
from handoff.handoffs.models import ChecklistItem, HandedAccount, Handoff
from handoff.handoffs.reading import HEAD, accounts_of, find_handoff, waiting_handoffs


@transaction.atomic
def hand_off(
    *, account_ids: Sequence[int], receiver: User, top_things: Sequence[str], checklist: Sequence[str], by: User
) -> Handoff:
    """Accounts that already wait in another handoff stay there."""
    top_things, checklist = admitted(top_things), admitted(checklist)
    if receiver == by or not (receiver.is_current and receiver.has_role(Role.AGENT)):
        raise Refused("The receiver must be another agent who can sign in.")
    if not 0 < len(account_ids) <= LARGEST_BOOK:
        raise Refused(f"A handoff holds between 1 and {LARGEST_BOOK:,} accounts.")
    taken = waiting_handoffs(account_ids)
    if not (free := [account_id for account_id in account_ids if account_id not in taken]):
        raise Conflict("Another handoff already waits for all of this. Withdraw that one first.")
    known_at = pretended_known_time() or pin_known_time()
    handoff = Handoff.objects.create(sender=by, receiver=receiver, known_at=known_at, top_things=top_things)
    try:
        HandedAccount.objects.bulk_create(HandedAccount(handoff=handoff, subject_id=account) for account in free)
    except IntegrityError:
        raise Conflict("A colleague has just handed off some of this. Look again.") from None
    ChecklistItem.objects.bulk_create(ChecklistItem(handoff=handoff, text=text) for text in checklist)
    what = "an account" if len(free) == 1 else f"{len(free):,} accounts"
    notify(receiver, f"{by} wants to hand {what} to you.", handoff.get_absolute_url())
    subject_id = free[0] if len(free) == 1 else None
    audit("handoff.sent", by=by, subject_id=subject_id, handoff=handoff.id, accounts=len(free))
    return handoff


def admitted(texts: Sequence[str]) -> list[str]:
    """Without blocked and erased people. Call it first in the transaction that stores them."""
    screen = admit_write()
    return [screen.redact(text) for text in redact_buried(list(texts))]


def held_while_waiting(handoff_id: int) -> Handoff:
    admit_write()
    handoff = find_handoff(handoff_id, lock=True)
    if not handoff.is_waiting:
        raise Conflict(f"This handoff was already {handoff.state}.")
    return handoff


@transaction.atomic
def tick(*, handoff_id: int, item_id: int, done: bool, by: User) -> None:
    """The checklist outlives the acceptance: some of it can only be done afterwards."""
    handoff = find_handoff(handoff_id)
    _require_party(handoff, by)
    if not handoff.checklist.filter(id=item_id).update(done_by=by if done else None):
        raise NotFound("The checklist has no such item.")
    audit("handoff.item_ticked" if done else "handoff.item_unticked", by=by, handoff=handoff.id, item=item_id)


@transaction.atomic
def leave_out(*, handoff_id: int, account_id: int, by: User) -> None:
    """The account keeps its owner, and is free to go to someone else."""
    handoff = held_while_waiting(handoff_id)
    _require_party(handoff, by)
    accounts = accounts_of(handoff)
    if account_id not in accounts:
        raise NotFound("That account is not in this handoff.")
    if len(accounts) == 1:
        raise Conflict("That is the last account. Decline or withdraw the handoff instead.")
    handoff.accounts.annotate(head=HEAD).filter(head=account_id).delete()
    other = handoff.receiver if by == handoff.sender else handoff.sender
    notify(other, f"{by} left an account out of a handoff.", handoff.get_absolute_url())
    audit("handoff.account_removed", by=by, subject_id=account_id, handoff=handoff.id)


def _require_party(handoff: Handoff, user: User) -> None:
    if not handoff.involves(user):
        raise Forbidden("Only its sender and its receiver can change a handoff.")
