from typing import Any

from django import template

from erasure.models import UNDER_WAY, Request
from erasure.stores.statements import standings

register = template.Library()


@register.inclusion_tag("erasure/stores/card.html", takes_context=True)
def outside_stores(context: template.Context, erasure: Request) -> dict[str, Any]:
    """The stores that wait for an officer, or did. The request's own list of checks shows the others."""
    listed = standings(erasure) if erasure.state in UNDER_WAY else []
    return {"standings": [one for one in listed if one.needs_officer or one.statement], "user": context["user"]}
