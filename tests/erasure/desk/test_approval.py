import pytest

from erasure.approval import restrict
from erasure.models import Request
from erasure.reach import known_by, subjects_of
from erasure.requests import file_erasure
from tests.desk import ADDRESS, ANA, SHARED_TEXT, at, namesake, words
from tests.erasing import finished
from tests.facts import describe, say, values

ANSWERS = {"identity_check": "Called back", "confirmation": "ERASE"}


def state(request):
    request.refresh_from_db()
    return request.state


def doubt(request):
    [known] = [known for known in known_by(request, subjects_of(request)) if known.doubt]
    return known.id


@pytest.mark.parametrize("wrong", [{"confirmation": ""}, {"confirmation": "yes"}, {"identity_check": " "}])
def test_nothing_is_approved_without_both_answers(filed, desk, wrong):
    assert "Nothing was approved" in words(desk.post(at("approve", filed), ANSWERS | wrong))
    assert state(filed) == "accepted"
    desk.post(at("approve", filed), ANSWERS)
    assert state(filed) == "blocked"


def test_a_namesake_who_appears_after_the_page_was_read_stops_the_approval(filed, desk):
    assert "to decide" not in words(desk.get(at("approve", filed)))
    namesake()
    assert "Decide this one" in words(desk.post(at("approve", filed), ANSWERS))
    assert state(filed) == "accepted"


@pytest.mark.parametrize(("answer", "notes"), [("leave", [SHARED_TEXT]), ("theirs", [])])
def test_the_decision_on_a_shared_name_is_carried_out(filed, desk, answer, notes):
    namesake()
    desk.post(at("approve", filed), ANSWERS | {doubt(filed): answer})
    finished(filed)
    assert values("account:borealis", "note") == notes
    assert values("person:p2", "name") == ["Ana Silva"]


def test_counting_again_follows_the_decisions_and_approves_nothing(filed, desk):
    namesake()
    pages = [desk.post(at("approve", filed), ANSWERS | {doubt(filed): it, "recount": ""}) for it in ("leave", "theirs")]
    assert "in other records 1 " in words(pages[0])
    assert "in other records 3 " in words(pages[1])
    assert state(filed) == "accepted"


def test_the_filer_is_told_who_must_approve(person, desk, second_officer):
    desk.post(at("file_for", person.id), {"kind": "person", "received_on": "2025-03-31"})
    request = Request.objects.get()
    page = words(desk.get(at("approve", request)))
    assert "Ask Osei Boateng" in page
    assert "Erase this person" not in page
    assert desk.post(at("approve", request), ANSWERS).status_code == 403
    assert state(request) == "accepted"


def test_a_restricted_person_can_be_erased_without_being_shown(person, desk, officer):
    restriction = restrict(by=officer, subject=ANA)
    desk.post(at("act", restriction, "erase"), {"received_on": "2025-03-31"})
    request = Request.objects.get(kind="person")
    page = words(desk.get(at("approve", request)))
    assert "Their facts 5" in page
    assert "Silva" not in page and ADDRESS not in page
    desk.post(at("approve", request), ANSWERS)
    finished(request)


def test_what_another_request_blocks_is_not_among_the_texts_to_decide(filed, desk, officer):
    namesake()
    describe("person:bo", name="Bo Ekwall", note="Had lunch with Ana Silva")
    say("account:borealis", "note", "Bo Ekwall introduced Ana Silva")
    assert "Had lunch" in words(desk.get(at("approve", filed)))
    restrict(by=officer, subject="person:bo")
    page = words(desk.get(at("approve", filed)))
    assert SHARED_TEXT in page
    assert "Had lunch" not in page and "Ekwall" not in page


def test_a_request_by_name_alone_warns_that_the_record_of_that_name_stays(person, desk, agent):
    by_name, by_key = file_erasure(by=agent, name="Ana Silva"), file_erasure(by=agent, subject=ANA)
    assert "Approving leaves that record in place" in words(desk.get(at("approve", by_name)))
    assert "Approving leaves that record in place" not in words(desk.get(at("approve", by_key)))


def test_their_own_request_is_counted_once_and_its_notes_lose_their_name(filed, desk):
    desk.post(at("act", filed, "extend"), {"months": 1, "reason": "Ana Silva has many records"})
    desk.post(at("approve", filed), ANSWERS)
    assert finished(filed).removed["Privacy requests"] == 1
    assert (filed.reason, filed.extension_reason) == ("", "[removed] has many records")
