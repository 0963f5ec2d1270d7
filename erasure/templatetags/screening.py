from typing import Any

from django import template

from gate.screen import current_screen

register = template.Library()


@register.simple_tag(takes_context=True)
def screened(context: template.Context, text: str) -> str:
    """A stored text without the names, addresses and numbers of whoever is blocked. The gate is asked once a page."""
    kept: Any = context.render_context.dicts[0]
    if "screen" not in kept:
        kept["screen"] = current_screen()
    return kept["screen"].redact(text)
