"""`{% load ui %}`: the components and filters described in docs/interface.md."""

from decimal import Decimal
from typing import Any

from django import template
from django.template import RequestContext
from django.utils.html import format_html
from django.utils.safestring import SafeString

from ui import dates
from ui.icons import ICONS
from ui.paging import Page, Sort

register = template.Library()

for date_filter in (dates.day, dates.short_day, dates.moment, dates.relative, dates.ago):
    register.filter(date_filter)


@register.filter
def number(value: int | Decimal | None) -> str:
    return "" if value in (None, "") else f"{value:,}"


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d="{}"/></svg>', ICONS[name])


@register.simple_tag
def badge(status: str, label: str = "") -> SafeString:
    shape = icon(status) if status in ICONS else ""
    return format_html('<span class="badge {}">{}{}</span>', status, shape, label or status.capitalize())


@register.simple_tag
def avatar(name: object) -> SafeString:
    words = str(name).split()
    initials = "".join(word[0] for word in words[:1] + words[1:][-1:]).upper()
    return format_html('<span class="avatar" aria-hidden="true">{}</span>', initials)


@register.simple_block_tag
def banner(content: SafeString, tone: str = "info") -> SafeString:
    tone = {"success": "ok", "error": "failed"}.get(tone, tone)
    role = "alert" if tone == "failed" else "status"
    return format_html('<div class="banner {}" role="{}">{}<div>{}</div></div>', tone, role, icon(tone), content)


@register.simple_tag(takes_context=True)
def sort_header(
    context: RequestContext, sort: Sort, key: str, label: str, number: bool = False, descending: bool = False
) -> SafeString:
    """A `<th>` whose link sorts by `key`, or turns the order round. Numbers sort from the largest first."""
    is_current = sort.key == key
    query = context.request.GET.copy()
    query.pop("page", None)
    query["sort"] = str(Sort(key, descending=not sort.descending if is_current else number or descending))
    order, arrow = ("descending", "arrow-down") if sort.descending else ("ascending", "arrow-up")
    return format_html(
        '<th scope="col"{}{}><a href="?{}">{}{}</a></th>',
        SafeString(' class="number"' if number else ""),
        format_html(' aria-sort="{}"', order) if is_current else "",
        query.urlencode(),
        label,
        icon(arrow) if is_current else "",
    )


@register.inclusion_tag("ui/pagination.html")
def pagination(page: Page[Any]) -> dict[str, object]:
    return {"page": page}


@register.inclusion_tag("ui/download_menu.html")
def download_menu(url: str = "") -> dict[str, object]:
    """Links to `url` (or this page) with the current filters and `format=csv`, `xlsx` or `json`."""
    return {"url": url}
