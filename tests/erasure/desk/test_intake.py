import pytest

from claims.built_in import BuiltIn
from claims.models import Claim, Subject
from erasure.approval import approve, restrict
from erasure.models import Request
from gate.screen import fact_id
from imports.files import import_file
from imports.mapping import CLAIM_ROWS
from imports.models import Import
from tests.desk import ADDRESS, ANA, at, namesake, words
from tests.erasing import finished, tables_holding
from tests.facts import ACME, say, values

FORM = {"kind": "person", "received_on": "2025-03-31"}


def test_a_name_that_two_people_have_asks_which(person, desk):
    other = namesake()
    asked = desk.post(at("new"), FORM | {"name": "ANA  silva"})
    assert ADDRESS in words(asked)
    assert "asilva@borealis.example" in words(asked)
    assert not Request.objects.exists()

    desk.post(at("new"), FORM | {"name": "ANA  silva", "matched": "", "subject": other.id})
    assert Request.objects.get().about_id == other.id


def test_only_a_record_that_matched_can_be_chosen(person, desk):
    account = Subject.objects.get(key=ACME)
    reply = desk.post(at("new"), FORM | {"email": ADDRESS, "matched": "", "subject": account.id})
    assert "Select a valid choice" in words(reply)
    assert not Request.objects.exists()


def test_a_record_that_was_passed_over_is_never_linked(person, desk):
    passed_over = FORM | {"name": "Ana Silva", "matched": "", "subject": 0}
    assert "belongs to one person's record" in words(desk.post(at("new"), passed_over | {"email": ADDRESS}))
    desk.post(at("new"), passed_over)
    assert Request.objects.get().about_id is None


def test_a_blocked_person_is_not_offered(person, officer, agent, signed_in):
    namesake()
    restrict(by=officer, subject=ANA)
    asked = words(signed_in(agent).post(at("new"), FORM | {"name": "Ana Silva"}))
    assert "asilva@borealis.example" in asked
    assert ADDRESS not in asked


def test_someone_we_hold_nothing_on_gets_a_receipt_and_a_reply_that_says_so(person, desk, officer):
    desk.post(at("new"), FORM | {"email": "nobody@else.example", "identity_check": "Wrote from that address"})
    request = finished(approve(request_id=Request.objects.get().id, by=officer))
    assert "found nothing that we could identify as yours" in words(desk.get(at("request", request)))
    assert tables_holding("nobody@else.example") == set()


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({}, "Say who the request is about"),
        ({"email": "not an address"}, "Enter a valid email address"),
        ({"name": "Bo Ek", "received_on": "2999-01-01"}, "in the future"),
        ({"name": "Bo Ek", "received_on": "0025-01-01"}, "Give the year in full"),
        ({"name": "Bo\0Ek"}, "Null characters"),
        ({"name": "x" * 255}, "at most 254"),
    ],
)
def test_bad_intake_names_its_cause(desk, typed, cause):
    assert cause in words(desk.post(at("new"), FORM | typed))
    assert not Request.objects.exists()


def test_an_agent_files_from_a_record_once(person, agent, signed_in):
    client = signed_in(agent)
    assert "due on 30 Apr 2025" in words(client.post(at("file_for", person.id), FORM, follow=True))
    assert "already an open request" in words(client.post(at("file_for", person.id), FORM))
    assert client.get(at("file_for", Subject.objects.get(key=ACME).id)).status_code == 404


def test_one_value_is_removed_without_ever_standing_in_a_url(person, desk, officer):
    say(ACME, "note", "Card 4111 1111")
    page = at("remove_value", Subject.objects.get(key=ACME).id, BuiltIn.NOTE.value)
    assert "Card 4111 1111" in words(desk.get(page))
    desk.post(page, {"value": fact_id("card 4111 1111"), "reason": "A card number"})
    request = Request.objects.get()
    assert "Card 4111 1111" in words(desk.get(at("approve", request)))

    desk.post(at("approve", request), {"confirmation": "remove"})
    for url in (page, at("request", request), at("queue")):
        assert "4111 1111" not in words(desk.get(url))
    finished(request)
    assert tables_holding("4111 1111") == set()
    assert values(ACME, "note") == ["Ana Silva asked for single sign-on"]
    assert "Removal receipt" in words(desk.get(at("receipt", request)))


def test_an_import_is_removed_through_the_same_queue(person, desk, tmp_path):
    (file := tmp_path / "stray.csv").write_text("subject,predicate,value\naccount:stray,name,Stray Ltd\n")
    import_file(file, mapping=CLAIM_ROWS, source="crm")
    imported = Import.objects.get()
    desk.post(at("remove_import", imported.pk), {"reason": "The wrong file"})
    assert f"Import {imported.pk}" in words(desk.get(at("queue")))
    assert "stray.csv" in words(desk.get(at("approve", Request.objects.get())))
    desk.post(at("approve", Request.objects.get()), {"confirmation": "REMOVE"})
    finished(Request.objects.get())
    assert not Claim.objects.filter(import_id=imported.pk).exists()
    assert desk.get(at("remove_import", imported.pk)).status_code == 404
    assert desk.get(at("remove", "teapot", 1)).status_code == 404
