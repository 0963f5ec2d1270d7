"""The gate's matching, and the verification's second implementation of it."""

import re
import unicodedata
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from erasure.verification.catalogue import WITHOUT_MARKS
from erasure.verification.matching import Inspector
from gate.database import fetch
from gate.mentions import ASCII_OF
from gate.personal_data import Target
from gate.terms import Search, Term, plain

NAME, EMAIL = Term("name", "ana jennings"), Term("email", "ana@acme.example")
PHONE, KEY = Term("phone", "+14155550134"), Term("key", "person:ana")
EXTENSION, BRITISH = Term("phone", "+14155550100;ext=12"), Term("phone", "+442079460958")
OTHERS = (
    Term("name", "seán o'neil"),
    Term("name", "安娜"),
    Term("name", "chen, li wei"),
    Term("name", "jürgen strauss"),
    Term("name", "ipek yılmaz"),
    Term("name", "søren bak-łuk"),
    Term("name", "김지수"),
)
SEARCH = Search((NAME, EMAIL, PHONE, KEY, EXTENSION, BRITISH, *OTHERS))


def test_the_scans_narrow_by_no_letter_that_folding_would_change(db):
    """Both scans leave out rows in SQL. For every character, they must keep the ASCII that the matchers see."""
    characters = [chr(point) for point in range(0x80, 0x20000) if unicodedata.category(chr(point)) not in ("Cs", "Cn")]
    rows = fetch(
        f"SELECT whole, {ASCII_OF.format('whole')}, {WITHOUT_MARKS} FROM unnest(%s::text[]) whole", [characters]
    )
    for character, *narrowed in rows:
        letters = {re.sub("[^a-z0-9]", "", text) for text in (plain(character), *narrowed)}
        assert len(letters) == 1, character


def verification_finds(text):
    return Inspector(Target(uuid.uuid4(), search=SEARCH)).survives([text])


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("Ask ANA\n  Jennings's team", "Ask [removed]'s team"),
        ("AnaJennings, Ána Ｊennings", "[removed], [removed]"),
        ("½ Straße: A\u0301na Jen\u00adnings ™", "½ Straße: [removed] ™"),
        ("Sean O’Neil and JÜRGEN STRAUß.", "[removed] and [removed]."),
        ("From: Jennings,Ana (CTO)", "From: [removed] (CTO)"),
        ("Li Wei Chen wrote", "[removed] wrote"),
        ("<Ana@Acme.example>.", "<[removed]>."),
        ("(415) 555-0134 or +1 415.555.0134", "[removed] or [removed]"),
        ("020 7946 0958, +44 (0)20 7946 0958", "[removed], [removed]"),
        ("415-555-0100 ext. 12", "[removed]"),
        ("see person:ana.", "see [removed]."),
        ("IPEK YILMAZ and Soren Bak Luk", "[removed] and [removed]"),
        ("nda-ana-jennings, Sean_ONeil_CV.pdf", "nda-[removed], [removed]_CV.pdf"),
        ("Ana.Jennings.pdf", "[removed].pdf"),
        ("김지수님께", "[removed]님께"),
        ("昨天安娜来了", "昨天[removed]来了"),
    ],
)
def test_a_person_is_found_however_they_are_spelled(text, redacted):
    assert SEARCH.redact(text) == redacted
    assert verification_finds(text)
    assert not verification_finds(redacted)


@pytest.mark.parametrize(
    "text",
    [
        "Diana Jennings",
        "Ana Jenningson",
        "Thanks, Ana - Jennings Ltd will pay",
        "김지숙",
        "ana.jennings.2@elsewhere.example",
        "jo.ana@acme.example",
        "ana@acme.example.org",
        "person:ana-2",
        "Invoice 994155550134",
        "41555501345",
        "415-555-0100",
        "415-555-0100 x123",
    ],
)
def test_someone_else_is_not(text):
    assert not SEARCH.mentions(text)
    assert not verification_finds(text)


PIECES = ["Ana", "ÁNA", "jennings", "ana@acme.example", "person:ana", "415", "555", "0134", "4155550134", "安娜"]
PIECES += ["0100", "x", "12", "+1", "1", "0", "é", "ß", "\u0301", "\u200b", "\u00a0", "\n", *" ..-_()@,;"]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_both_implementations_agree_and_redaction_leaves_nothing(text):
    assert verification_finds(text) == SEARCH.mentions(text)
    assert not SEARCH.mentions(SEARCH.redact(text))
