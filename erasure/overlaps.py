"""Where two requests meet: a hold outranks another request's purge, and an erasure ends a restriction."""

from erasure import events
from erasure.blocks import end_restriction
from erasure.models import OPEN, RESTRICTION, Request, State
from erasure.reach import subjects_of, target_of
from gate import ledger
from gate.personal_data import Target


def holds_in_the_way(request: Request, target: Target) -> list[str]:
    """The references of other requests whose legal hold covers a record that this purge would change."""
    changed = target.subjects | target.touched_subjects
    held = Request.objects.filter(state__in=OPEN, held_at__isnull=False).exclude(id=request.id)
    return [other.reference for other in held if changed & subjects_of(other)]


def end_restrictions_on(target: Target) -> None:
    """A restriction's block carries the person's terms too, so it must not outlive their erasure."""
    erased = {term.id for term in target.search.terms}
    for restriction in Request.objects.filter(kind=RESTRICTION, state=State.BLOCKED):
        its = target_of(restriction)
        same = its.subjects <= target.subjects if its.subjects else {term.id for term in its.search.terms} <= erased
        if same:
            end_restriction(restriction, ledger.append(events.UNRESTRICT, restriction.id, {}).at)
