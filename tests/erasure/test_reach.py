"""What goes, what is the officer's decision, and what stays."""

import pytest

from claims.models import Claim
from claims.reading import periods_of
from claims.resolution.types import Standing
from claims.retraction import retract_claim
from claims.subjects import find_subject
from erasure.approval import keep_name
from erasure.reach import Choices, preview_reach, target_of
from erasure.requests import file_erasure, withdraw
from gate.errors import Refused
from tests.erasing import approved, erase, finished, purged, tables_holding, verified
from tests.facts import ACME, describe, say, values

ANA, SWITCHBOARD = "person:ana", "+1 415 555 0134"


def preview(officer):
    request = file_erasure(by=officer, subject=ANA)
    reach = preview_reach(request=request, by=officer)
    withdraw(request_id=request.id, by=officer, ground="Only looking")
    return reach


def in_doubt(reach):
    return {known.shown: known for known in reach.identifiers if known.doubt}


def test_the_champion_before_the_erased_one_does_not_come_back(ana, officer):
    say(ACME, "champion", "person:bo", valid_from="2024-01-01")
    say(ACME, "champion", ANA, valid_from="2025-01-01")
    erase(ANA, officer)
    assert (values(ACME, "champion", at="2024-06-01"), values(ACME, "champion")) == (["person:bo"], [])
    assert [(period.standing, period.value) for period in periods_of(find_subject(ACME).id)][-1] == (
        Standing.REMOVED,
        "",
    )


def test_the_preview_lists_the_reach_and_changes_nothing(ana, officer):
    say(ACME, "note", "Ana Jennings called")
    say(ACME, "champion", ANA, "Team")
    reach = preview(officer)
    assert {known.kind for known in reach.identifiers} == {"key", "name", "email", "phone"}
    assert len(reach.places["Facts and decisions in other records"]) == 2
    assert (in_doubt(reach), reach.passages) == ({}, [])
    assert ["“crm”" in line for line in reach.unresolved] == [True]
    assert values(ACME, "note") == ["Ana Jennings called"]


def test_a_namesake_is_untouched_and_the_receipt_counts_what_was_kept(ana, officer):
    describe("person:other", name="Ana Jennings", title="Chef")
    say(ACME, "note", "Ana Jennings called")
    say(ACME, "note", "Mail Ana Jennings at ana.jennings@acme.example")
    request = approved(ANA, officer)
    assert values("person:other", "name") == ["Ana Jennings"]
    kept = finished(request).receipt.document["kept"]
    assert (values("person:other", "name"), values(ACME, "note")) == (["Ana Jennings"], ["Ana Jennings called"])
    assert kept == {"identifiers": 1, "matches": 4}  # two claims and their beliefs
    assert tables_holding("ana.jennings@") == set()


def test_the_officer_decides_on_a_shared_name_passage_by_passage(ana, officer):
    describe("person:other", name="Ana Jennings", note="Ana Jennings prefers mornings")
    for note in ("Ana Jennings signed", "Ana Jennings the chef catered"):
        say(ACME, "note", note)
    reach = preview(officer)
    passages = {passage.text: passage.id for passage in reach.passages}
    assert passages.keys() == {"Ana Jennings signed", "Ana Jennings the chef catered"}
    choices = Choices({in_doubt(reach)["Ana Jennings"].id: False}, [passages["Ana Jennings the chef catered"]])

    request = approved(ANA, officer, choices=choices)
    for _ in ("blocked", "verified"):
        assert values(ACME, "note") == ["Ana Jennings the chef catered"]
        assert values("person:other", "note") == ["Ana Jennings prefers mornings"]
        request = finished(request)
    assert tables_holding("Jennings signed") == set()


@pytest.mark.parametrize("keep", [True, False])
def test_colleagues_on_the_same_switchboard_carry_on(ana, officer, keep):
    say("person:bo", "phone", SWITCHBOARD)
    say(ACME, "phone", SWITCHBOARD)
    erase(ANA, officer, choices=Choices({in_doubt(preview(officer))[SWITCHBOARD].id: keep}))
    assert values("person:bo", "phone") == values(ACME, "phone") == [SWITCHBOARD]
    assert say(ACME, "phone", SWITCHBOARD)["confirmed"] == say("person:new", "phone", SWITCHBOARD)["added"] == 1


def test_a_retracted_address_may_be_someone_elses(ana, officer):
    say(ANA, "email", "wrong@acme.example")
    retract_claim(claim_id=Claim.objects.get(value="wrong@acme.example").id, by=None)
    assert in_doubt(preview(officer)).keys() == {"wrong@acme.example"}
    erase(ANA, officer)
    assert tables_holding("wrong@") == set()
    assert say("person:owner", "email", "wrong@acme.example")["added"] == 1


def test_a_colleagues_account_makes_a_name_shared(ana, officer):
    say(ANA, "name", officer.name, "support")
    assert in_doubt(preview(officer))[officer.name].also == ("A colleague's account",)
    assert erase(ANA, officer).receipt.document["kept"] == {"identifiers": 1, "matches": 1}


def test_an_identifier_that_is_theirs_alone_cannot_be_kept(ana, officer):
    with pytest.raises(Refused, match="in doubt"):
        approved(ANA, officer, choices=Choices({preview(officer).identifiers[0].id: True}))


def test_a_name_that_the_product_itself_stores_can_be_kept_afterwards(ana, officer):
    say(ANA, "name", "Initial", "support")  # as in the name of a migration
    request = verified(purged(approved(ANA, officer)))
    assert request.state == "incomplete"
    [name] = [term for term in target_of(request).search.sought if term.text == "initial"]
    request = finished(keep_name(request_id=request.id, by=officer, identifier_id=name.id))
    assert request.receipt.document["kept"]["identifiers"] == 1
