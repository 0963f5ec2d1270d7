"""Outside stores in a whole erasure, and on its receipt."""

from datetime import date, timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from erasure.models import Receipt, Request
from erasure.reach import Choices
from erasure.stores import webhook as webhook_module
from erasure.stores.configuring import remove_store
from erasure.stores.statements import record_statement
from gate.errors import Conflict, Forbidden, Refused
from gate.screen import current_screen
from gate.shelf import current_shelf
from gate.terms import Term
from tests.erasing import approved, erase, failures, finished, purged, tables_holding, verified
from tests.facts import describe

ADDRESS = "ana.jennings@acme.example"


def attempt(request):
    return verified(purged(request))


def results(request, store):
    return [check["result"] for check in request.receipt.document["checks"] if check["name"] == store.check_name]


def state(request, store, by, text="Shredded", **details):
    record_statement(request_id=request.id, store_id=store.id, by=by, text=text, **{"retained": False} | details)


def test_every_store_is_on_the_receipt(ana, officer, webhook, other_system, add_bucket, s3_server, bucket):
    other_system.addresses = [ADDRESS, "bo@acme.example"]
    s3_server.client.put_object(Bucket=bucket, Key=f"people/{ADDRESS}/cv", Body=b"cv")
    archive = add_bucket()
    request = erase("person:ana", officer)
    assert results(request, webhook) == results(request, archive) == ["passed", "passed"]
    assert (other_system.addresses, s3_server.versions(bucket)) == (["bo@acme.example"], [])
    assert tables_holding("jennings") == set()


def test_a_timeout_is_named_and_a_retry_gives_one_receipt(ana, officer, webhook, other_system, monkeypatch):
    other_system.awake.clear()
    with monkeypatch.context() as patch:
        patch.setattr(webhook_module, "TIMEOUT", 0.1)
        request = attempt(approved("person:ana", officer))
    assert (request.state, Receipt.objects.count()) == ("incomplete", 0)
    assert failures(request) == {webhook.check_name: "It did not answer within 0.1 seconds."}
    assert "Helpdesk" in request.checks.filter(result="failed")[0].label
    assert ana.id in current_screen().subjects
    with pytest.raises(Conflict):  # Silence is not something that an officer can sign away.
        state(request, webhook, officer, retained=True)
    other_system.awake.set()
    verified(finished(request))
    assert Receipt.objects.count() == 1


def test_a_store_that_only_says_it_erased_gets_no_receipt(ana, officer, webhook, other_system):
    other_system.addresses, other_system.forgets = [ADDRESS], False
    request = attempt(approved("person:ana", officer))
    assert (request.state, list(failures(request))) == ("incomplete", [webhook.check_name])


def test_a_declining_store_holds_the_receipt_until_it_is_recorded(ana, officer, admin, webhook, other_system):
    other_system.declines = "Invoices are kept."
    request = attempt(attempt(approved("person:ana", officer)))
    assert (request.state, officer.notices.count()) == ("incomplete", 1)
    until = timezone.localdate() + timedelta(days=90)
    with pytest.raises(Forbidden):
        state(request, webhook, admin, retained=True)
    for mistake in ({"text": " "}, {"expires_on": date(2020, 1, 1)}):
        with pytest.raises(Refused):
            state(request, webhook, officer, retained=True, **mistake)
    state(request, webhook, officer, "Tax law covers Ana Jennings", retained=True, expires_on=until)
    copies = [copy for copy in finished(request).receipt.document["retained_copies"] if "Helpdesk" in copy["what"]]
    assert [(copy["ground"], copy["expires_on"]) for copy in copies] == [("Tax law covers [removed]", str(until))]
    assert results(request, webhook) == []


def test_a_manual_store_is_attested_and_not_verified(ana, officer, manual):
    request = attempt(approved("person:ana", officer))
    assert request.state == "incomplete"
    state(request, manual, officer)
    with pytest.raises(Conflict):
        state(request, manual, officer)
    assert results(finished(request), manual) == ["attested"]


def test_removing_a_store_does_not_drop_it_from_an_open_erasure(ana, officer, admin, webhook, other_system):
    request = approved("person:ana", officer)
    remove_store(store_id=webhook.id, by=admin)
    assert attempt(request).state == "incomplete"
    assert results(erase("person:bo", officer), webhook) == other_system.calls == []


def test_a_shared_identifier_is_never_sent(ana, officer, webhook, other_system):
    describe("person:ana-2", name="Ana Jennings")
    request = erase("person:ana", officer, choices=Choices({Term("name", "ana jennings").id: False}))
    assert {one["kind"] for call in other_system.calls for one in call["identifiers"]} == {"key", "email", "phone"}
    assert "left out" in request.checks.filter(name=webhook.check_name)[0].detail


def test_a_replay_keeps_what_the_stores_and_the_officer_said(ana, officer, manual, webhook, other_system):
    with transaction.atomic():
        request = attempt(approved("person:ana", officer))
        state(request, manual, officer, "Shredded by Bo Lindgren")
        assert "Bo Lindgren" in str(finished(request).receipt.document)
        assert b"Lindgren" not in current_shelf().read(f"stores/{request.id}")
        transaction.set_rollback(True)
    other_system.calls.clear()
    current_screen()
    request = finished(Request.objects.get())
    assert (results(request, manual), results(request, webhook), other_system.calls) == (["attested"], ["passed"], [])
    assert "not again after the restore" in request.checks.get(name=webhook.check_name).detail
