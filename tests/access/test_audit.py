import csv
import hashlib
import io
import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from access import chain, log
from access.audit import audit, chain_head, logged_last, start_segment
from access.chain import chain_state, verify_chain, watch_chain
from access.models import AuditEntry, ChainCheck


@pytest.fixture(autouse=True)
def no_hooks(monkeypatch):
    monkeypatch.setattr(chain, "anchor_sources", [])
    monkeypatch.setattr(log, "subject_namers", [])


@pytest.fixture
def five_entries(agent):
    for number in range(1, 6):
        audit("fact.ended", by=agent, subject_id=number, decision=number, at=timezone.now(), run=uuid.uuid4())


def as_database_owner(statement):
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")
        cursor.execute(statement)
        cursor.execute("SET LOCAL session_replication_role = origin")


@pytest.mark.parametrize(
    ("action", "details"),
    [("fact.ended", {"value": "Pro"}), ("fact.ended", {"subject_id": "ben"}), ("Ben left", {}), ("a.b", {"Ben O": 1})],
)
def test_it_holds_no_text(db, action, details):
    with pytest.raises((TypeError, ValueError)):
        audit(action, by=None, **details)
    assert not AuditEntry.objects.exists()


@pytest.mark.parametrize("statement", ["UPDATE {} SET by_id = NULL", "DELETE FROM {}", "TRUNCATE {}"])
def test_the_database_refuses_changes(five_entries, statement):
    with pytest.raises(IntegrityError, match="append-only"), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(statement.format("access_auditentry"))


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE {} SET by_id = NULL",
        "UPDATE {} SET subject_id = 99",
        "UPDATE {} SET action = 'fact.settled'",
        "UPDATE {} SET at = at + interval '1 microsecond'",
        "UPDATE {} SET ids = ids - 'decision'",
        "DELETE FROM {}",
    ],
)
def test_any_change_shows(five_entries, change, capsys):
    call_command("verify-log")
    assert "intact: 5 entries" in capsys.readouterr().out
    as_database_owner(change.format("access_auditentry") + " WHERE position = 3")
    with pytest.raises(CommandError, match="entry 3 was changed or removed"):
        call_command("verify-log")


def test_a_cut_tail_shows_against_the_last_check_and_keeps_showing(five_entries):
    verify_chain()
    as_database_owner("DELETE FROM access_auditentry WHERE position > 3")
    assert chain_state().broken_at
    assert verify_chain().broken_at == verify_chain().broken_at == 4


def test_a_cut_tail_shows_against_an_anchor_unless_a_restore_explains_it(five_entries):
    head = chain_head()
    chain.anchor_sources.append(lambda: [head])
    as_database_owner("DELETE FROM access_auditentry WHERE position > 3")
    assert verify_chain().broken_at == 4
    start_segment(after=head)
    audit("user.signed_in", by=None)
    assert verify_chain().broken_at is None
    assert chain_head().segment == 2


def test_the_watcher_keeps_up_and_tells_auditors_of_a_break(five_entries, auditor):
    watch_chain()
    audit("user.signed_in", by=auditor)
    watch_chain()
    assert ChainCheck.objects.get().position == 6 and not auditor.notices.exists()
    as_database_owner("UPDATE access_auditentry SET subject_id = 99 WHERE position = 2")
    ChainCheck.objects.update(at=timezone.now() - timedelta(days=2))
    watch_chain()
    assert "broken" in auditor.notices.get().text


def test_writers_at_once_make_one_chain(transactional_db):
    def write(_):
        for _ in range(20):
            audit("user.signed_in", by=None)
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    state = verify_chain()
    assert (state.intact_through, state.broken_at) == (80, None)


def test_the_page_reads_as_sentences(five_entries, agent, admin, auditor, signed_in):
    log.subject_namers.append(lambda ids: {2: log.SubjectLink("Acme <Corp>", "/accounts/2/")})
    audit("user.deactivated", by=admin, user=agent.pk)
    response = signed_in(auditor).get("/audit/")
    sentences = [f"{line.actor} {line.deed}" for line in response.context["lines"]]
    assert sentences[:2] == ["Adaeze Moreau deactivated Dana Whitlock", "Dana Whitlock ended a fact for"]
    assert '<a href="/accounts/2/">Acme &lt;Corp&gt;</a>' in response.text
    assert "The chain is intact" in response.text


def test_the_page_shows_a_break(five_entries, auditor, signed_in):
    as_database_owner("UPDATE access_auditentry SET subject_id = 99 WHERE position = 2")
    assert "broken at entry 2" in signed_in(auditor).get("/audit/").text


def test_filters(five_entries, admin, auditor, signed_in):
    audit("user.signed_in", by=admin)
    client, today = signed_in(auditor), timezone.localdate(AuditEntry.objects.last().at)

    def shown(**filters):
        return [entry.position for entry in client.get("/audit/", filters).context["page"]]

    assert shown(by=admin.pk) == shown(action="user.signed_in") == [6]
    assert shown(subject=4, action="fact.ended") == [4]
    assert shown(since=today, until=today)[0] == 6
    assert shown(since=today + timedelta(days=1)) == shown(until=today - timedelta(days=2)) == []
    for wrong in ({"until": "9999-12-31"}, {"subject": "x"}, {"subject": 10**30}, {"by": 10**30}, {"format": "pdf"}):
        assert client.get("/audit/", wrong).status_code == 400


def test_queries_do_not_grow_with_the_log(five_entries, agent, auditor, signed_in, django_assert_max_num_queries):
    client = signed_in(auditor)
    with CaptureQueriesContext(connection) as few:
        client.get("/audit/")
    count = len(few)
    for number in range(60):
        audit("token.created", by=agent, user=auditor.pk, subject_id=number)
    with django_assert_max_num_queries(count):
        client.get("/audit/")


def test_an_export_can_be_checked_without_claimbook_and_is_itself_logged(five_entries, auditor, signed_in):
    text = signed_in(auditor).get("/audit/", {"format": "csv"}).getvalue().decode("utf-8-sig")
    digest = bytes(32)
    for row in csv.DictReader(io.StringIO(text)):
        numbers = {name: int(row[name]) for name in ("segment", "position", "by_id", "subject_id")}
        content = [numbers["segment"], numbers["position"], row["at"], row["action"], numbers["by_id"]]
        content += [numbers["subject_id"], json.loads(row["ids"])]
        digest = hashlib.sha256(digest + json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).digest()
    assert digest == AuditEntry.objects.get(position=5).digest
    assert AuditEntry.objects.last().action == "audit_log.exported"


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("kept", "logged"), [(True, ["other.done", "first.done", "next.done"]), (False, ["other.done"])]
)
def test_a_transaction_that_logs_last_keeps_no_other_writer_waiting(kept, logged):
    def other_writer():
        audit("other.done", by=None)
        connection.close()

    with ThreadPoolExecutor() as pool, logged_last():
        with logged_last():
            audit("first.done", by=None)
        pool.submit(other_writer).result(timeout=20)
        audit("next.done", by=None)
        transaction.set_rollback(not kept)
    assert list(AuditEntry.objects.order_by("position").values_list("action", flat=True)) == logged
