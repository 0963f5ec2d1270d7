import threading
from concurrent.futures import ThreadPoolExecutor

from django.db import connection, transaction

from claims.intake import SentClaim, submit_claims
from erasure.approval import lift_tombstones
from gate.database import fetch
from gate.models import Refusal
from gate.screen import admit_write
from tests.erasing import approved, erase, finished, purged, tables_holding
from tests.facts import ACME, describe, history_size, say, values
from tests.support.waiting import wait_for

ANA = "person:ana"


def test_the_same_address_in_capitals_under_a_new_key_is_refused_and_counted(ana, officer):
    request = erase(ANA, officer)
    row = [
        ("person:new", "email", "ANA.JENNINGS@ACME.EXAMPLE"),
        ("person:new", "name", "Ana Jennings"),
        (ACME, "seats", 7),
    ]
    reply = submit_claims([SentClaim(subject=s, predicate=p, value=v, source="sync") for s, p, v in row], by=None)
    assert (reply["tombstoned"], reply["added"]) == (2, 1)
    assert list(Refusal.objects.values_list("source", "request", "count")) == [("sync", request.id, 2)]
    assert tables_holding("jennings", "person:new") == set()


def test_a_replay_of_their_key_their_record_or_a_removed_fact_stores_nothing(ana, officer):
    say(ANA, "title", "CTO", record="003A")
    say(ACME, "note", "Ana Jennings called")
    erase(ANA, officer)
    size = history_size()
    replies = [
        say(ANA, "title", "CTO"),
        say("person:rekeyed", "title", "CTO", record="003A"),
        say(ACME, "note", "ana jennings CALLED"),
        say(ACME, "champion", ANA),
    ]
    assert ([reply["tombstoned"] for reply in replies], history_size()) == ([1] * 4, size)


def test_their_addresses_are_cut_out_of_incoming_text_but_a_name_is_free_again(ana, officer):
    erase(ANA, officer)
    say(ACME, "note", "Try Ana.Jennings@acme.example, 2025-01-05 (415) 555-0134 or person:ana; else bo@acme.example")
    [note] = values(ACME, "note")
    assert note.replace("([", "[") == "Try [removed], 2025-01-05 [removed] or [removed]; else bo@acme.example"
    assert say("person:namesake", "name", "Ana Jennings")["added"] == 1


def test_a_person_who_returns_can_be_stored_again(ana, officer):
    lift_tombstones(request_id=erase(ANA, officer).id, by=officer)
    describe(ANA, email="ana.jennings@acme.example")
    assert (values(ANA, "email"), values(ANA, "name")) == (["ana.jennings@acme.example"], [])


def test_a_write_that_names_them_between_the_purge_and_the_receipt_is_refused(ana, officer):
    request = purged(approved(ANA, officer))
    assert say("account:new", "note", "Ana Jennings again")["tombstoned"] == 1
    finished(request)


def test_an_approval_waits_for_a_write_that_was_already_admitted(transactional_db, ana, officer):
    admitted = threading.Event()

    def slow_writer():
        with transaction.atomic():
            admit_write()
            admitted.set()
            wait_for(lambda: fetch("SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"))
            say(ANA, "email", "late@acme.example")
        connection.close()

    writer = threading.Thread(target=slow_writer)
    writer.start()
    admitted.wait()
    request = approved(ANA, officer)
    writer.join()
    finished(request)
    assert tables_holding("late@") == set()
    assert say("person:new", "email", "late@acme.example")["tombstoned"] == 1


def test_two_writers_that_waited_for_an_approval_which_then_died_both_go_on(transactional_db, ana, officer):
    def write(account):
        try:
            return say(account, "note", "Ana Jennings called")["tombstoned"]
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        with transaction.atomic():
            approved(ANA, officer)
            refused = pool.map(write, ["account:one", "account:two"])
            wait_for(lambda: len(fetch("SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted")) == 2)
            transaction.set_rollback(True)  # The ledger keeps its event.
        assert list(refused) == [1, 1]
