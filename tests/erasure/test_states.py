from datetime import date

import pytest

from claims.models import Claim
from erasure.approval import approve, hold, lift_restriction, release, restrict
from erasure.models import Request
from erasure.progress import run_purge
from erasure.requests import file_erasure, reject, withdraw
from gate.errors import Conflict, Forbidden, NotFound, Refused
from gate.models import Block, Tombstone
from gate.shelf import current_shelf
from tests.erasing import approved, erase, finished, purged, tables_holding
from tests.facts import ACME, history_size, say, values

ANA = "person:ana"


def test_the_routes_take_a_request_to_its_receipt(ana, api, agent, second_agent, officer, auditor):
    filed = api(agent).post("/erasures", subject=ANA, reason="Ana Jennings wrote in").json()
    path = f"/erasures/{filed['id']}"
    assert filed["state"] == "accepted"
    assert api(agent).post("/read", subject=ANA).status_code == 200
    assert api(agent).post("/erasures", subject=ANA).status_code == 409
    assert api(agent).post(f"{path}/approve", identity_check="Called").status_code == 403
    assert api(officer).post(f"{path}/approve").status_code == 400
    assert api(officer).get(f"{path}/reach").json()["places"]["Their facts"] == 3

    assert api(officer).post(f"{path}/approve", identity_check="Called Ana Jennings").json()["state"] == "blocked"
    assert api(officer).post(f"{path}/approve", identity_check="Again").status_code == 409
    assert api(agent).post("/read", subject=ANA).status_code == 404
    assert api(agent).post("/erasures", subject=ANA).status_code == 404
    assert api(officer).get(f"{path}/receipt").status_code == 404

    finished(Request.objects.get())
    assert [api(user).get(path).status_code for user in (agent, auditor, second_agent)] == [200, 200, 403]
    assert {check["result"] for check in api(agent).get(path).json()["checks"] if check["step"] == "verify"} == {
        "passed"
    }
    assert api(agent).get(f"{path}/receipt").status_code == 403
    assert api(auditor).get(f"{path}/receipt").json()["approved_by"] == officer.username
    assert tables_holding("jennings") == set()


@pytest.mark.parametrize(("body", "status"), [({}, 400), ({"subject": ACME}, 400), ({"subject": "person:x"}, 404)])
def test_a_request_needs_a_person(ana, api, agent, body, status):
    assert api(agent).post("/erasures", body).status_code == status


def test_the_filer_cannot_approve_while_there_is_another_officer(ana, officer, second_officer):
    request = file_erasure(by=officer, subject=ANA)
    with pytest.raises(Forbidden, match="another privacy officer"):
        approve(request_id=request.id, by=officer, identity_check="Called")
    request = finished(approve(request_id=request.id, by=second_officer, identity_check="Called"))
    assert request.receipt.document["approved_by_filer_as_sole_officer"] is False


def test_a_sole_officer_may_and_the_receipt_says_so(ana, officer):
    assert erase(ANA, officer).receipt.document["approved_by_filer_as_sole_officer"] is True


def test_a_request_is_due_in_one_calendar_month(ana, agent):
    assert file_erasure(by=agent, subject=ANA, received_on=date(2025, 3, 31)).due_on == date(2025, 4, 30)


@pytest.mark.parametrize(("close", "state"), [(reject, "rejected"), (withdraw, "withdrawn")])
def test_a_closed_request_keeps_its_ground_and_hides_nothing(ana, agent, officer, close, state):
    request = file_erasure(by=agent, subject=ANA, name="Ana Jennings")
    with pytest.raises(Refused, match="ground"):
        close(request_id=request.id, by=officer, ground=" ")
    assert close(request_id=request.id, by=officer, ground="Ana Jennings did not reply").state == state
    with pytest.raises(Conflict):
        approve(request_id=request.id, by=officer, identity_check="Called")
    assert values(ANA, "name") == ["Ana Jennings"]

    erase(ANA, officer)
    assert Request.objects.get(id=request.id).ground == "[removed] did not reply"
    assert tables_holding("jennings") == set()


def test_a_hold_pauses_the_purge_and_keeps_the_block(ana, officer):
    request = hold(request_id=approved(ANA, officer).id, by=officer, ground="Litigation")
    run_purge(request.id)
    assert Claim.objects.filter(subject=ana).count() == 3
    with pytest.raises(NotFound):
        values(ANA, "name")
    assert finished(release(request_id=request.id, by=officer)).receipt.document["legal_hold_released_at"]


def test_a_restriction_blocks_reads_and_writes_and_is_undone_whole(ana, officer):
    say(ACME, "note", "Ana Jennings called")
    size = history_size()
    request = restrict(by=officer, subject=ANA)
    run_purge(request.id)
    assert values(ACME, "note") == []
    assert say(ANA, "title", "CEO")["added"] == 0
    assert (history_size(), Tombstone.objects.count()) == (size, 0)

    lift_restriction(request_id=request.id, by=officer)
    assert (values(ANA, "name"), values(ACME, "note")) == (["Ana Jennings"], ["Ana Jennings called"])


def test_a_restricted_person_can_be_erased_and_an_erasure_cannot_be_lifted(ana, officer):
    restrict(by=officer, subject=ANA)
    request = approved(ANA, officer)
    with pytest.raises(Conflict):
        lift_restriction(request_id=request.id, by=officer)
    finished(request)
    assert tables_holding("jennings") == set()
    assert (Block.objects.count(), current_shelf().names("request-keys")) == (0, [])


def test_a_hold_also_pauses_another_purge_that_would_change_the_held_record(ana, officer):
    say(ANA, "note", "Reports to Bo Lindgren")
    held = hold(request_id=file_erasure(by=officer, subject=ANA).id, by=officer, ground="Litigation")
    request = purged(approved("person:bo", officer))
    assert (request.state, held.reference in request.checks.get().detail) == ("incomplete", True)
    assert tables_holding("reports to bo")
    release(request_id=held.id, by=officer)
    finished(request)


def test_someone_without_a_record_is_erased_from_text_and_kept_out(ana, officer):
    say(ACME, "note", "Forwarded by Wim Vandeput")
    erase(None, officer, name="Wim Vandeput", email="wim@else.example")
    assert tables_holding("vandeput", "wim@") == set()
    assert say("person:wim", "email", "wim@else.example")["tombstoned"] == 1


def test_an_address_finds_its_person(ana, agent):
    assert file_erasure(by=agent, email="Ana.Jennings@ACME.example").about_id == ana.id
