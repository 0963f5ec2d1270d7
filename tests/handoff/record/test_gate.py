"""Every page and download about a record, while a person is blocked and after they are erased."""

import pytest

from claims.models import Predicate
from tests.erasing import approved, finished
from tests.facts import ACME, decide, describe, say
from tests.pages import confirm, link, preview, read

ANA = "person:ana"
PAGES = ("", "people/", "timeline/", "compare/", "cite/", "export/?format=csv", "evidence/")


@pytest.fixture
def ana(acme):
    describe("person:bo", name="Bo Lindgren", works_at=ACME)
    ana = describe(ANA, name="Ana Jennings", email="jennings@acme.example", works_at=ACME)
    say(ACME, "champion", ANA, observed_at="2025-02-01")
    say(ACME, "champion", "person:bo", "Support", observed_at="2025-03-01")
    say(ACME, "note", "Ring Ana Jennings first")
    say(ACME, "seats", 9, "Ana Jennings", record="mail from jennings@acme.example")
    decide("correct", ACME, "plan", "Team", valid_from="2025-02-01", reason="Ana Jennings said so")
    decide("suppress", ACME, "owner", "Ana Jennings")
    decide("suppress", ACME, "health", "Bad")
    describe(ACME, "Ana Jennings", owner="Ana Jennings", health="Bad")
    return ana


def showing_her(client, acme):
    fields = [f"fields/{number}/" for number in Predicate.objects.values_list("id", flat=True)]
    responses = {path: client.get(f"/records/{acme.id}/{path}") for path in (*PAGES, *fields, "?at=2025-02-15")}
    assert {response.status_code for response in responses.values()} == {200}
    texts = {path: response.getvalue().decode().lower() for path, response in responses.items()}
    return {path for path, text in texts.items() if "jennings" in text or ANA in text}


def test_a_blocked_person_is_on_no_page_and_an_erased_one_reads_removed(client, acme, ana, officer):
    assert showing_her(client, acme) >= set(PAGES) - {"cite/"}
    request = approved(ANA, officer)
    assert showing_her(client, acme) == set()
    assert {client.get(f"/records/{ana.id}/{path}").status_code for path in PAGES} == {404}
    assert "Champion Bo Lindgren or another value" in read(client, acme)
    finished(request)
    assert showing_her(client, acme) == set()
    assert "Champion removed" in read(client, acme, "?at=2025-02-15")


def test_a_blocked_person_cannot_be_picked_typed_or_acted_on(client, acme, ana, officer):
    her_note = link(client.get(f"/records/{acme.id}/").text, "It changed", after="<dt>Note</dt>")
    approved(ANA, officer)
    assert client.get(her_note).status_code == 404
    assert "Ana Jennings ·" not in preview(client, f"/records/{acme.id}/do/add/?field=8", value="Ana Jen")
    assert "asked to be forgotten" in preview(client, f"/records/{acme.id}/do/add/?field=16", value="Met Ana Jennings")
    confirm(client, f"/records/{acme.id}/do/add/?field=9", value="Retail", reason="Ana Jennings told me")
    assert showing_her(client, acme) == set()


def test_what_is_withheld_ends_no_list(client, acme, ana, officer):
    describe(ACME, "Desk", note=[f"Call {number}." for number in range(55)] + ["Lunch with Ana Jennings"])
    approved(ANA, officer)
    for path in ("fields/16/", "timeline/?field=16"):
        first = read(client, acme, path)
        assert "Next" in first
        both = first + read(client, acme, f"{path}{'&' if '?' in path else '?'}page=2")
        assert all(f"Call {number}." in both for number in range(55))


def test_menus_offer_no_blocked_person(client, acme, ana, officer):
    Predicate.objects.filter(name="industry").update(allowed=["Retail", "Ask Ana Jennings"])
    menus = ("/contests/bulk/", f"/records/{acme.id}/do/add/?field=9")
    assert all("Jennings" in client.get(path).text for path in menus)
    approved(ANA, officer)
    assert not any("Jennings" in client.get(path).text for path in menus)


def test_an_erased_note_leaves_a_bar_and_a_line_of_history_but_no_fact(client, acme, ana, officer):
    finished(approved(ANA, officer))
    assert not any("Note removed" in read(client, acme, path) for path in ("", "compare/", "dossier/"))
    timeline = client.get(f"/records/{acme.id}/timeline/?field=16").text
    assert 'class="bar removed"' in timeline and "gave a value that has since been erased" in timeline
