"""`{% load records %}`: what handoff/subject.html needs, given only a `subject`."""

from django import template
from django.template import RequestContext
from django.urls import resolve, reverse

from handoff.moment import moment_of
from handoff.record.header import Header, read_header

register = template.Library()


@register.simple_tag(takes_context=True)
def record_header(context: RequestContext) -> Header:
    """The page's own `header`, or else one that is read once."""
    page = vars(context.request)
    if "record_header" not in page:
        page["record_header"] = context.get("header") or read_header(context["subject"], moment_of(context.request))
    return page["record_header"]


@register.simple_tag(takes_context=True)
def record_url(context: RequestContext, route: str, *more: int) -> str:
    """The path of a page about this record; empty if it is closed to the user."""
    path = reverse(route, args=[context["subject"].id, *more])
    return path if resolve(path).func.policy.admits(context.request.user) else ""  # type: ignore[attr-defined]
