"""A database that is behind the ledger. Rolling back a savepoint puts it there exactly as a restore does."""

import shutil
from contextlib import contextmanager

import pytest
from django.db import transaction

from access.audit import audit
from access.chain import verify_chain
from claims.built_in import BuiltIn
from claims.models import Subject
from erasure.anchors import anchor_head
from erasure.approval import approve, hold, lift_restriction, lift_tombstones, restrict
from erasure.models import Request
from erasure.progress import run_purge
from erasure.requests import file_removal, file_value_removal
from gate.errors import NotFound, Unavailable
from gate.keys import destroy_request_key, reload_keys
from gate.ledger import mark_changed
from gate.screen import current_screen
from tests.erasing import approved, erase, finished, purged, tables_holding
from tests.erasure.test_removal import as_import
from tests.facts import ACME, describe, say, values

ANA = "person:ana"


@contextmanager
def then_restored():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def assert_erased_again(request):
    with pytest.raises(NotFound):
        values(ANA, "name")
    receipt = finished(Request.objects.get(id=request.id)).receipt.document
    assert receipt["reference"] == request.reference
    assert receipt["replayed_from_ledger_at"]
    assert tables_holding("jennings", "555_0134", "5550134") == set()
    assert values("person:bo", "name") == ["Bo Lindgren"]
    assert say("person:new", "email", "ana.jennings@acme.example")["tombstoned"] == 1


def test_a_backup_from_before_the_request(ana, officer):
    say(ACME, "note", "Ana Jennings called")
    with then_restored():
        request = erase(ANA, officer)
    assert tables_holding("jennings")
    assert values(ACME, "note") == []
    assert_erased_again(request)


@pytest.mark.parametrize("step", [lambda request: request, purged])
def test_a_backup_from_the_middle_of_the_erasure_whose_key_is_now_destroyed(ana, officer, step):
    request = step(approved(ANA, officer))
    with then_restored():
        finished(request)
    assert_erased_again(request)


def test_a_backup_older_than_their_record_that_gave_their_id_to_someone_else(db, officer):
    describe("person:bo", name="Bo Lindgren")
    notes = ["Lead: ANA JENNINGS.", "Ring 415-555-0134", "Mail ana.jennings@acme.example", "Likes tea"]
    describe(ACME, note=notes)
    with then_restored():
        ana = describe(ANA, name="Ana Jennings", email="ana.jennings@acme.example", phone="+1 415 555 0134")
        request = erase(ANA, officer)
    Subject.objects.create(
        id=ana.id, key="person:cy", kind="person", created_at=ana.created_at, stamped_at=ana.stamped_at
    )
    say("person:cy", "name", "Cy")
    assert values(ACME, "note") == ["Likes tea"]
    assert_erased_again(request)
    assert values("person:cy", "name") == ["Cy"]


def test_a_lost_request_key_is_made_good_from_the_hashes(ana, officer):
    say(ACME, "note", "Ana Jennings called")
    request = approved(ANA, officer)
    destroy_request_key(request.id)
    mark_changed()
    assert values(ACME, "note") == []
    assert_erased_again(request)


def test_the_officers_decisions_are_replayed(ana, officer):
    say(ACME, "note", "Ana Jennings the chef")
    with then_restored():
        describe("person:other", name="Ana Jennings")
        request = erase(ANA, officer)
    current_screen()
    finished(Request.objects.get(id=request.id))
    assert values(ACME, "note") == ["Ana Jennings the chef"]


def test_holds_restrictions_and_lifts_are_replayed(ana, officer):
    describe("person:cy", name="Cy Young")
    describe("person:di", name="Di Prince")
    with then_restored():
        held = hold(request_id=approved(ANA, officer).id, by=officer, ground="Litigation")
        lift_restriction(request_id=restrict(by=officer, subject="person:bo").id, by=officer)
        restrict(by=officer, subject="person:cy")
        returned = lift_tombstones(request_id=erase("person:di", officer).id, by=officer)
    run_purge(held.id)
    assert tables_holding("jennings")
    blocked = Subject.objects.filter(id__in=current_screen().subjects)
    assert set(blocked.values_list("key", flat=True)) == {ANA, "person:cy", "person:di"}
    finished(Request.objects.get(id=returned.id))
    assert say("person:di", "title", "CEO")["added"] == 1


def test_removals_are_replayed(ana, agent, officer):
    say(ACME, "note", "Hunter2")
    as_import(7, (ACME, "health", "Zzyzx"))
    with then_restored():
        value = file_value_removal(by=agent, subject=ACME, predicate_id=BuiltIn.NOTE, fact="hunter2")
        for request in (value, file_removal(by=agent, kind="import", thing_id=7)):
            finished(approve(request_id=request.id, by=officer))
    assert values(ACME, "note") == values(ACME, "health") == []
    for request in Request.objects.all():
        finished(request)
    assert tables_holding("hunter2", "zzyzx") == set()


@pytest.fixture
def ledger(ana, officer, settings, tmp_path):
    """A copy of the ledger after one erasure, which the installation now uses."""
    erase(ANA, officer)
    settings.LEDGER_DIR = shutil.copytree(settings.LEDGER_DIR, tmp_path / "ledger")
    assert values(ACME, "plan") == ["Pro"]
    return settings.LEDGER_DIR


def test_without_its_ledger_the_database_serves_nothing_until_it_is_brought(ledger, api, agent):
    ledger.rename(away := ledger.with_name("away"))
    reload_keys()
    for path, body in [("/read", {"subject": ACME}), ("/erasures", {"subject": "person:bo"})]:
        reply = api(agent).post(path, body)
        assert (reply.status_code, "Bring the ledger" in reply.json()["detail"]) == (503, True)
    assert not ledger.exists()
    away.rename(ledger)
    assert values(ACME, "plan") == ["Pro"]


def wrong_key(ledger):
    (ledger / "keys/master").write_text(f'{{"ledger": "{"0" * 32}", "secret": "{"0" * 64}"}}')


def older_copy(ledger):
    max((ledger / "events").iterdir()).unlink()


def gap(ledger):
    min((ledger / "events").iterdir()).unlink()


def forged_event(ledger):
    shutil.copy(min((ledger / "events").iterdir()), ledger / "events/000000000003")


@pytest.mark.parametrize("harm", [wrong_key, older_copy, gap, forged_event])
def test_a_wrong_or_damaged_ledger_is_refused(ledger, harm):
    harm(ledger)
    reload_keys()
    mark_changed()  # as in a process that has just started
    with pytest.raises(Unavailable, match="Bring"):
        values(ACME, "plan")


def test_an_anchored_head_shows_a_cut_tail_of_the_audit_log(ana):
    with then_restored():
        audit("something.done", by=None)
        anchor_head()
        assert verify_chain().broken_at is None
    assert verify_chain().broken_at
