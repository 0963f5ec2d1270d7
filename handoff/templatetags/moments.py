"""`{% load moments %}`: the controls and the banner of a page that can be read at another time."""

from typing import Any

from django import template
from django.template import RequestContext
from django.utils import timezone

from claims.reading import NOW, Moment
from handoff.moment import LABELS, clock_of, day_or_time, exactly, is_midnight, moment_query

register = template.Library()
register.filter("query", moment_query)
register.filter(exactly)
register.filter(day_or_time)

_REPLACED = {"page", *LABELS, *(f"{name}_time" for name in LABELS)}


def _other_parameters(context: RequestContext) -> list[tuple[str, str]]:
    lists = context.request.GET.lists()
    return [(name, value) for name, values in lists if name not in _REPLACED for value in values]


def _address_today(context: RequestContext) -> str:
    query = context.request.GET.copy()
    for name in _REPLACED:
        query.pop(name, None)
    return f"{context.request.path}?{query.urlencode()}".removesuffix("?")


@register.inclusion_tag("handoff/moment_banner.html", takes_context=True)
def moment_banner(context: RequestContext, moment: Moment) -> dict[str, Any]:
    return {"moment": moment, "is_now": moment == NOW, "today": _address_today(context)}


@register.inclusion_tag("handoff/moment_controls.html", takes_context=True)
def moment_controls(context: RequestContext, moment: Moment, inline: bool = False) -> dict[str, Any]:
    """An "As of" menu, or with `inline` the bare form. Either keeps the page's other parameters."""
    return {"moment": moment, "inline": inline, "others": _other_parameters(context)}


@register.inclusion_tag("handoff/moment_fields.html")
def moment_fields(moment: Moment, prefix: str = "") -> dict[str, Any]:
    fields = [
        {
            "name": prefix + name,
            "label": LABELS[name],
            "date": timezone.localdate(instant).isoformat() if instant else "",
            "time": clock_of(instant) if instant and not is_midnight(instant) else "",
            "latest": timezone.localdate().isoformat() if name == "known_at" else "",
        }
        for name, instant in moment._asdict().items()
    ]
    return {"fields": fields}
