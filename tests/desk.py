"""A small world for the privacy desk's tests, and short ways round its pages."""

import html
import re

from django.urls import reverse

from erasure.models import Request
from tests.facts import ACME, describe, say

ANA, NAMESAKE = "person:p1", "person:p2"
ADDRESS = "ana.silva@acme.example"
SHARED_TEXT = "Ana Silva of Borealis wants a demo"


def ana():
    describe(ACME, name="Acme Corp", plan="Pro")
    person = describe(ANA, name="Ana Silva", email=ADDRESS, phone="+1 415 555 0134", title="Head of IT", works_at=ACME)
    say(ACME, "champion", ANA)
    say(ACME, "note", "Ana Silva asked for single sign-on", source="calls")
    return person


def namesake():
    describe("account:borealis", name="Borealis", note=SHARED_TEXT)
    return describe(NAMESAKE, name="Ana Silva", email="asilva@borealis.example", works_at="account:borealis")


def at(route, *args):
    return reverse(f"erasure:{route}", args=[arg.id if isinstance(arg, Request) else arg for arg in args])


def words(response):
    """What a page says, without its markup."""
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", response.content.decode())).split())
