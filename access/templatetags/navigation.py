"""`{% load navigation %}`: the sidebar's links, and the `has_role` filter for any page."""

import re

from django import template
from django.template import RequestContext
from django.utils.html import format_html
from django.utils.safestring import SafeString

from access.models import User
from access.policy import path_open_to
from ui.templatetags.ui import icon

register = template.Library()


@register.filter
def has_role(user: User, roles: str) -> bool:
    """`{% if request.user|has_role:"agent privacy" %}`"""
    return user.has_role(*roles.split())


@register.filter
def unread_notices(user: User) -> int:
    return user.notices.filter(read_at=None).count()


@register.simple_tag(takes_context=True)
def nav_link(context: RequestContext, route: str, label: str, icon_name: str, count: int = 0) -> str:
    path = path_open_to(context["request"].user, route)
    if path is None:
        return ""
    counter = format_html('<span class="count">{}</span>', count) if count else ""
    return format_html('<a href="{}">{}{}{}</a>', path, icon(icon_name), label, counter)


@register.simple_block_tag(takes_context=True)
def nav(context: RequestContext, content: SafeString) -> SafeString:
    """Marks as current the link with the longest path under which this page lies."""
    above = [path for path in re.findall(r'href="(.*?)"', content) if context.request.path.startswith(path)]
    link = f'href="{max(above, key=len, default="")}"'
    marked = SafeString(content.replace(link, f'{link} aria-current="page"'))
    return format_html('<nav class="nav" aria-label="Main">{}</nav>', marked)
