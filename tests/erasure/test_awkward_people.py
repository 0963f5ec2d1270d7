"""Ordinary people whom a default could wrongly spare, or for whose sake it could destroy someone else's data."""

import pytest

from claims.built_in import BuiltIn
from claims.models import Claim
from claims.retraction import retract_claim
from erasure.approval import approve
from erasure.requests import file_erasure
from gate.database import fetch
from gate.errors import Conflict
from tests.erasing import approved, erase, finished, purged, tables_holding
from tests.facts import ACME, describe, say, values
from tests.pages import preview, words

ANA, ADDRESS = "person:ana", "ana.jennings@acme.example"


def test_a_name_that_is_an_everyday_word_takes_no_other_notes_along(ana, officer):
    say(ANA, "name", "Will", "support")
    say(ACME, "note", "They will renew")
    erase(ANA, officer)
    assert values(ACME, "note") == ["They will renew"]


@pytest.mark.parametrize("form", [{"name": "Ana Jennings"}, {"phone": "415 555 0134"}])
def test_a_request_that_would_pass_over_a_matching_record_needs_a_decision(ana, api, officer, form):
    desk = api(officer)
    path = f"/erasures/{desk.post('/erasures', form).json()['id']}"
    refused = desk.post(f"{path}/approve", identity_check="Called back")
    assert (refused.status_code, "linked to no record" in refused.text) == (409, True)
    keep = {known["id"]: True for known in desk.get(f"{path}/reach").json()["identifiers"]}
    assert desk.post(f"{path}/approve", identity_check="Called back", keep=keep).json()["state"] == "blocked"
    assert values(ANA, "name") == ["Ana Jennings"]


def test_an_address_that_was_wrongly_given_to_someone_does_not_get_them_erased(ana, agent):
    say("person:bo", "email", "cy@acme.example")
    retract_claim(claim_id=Claim.objects.get(value="cy@acme.example").id, by=None)
    assert file_erasure(by=agent, email="cy@acme.example").about_id is None


def test_the_receipt_owns_up_to_a_duplicate_that_was_not_merged(ana, officer):
    describe("person:ana-2", "support", name="Ana Jennings", email=ADDRESS)
    assert "had not been merged" in str(erase(ANA, officer).receipt.document["unresolved_scope"])
    assert "had not been merged" not in str(erase("person:bo", officer).receipt.document["unresolved_scope"])


@pytest.mark.parametrize("order", [list, reversed])
def test_two_duplicates_erased_at_once_do_not_shelter_each_other(ana, officer, order):
    describe("person:ana-2", "support", name="Ana Jennings", email=ADDRESS)
    say(ACME, "note", "Ana Jennings called")
    requests = [approved(ANA, officer), approved("person:ana-2", officer)]
    assert values(ACME, "note") == []
    for request in order(requests):
        finished(request)
    assert tables_holding("jennings") == set()
    assert say("person:new", "email", ADDRESS)["tombstoned"] == 1


def test_a_request_sent_twice_does_not_go_on_to_erase_the_word_removed(ana, officer):
    first, second = (file_erasure(by=officer, name="Cy Arden") for _ in range(2))
    finished(approve(request_id=first.id, by=officer, identity_check="Called back"))
    with pytest.raises(Conflict, match="erased under another request"):
        approve(request_id=second.id, by=officer, identity_check="Called back")


def test_an_address_that_is_only_in_a_prefixed_key_finds_them_and_is_erased(ana, officer):
    person = describe("person:chat:cy@acme.example", title="Clerk")
    say(ACME, "note", "Ask cy@acme.example")
    assert erase(None, officer, email="CY@acme.example").about_id == person.id
    assert tables_holding("cy@acme") == set()


def test_a_preview_between_the_scrub_and_the_receipt_writes_nothing_of_them(ana, agent, officer, signed_in):
    """A row that is rolled back still leaves its bytes, and no sweep can see them."""
    purged(approved(ANA, officer))
    fetch("SET CONSTRAINTS ALL IMMEDIATE")
    fetch("ALTER TABLE claims_claim ADD CHECK (concat(value, reason, record) !~* 'jennings')")
    address = f"/records/{describe(ACME).id}/do/add/?field={BuiltIn.NOTE.value}"
    assert "cannot be recorded" in words(preview(signed_in(agent), address, value="Ana Jennings rang"))
    assert "Bo rang" in preview(signed_in(agent), address, value="Bo rang", reason="Ana Jennings says so")
