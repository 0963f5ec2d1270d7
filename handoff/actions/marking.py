"""Doing, snoozing and dismissing an action, and bringing one back."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from access.audit import audit
from access.models import User
from claims.decisions import end_fact
from claims.subjects import find_subject
from claims.values import Value
from gate.errors import Conflict, Refused
from gate.screen import admit_write
from handoff.actions.listing import OPEN, actions_for
from handoff.actions.models import ActionMark
from handoff.commitments.operations import Kept

# For each button: the state that it leads to, for how many days, and its name in the audit log.
_CHOICES: dict[str, tuple[str, int | None, str]] = {
    "done": (ActionMark.State.DONE, None, "action.finished"),
    "day": (ActionMark.State.SNOOZED, 1, "action.snoozed"),
    "week": (ActionMark.State.SNOOZED, 7, "action.snoozed"),
    "month": (ActionMark.State.SNOOZED, 30, "action.snoozed"),
    "dismiss": (ActionMark.State.DISMISSED, None, "action.dismissed"),
    "reopen": (OPEN, None, "action.reopened"),
}


@transaction.atomic
def mark_action(*, account_id: int, basis: str, choice: str, by: User) -> None:
    """`basis` names the action as the person saw it. Doing a promise's action keeps the promise."""
    if choice not in _CHOICES:
        raise Refused(f"The choice is one of: {', '.join(_CHOICES)}.")
    state, days, deed = _CHOICES[choice]
    admit_write()
    account = find_subject(account_id)
    actions = {str(action.basis): action for action in actions_for([account.id])}
    if not (action := actions.get(basis)):
        raise Conflict("The facts behind this action have changed. Reload the page.")
    if state == ActionMark.State.DONE and (promise := action.promise):
        predicate, value = action.predicates[promise.predicate_id], Value(promise.value, promise.fact)
        end_fact(subject=account.key, predicate=predicate, value=value, at=None, by=by, reason=Kept.outcome)
        return
    marks = ActionMark.objects.filter(subject=account)
    marks.exclude(basis__in=[other.basis for other in actions.values() if other is not action]).delete()
    if state != OPEN:
        until = timezone.localdate() + timedelta(days=days) if days else None
        mark = ActionMark(subject=account, basis=action.basis, state=state, until=until, user=by)
        ActionMark.objects.bulk_create([mark], ignore_conflicts=True)  # a colleague may have been quicker
    audit(deed, by=by, subject_id=account.id)
