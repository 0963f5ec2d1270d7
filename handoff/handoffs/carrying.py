"""The contests on a handoff's accounts. Each is settled or carried over before the receiver accepts."""

from collections.abc import Collection, Sequence
from datetime import datetime

from django.db import transaction

from access.audit import audit
from access.models import User
from claims.built_in import BuiltIn
from claims.reading import NOW, Moment, facts_at
from claims.resolution import Standing
from gate.errors import Forbidden
from handoff.contests.stakes import Slot
from handoff.evidence import basis_of
from handoff.handoffs.models import CarriedContest, Handoff
from handoff.handoffs.reading import accounts_of
from handoff.handoffs.sending import held_while_waiting
from handoff.record.labels import by_field


class Contests:
    """Those that are open now, in the order of the accounts."""

    def __init__(self, handoff: Handoff, account_ids: Sequence[int]) -> None:
        bases = _bases(account_ids, NOW)
        rows = handoff.carried.values_list("subject_id", "predicate_id", "basis", "id")
        self.carried = {(head, field): id for head, field, basis, id in rows if bases.get((head, field)) == basis}
        self.slots = list(bases)
        self.undecided = [slot for slot in bases if slot not in self.carried]


@transaction.atomic
def carry_over(*, handoff_id: int, slots: Collection[Slot] | None, seen_at: datetime, by: User) -> None:
    """These contests, or with None all, as they stood on the receiver's page. One that began later is not carried."""
    handoff = held_by_receiver(handoff_id, by)
    bases = _bases(list(accounts_of(handoff)), Moment(known_at=seen_at))
    carried = [
        CarriedContest(handoff=handoff, subject_id=slot[0], predicate_id=slot[1], basis=basis)
        for slot, basis in bases.items()
        if slots is None or slot in slots
    ]
    CarriedContest.objects.bulk_create(
        carried, update_conflicts=True, unique_fields=["handoff", "subject", "predicate"], update_fields=["basis"]
    )
    subject_id = carried[0].subject_id if len(carried) == 1 else None
    audit("handoff.contests_carried", by=by, subject_id=subject_id, handoff=handoff.id, contests=len(carried))


def held_by_receiver(handoff_id: int, user: User) -> Handoff:
    handoff = held_while_waiting(handoff_id)
    if user != handoff.receiver:
        raise Forbidden("Only its receiver can answer a handoff.")
    return handoff


def _bases(account_ids: Sequence[int], moment: Moment) -> dict[Slot, int]:
    """A contest over the owner is left out: accepting settles it."""
    places = {account_id: place for place, account_id in enumerate(account_ids)}
    contested = by_field(facts_at(account_ids, moment, standings=[Standing.CONTESTED]))
    slots = [slot for slot, rivals in contested.items() if len(rivals) > 1 and slot[1] != BuiltIn.OWNER]
    return {slot: basis_of(contested[slot]) for slot in sorted(slots, key=lambda slot: (places[slot[0]], slot[1]))}
