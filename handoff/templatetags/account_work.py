"""`{% load account_work %}`: what the account page shows of the work that is open on an account."""

from django import template

from access.models import User
from access.roles import Role
from claims.models import Subject
from claims.reading import Moment
from handoff.actions.listing import OPEN, Action, actions_for
from handoff.commitments.reading import Commitments, read_commitments
from handoff.handoffs.models import Handoff
from handoff.handoffs.reading import waiting_handoffs

register = template.Library()

_MOST_SHOWN = 8


@register.simple_tag
def commitments_of(subject: Subject, moment: Moment) -> list[Commitments]:
    return read_commitments(subject=subject, moment=moment, most=_MOST_SHOWN)


@register.simple_tag
def agent_names() -> list[str]:
    return sorted(map(str, User.objects.current(Role.AGENT)))


@register.simple_tag
def actions_of(subject: Subject) -> dict[str, list[Action]]:
    actions = actions_for([subject.id])
    return {
        "open": [action for action in actions if action.state == OPEN][:_MOST_SHOWN],
        "marked": [action for action in actions if action.state != OPEN][:_MOST_SHOWN],
    }


@register.simple_tag
def handoff_waiting_for(subject: Subject) -> Handoff | None:
    waiting = waiting_handoffs([subject.id]).values()
    return Handoff.objects.select_related("receiver").filter(id__in=waiting).first()
