import io

import pytest
from pypdf import PdfReader

from access.installation import change_installation
from access.models import AuditEntry
from erasure import hooks
from erasure.approval import restrict
from erasure.models import Receipt, Request
from erasure.requests import file_erasure
from gate.errors import Refused
from gate.signing import check_document
from knowledge.documents.publishing import add_version
from tests.desk import ADDRESS, ANA, SHARED_TEXT, at, namesake, words
from tests.erasing import approved, erase, purged
from tests.facts import ACME, decide, describe, say, when

RECEIPTS = ("receipt", "receipt_pdf", "receipt_json")


def test_there_is_no_receipt_in_any_form_before_verification(person, desk, officer):
    request = purged(approved(ANA, officer))
    assert [desk.get(at(route, request)).status_code for route in RECEIPTS] == [404] * 3


def test_any_changed_byte_of_the_download_fails(person, desk, officer):
    file, key = desk.get(at("receipt_json", erase(ANA, officer))).content, desk.get(at("receipt_key")).content
    assert check_document(file, key_pem=key)["type"] == "receipt"
    for index in range(0, len(file), 7):
        with pytest.raises(Refused):
            check_document(file[:index] + bytes([file[index] ^ 1]) + file[index + 1 :], key_pem=key)


def test_a_receipt_that_was_edited_in_the_database_is_not_shown(person, desk, officer):
    request = erase(ANA, officer)
    Receipt.objects.update(document=request.receipt.document | {"retained_copies": []})
    for route in ("receipt", "receipt_pdf"):
        assert "it was changed" in words(desk.get(at(route, request)))


@pytest.mark.parametrize("backups", [1, 120])
def test_the_pdf_is_one_sheet_with_everything_on_it(person, desk, officer, monkeypatch, backups):
    copies = [hooks.RetainedCopy(f"Backup {number}", "It is older.") for number in range(backups)]
    monkeypatch.setattr(hooks, "retained_copies", [lambda request: copies])
    change_installation(by=None, organisation="Müller <b> & Söhne")
    request = erase(ANA, officer)
    [sheet] = PdfReader(io.BytesIO(desk.get(at("receipt_pdf", request)).content)).pages
    for text in (" ".join(sheet.extract_text().split()), words(desk.get(at("receipt", request)))):
        expected = [request.reference, "Müller <b> & Söhne", copies[-1].what, "only privacy officer", "source “crm”"]
        assert [part for part in expected if part not in text] == []
        assert "silva" not in text.lower()


def exported(desk, url):
    return {part["title"]: part["rows"] for part in desk.post(url, {"format": "json"}).json()["sections"]}


def test_an_export_has_the_past_the_suppressed_and_the_mentions(person, desk, officer):
    say(ANA, "title", "CTO <script>")
    decide("suppress", ANA, "phone", "+1 415 555 0134", by=officer, reason="An old desk phone")
    sections = exported(desk, at("export_person", person.id))
    assert {"Head of IT", "CTO <script>", ADDRESS} <= {row["value"] for row in sections["Their facts"]}
    assert "Head of IT" not in {row["value"] for row in sections["What holds today"]}
    assert sections["Decisions on their facts"][0]["reason"] == "An old desk phone"
    assert {(row["record"], row["value"]) for row in sections["Facts and decisions in other records"]} == {
        ("Acme Corp", "Ana Silva"),
        ("Acme Corp", "Ana Silva asked for single sign-on"),
    }
    readable = desk.post(at("export_person", person.id), {"format": "html"})
    assert b"CTO &lt;script&gt;" in readable.content
    assert "silva" not in readable.headers["Content-Disposition"].lower()
    assert AuditEntry.objects.filter(action="person.exported", by=officer, subject_id=person.id).count() == 2
    assert any("export of all" in line for line in erase(ANA, officer).receipt.document["unresolved_scope"])


def test_an_export_holds_nothing_of_a_namesake_or_of_someone_blocked(person, desk, officer):
    namesake()
    describe("person:bo", name="Bo Ekwall", note=f"Had lunch with {ADDRESS}")
    say(ACME, "note", f"Bo Ekwall forwarded {ADDRESS}")
    assert "Had lunch" in str(exported(desk, at("export_person", person.id)))
    restrict(by=officer, subject="person:bo")
    everything = str(exported(desk, at("export_person", person.id)))
    assert [text for text in (SHARED_TEXT, "borealis", "Ekwall", "Had lunch") if text in everything] == []


def test_someone_without_a_record_is_exported_from_their_request(person, desk, officer):
    say(ACME, "note", "Cy Dunmore called")
    assert "Cy Dunmore called" in str(exported(desk, at("export_request", file_erasure(by=officer, name="Cy Dunmore"))))


def test_a_blocked_person_cannot_be_exported(filed, person, desk, officer):
    restrict(by=officer, subject=ANA)
    assert desk.post(at("export_person", person.id)).status_code == 404
    assert desk.post(at("export_request", filed)).status_code == 409


def test_a_shared_name_is_searched_for_only_when_asked(person, desk):
    namesake()
    url = at("export_person", person.id)
    assert "single sign-on" not in words(desk.post(url))
    wider = words(desk.post(url, {"with_shared": "on"}))
    assert "single sign-on" in wider
    assert "asilva@borealis.example" not in wider


def test_a_document_is_exported_until_its_removal_is_approved(person, desk, officer):
    text, url = "Ana Silva gave the keynote.", at("export_person", person.id)
    version = add_version(key="m", title="Minutes with Ana Silva", text=text, valid_from=when("2025-01-01"), by=None)
    assert text in words(desk.post(url))
    desk.post(at("remove", "document", version.document_id), {"reason": "Not ours to keep"})
    removal = Request.objects.get()
    assert "Minutes with Ana Silva" in words(desk.get(at("approve", removal)))
    desk.post(at("approve", removal), {"confirmation": "REMOVE"})
    for page in (desk.post(url), desk.get(at("request", removal)), desk.get(at("queue"))):
        assert "keynote" not in words(page) and "Minutes" not in words(page)


def test_an_export_gives_their_request_but_nothing_of_a_session(filed, person, desk):
    session = desk.session
    session["flash"] = "Saved Ana Silva"
    session.save()
    sections = exported(desk, at("export_person", person.id))
    assert sections["Privacy requests"][0]["reason"] == "Ana wrote to us"
    assert sections["Browser sessions"] == [{"entries_without_a_text_of_their_own": 1}]
