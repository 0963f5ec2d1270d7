import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from access.models import AuditEntry
from claims.intake import SentClaim, submit_claims
from erasure import progress
from erasure.approval import approve, restrict
from erasure.desk.casework import recipients_of
from erasure.desk.views.actions import ACTIONS
from erasure.models import Request
from erasure.requests import file_erasure
from gate.errors import NotFound
from tests.desk import ADDRESS, ANA, at, namesake, words
from tests.erasing import approved, erase, finished, purged, tables_holding
from tests.facts import describe, values

HTMX = {"HX-Request": "true"}


def do(client, request, action, **fields):
    return words(client.post(at("act", request, action), fields, follow=True))


def test_who_may_follow_and_who_may_act(filed, agent, second_agent, auditor, signed_in):
    filer, stranger, reader = map(signed_in, (agent, second_agent, auditor))
    for client in (filer, reader):
        assert filed.reference in words(client.get(at("queue")))
        assert "Review and approve" not in words(client.get(at("request", filed)))
    assert filed.reference not in words(stranger.get(at("queue")))
    for url in (at("request", filed), at("progress", filed)):
        assert stranger.get(url).status_code == 403
    for name in ACTIONS:
        for client in (stranger, reader) if name in ("withdraw", "identity") else (stranger, reader, filer):
            assert client.post(at("act", filed, name), {"ground": "No"}).status_code == 403
    assert "has been withdrawn" in do(filer, filed, "withdraw", ground="Filed twice")


@pytest.mark.parametrize("has_namesake", [False, True])
def test_no_page_of_the_desk_names_a_blocked_person(filed, desk, officer, has_namesake):
    if has_namesake:  # Their name is then kept, so the gate does not cut it out of texts.
        namesake()
    else:
        do(desk, filed, "extend", months=1, reason="Ana Silva has many records")
    assert "Ana Silva" in words(desk.get(at("queue")))
    approve(request_id=filed.id, by=officer, identity_check=f"Wrote from {ADDRESS}")
    urls = [at("queue"), at("act", filed, "hold"), *(at(it, filed) for it in ("request", "progress", "export_request"))]
    for url in urls:
        page = desk.get(url)
        assert page.status_code == 200
        assert not any(text in words(page).lower() for text in ("silva", "ana wrote"))


def test_a_rejection_needs_a_ground_which_the_reply_quotes(filed, desk):
    assert "required" in do(desk, filed, "reject", ground="")
    assert "not to act" in (page := do(desk, filed, "reject", ground="<b>Unpaid</b> invoice"))
    assert "The reason: <b>Unpaid</b> invoice" in page
    assert desk.post(at("act", filed, "reject"), {"ground": "Again"}).status_code == 409
    assert values(ANA, "name") == ["Ana Silva"]


def test_a_hold_pauses_and_a_reply_about_it_is_not_the_final_reply(person, desk, officer):
    request = approved(ANA, officer)
    assert desk.post(at("replied", request)).status_code == 409
    assert "We may not delete it yet, for this reason: Case 12" in do(desk, request, "hold", ground="Case 12")
    assert "Mark as sent" not in words(desk.post(at("replied", request), follow=True))
    progress.run_purge(request.id)
    assert tables_holding(ADDRESS)
    do(desk, request, "release")
    finished(request)
    assert "Reply not sent" in words(desk.get(at("queue"), {"list": "closed"}))
    desk.post(at("replied", request))
    assert "Reply not sent" not in words(desk.get(at("queue"), {"list": "closed"}))


def test_a_restriction_blocks_and_is_lifted(person, desk):
    desk.post(at("file_for", person.id), {"kind": "restriction", "received_on": "2025-03-31"})
    request = Request.objects.get()
    page = words(desk.post(at("approve", request), {"identity_check": ""}, follow=True))
    assert "It has not been deleted" in page
    assert "The source “crm”" in page
    with pytest.raises(NotFound):
        values(ANA, "name")
    assert "overdue" not in words(desk.get(at("queue"), {"list": "restricted"}))
    assert "in use again" in do(desk, request, "lift-restriction", ground="They agreed")
    assert values(ANA, "name") == ["Ana Silva"]


def test_polling_swaps_only_on_a_change_and_ends_with_the_receipt(person, desk, officer):
    request = approved(ANA, officer)
    page = desk.get(at("request", request))
    assert b'<noscript><meta http-equiv="refresh"' in page.content
    seen = {"seen": page.context["seen"]}
    assert desk.get(at("progress", request), seen, headers=HTMX).status_code == 204
    purged(request)
    assert "Their facts 5" in words(desk.get(at("progress", request), seen, headers=HTMX))
    finished(request)
    assert desk.get(at("progress", request), seen, headers=HTMX).headers["HX-Refresh"] == "true"
    assert b"http-equiv" not in desk.get(at("request", request)).content


def test_a_scrub_that_waits_for_the_night_can_be_asked_for(person, desk, officer, settings, monkeypatch):
    settings.SCRUB_HOURS = []
    monkeypatch.setattr(progress, "LONGEST_DAYTIME_LOCK", 0)
    request = approved(ANA, officer)
    progress.run_purge(request.id)
    progress.run_scrub()
    assert "Scrub now" in words(desk.get(at("request", request)))
    assert "Asked for" in words(desk.post(at("scrub_now", request), follow=True))
    assert Request.objects.get().scrub_asked


def test_a_source_that_still_sends_them_is_listed_until_they_may_return(person, desk, officer):
    request = erase(ANA, officer)
    sent = [SentClaim(subject=ANA, predicate="name", value="Ana Silva", source="nightly")]
    assert submit_claims(sent, by=None)["tombstoned"] == 1
    assert f"nightly {request.reference} 1×" in words(desk.get(at("sources")))
    assert "nightly refused 1×" in words(desk.get(at("request", request)))
    do(desk, request, "lift-tombstones", ground="Signed up again")
    assert submit_claims(sent, by=None)["added"] == 1
    assert "Allowed again" in words(desk.get(at("sources")))


def test_recipients_are_listed_added_and_ticked_off(person, desk, officer):
    request = approved(ANA, officer)
    do(desk, request, "recipient", name="The reseller of Ana Silva")
    assert "already on the list" in do(desk, request, "recipient", name="the reseller of ana silva")
    recipients = recipients_of(finished(request))
    assert len(recipients) == 3  # two sources, and the reseller
    desk.post(at("notified", request), {"recipient": next(iter(recipients))})
    assert [one.notified_by for one in recipients_of(request).values()] == [officer, None, None]
    assert desk.post(at("notified", request), {"recipient": "other"}).status_code == 404
    assert tables_holding("silva") == set()


def test_a_receipt_is_found_by_an_address_that_is_stored_nowhere(person, officer, auditor, signed_in):
    request, reader = erase(ANA, officer), signed_in(auditor)
    for text in (ADDRESS.upper(), request.reference.lower()):
        assert at("receipt", request) in reader.post(at("find"), {"text": text}).content.decode()
    assert "No request matches" in words(reader.post(at("find"), {"text": "other@acme.example"}))
    assert "Give an e-mail address" in words(reader.post(at("find"), {"text": "Ana Silva"}))
    assert AuditEntry.objects.filter(action="erasure.searched", by=auditor).count() == 3
    assert tables_holding(ADDRESS) == set()


def test_the_queue_asks_no_more_of_the_database_as_it_grows(filed, desk, officer):
    def queries():
        desk.get(at("queue"))
        with CaptureQueriesContext(connection) as made:
            desk.get(at("queue"))
        return len(made)

    few = queries()
    for number in range(8):
        describe(f"person:{number}x", name=f"Someone Else{number}")
        file_erasure(by=officer, subject=f"person:{number}x")
    assert queries() == few


def test_an_unknown_list_or_action_is_refused(person, desk, officer):
    assert desk.get(at("queue"), {"list": "all"}).status_code == 400
    assert desk.get(at("act", restrict(by=officer, subject=ANA), "approve")).status_code == 404
