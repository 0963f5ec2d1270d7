"""Follows the demo's links to one page of each kind, so a new page joins as soon as something links to it."""

import html
import re
from urllib.parse import urljoin, urlsplit

import pytest
from django.urls import resolve

from access.models import User
from access.roles import Role
from claimbook.demo import load_demo
from claims.subjects import find_subject
from tests.facts import ACME
from tests.support.browser import violations_on

LOOKS = [("light", {"width": 1280, "height": 900}), ("dark", {"width": 375, "height": 740})]
NOT_OUR_MARKUP = {"api:openapi-view"}


def one_page_of_each_kind(client, start):
    pages, tried, waiting = {}, set(NOT_OUR_MARKUP), list(start)
    while waiting:
        address = waiting.pop(0)
        kind = resolve(urlsplit(address).path).view_name
        if kind in tried or "format=" in address:
            continue
        tried.add(kind)
        response = client.get(address, follow=True)
        assert response.status_code == 200, address
        if response["Content-Type"].startswith("text/html") and "Content-Disposition" not in response:
            pages[kind] = address
            links = re.findall(r'<a [^>]*?href="([/?][^"]*)"', response.text)
            waiting += [urljoin(address, html.unescape(link)) for link in links]
    return pages


@pytest.mark.django_db(transaction=True)
def test_every_page_of_the_demo_is_accessible_and_fits(browse, signed_in):
    load_demo()
    User.objects.filter(username="dana").update(roles=Role.values)
    dana = User.objects.get(username="dana")
    pages = one_page_of_each_kind(signed_in(dana), [f"/records/{find_subject(ACME).id}/", "/search/?q=acme"])
    assert {"handoff:timeline", "handoff:handoff", "erasure:request", "access:audit", "imports:source"} <= set(pages)

    page, wrong = browse(dana), {}
    for number, (kind, address) in enumerate(sorted(pages.items())):
        # Checking takes most of the time, so pages take turns at the two looks. They all share one stylesheet.
        scheme, size = LOOKS[number % 2]
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        browse(dana, address)
        found = violations_on(page)
        page.set_viewport_size(LOOKS[1][1])
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            found += "It is too wide for a phone."
        if found:
            wrong[kind] = found
    assert wrong == {}
