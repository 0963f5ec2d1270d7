"""`{% load account_work %}`: what the account page shows of the work that is open on an account."""

from django import template

from access.models import User
from access.roles import Role
from claims.models import Subject
from claims.reading import Moment
from handoff.commitments.reading import Commitments, read_commitments

register = template.Library()

_MOST_SHOWN = 8


@register.simple_tag
def commitments_of(subject: Subject, moment: Moment) -> list[Commitments]:
    return read_commitments(subject=subject, moment=moment, most=_MOST_SHOWN)


@register.simple_tag
def agent_names() -> list[str]:
    return sorted(map(str, User.objects.current(Role.AGENT)))
