"""Erasure in a real `claimbook up`: down to the bytes, and through kill -9 at every step. The tests share one home."""

import shutil
import threading
from contextlib import contextmanager, suppress

import psycopg
import pytest
import requests

from tests.support.installation import Installation
from tests.support.waiting import wait_for

CONTROL = "Wilhelmina Quarrington"

# Holds a step just before its commit, when all its work outside the database is already done.
PAUSES = """
    CREATE TABLE pauses (step text);
    CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        WHILE EXISTS (SELECT FROM pauses WHERE step = OLD.step) LOOP
            PERFORM set_config('application_name', 'paused ' || OLD.step, true), pg_sleep(0.02);
        END LOOP;
        RETURN NULL;
    END $$;
    CREATE CONSTRAINT TRIGGER pause AFTER UPDATE ON erasure_request INITIALLY DEFERRED
    FOR EACH ROW WHEN (OLD.step <> NEW.step) EXECUTE FUNCTION pause()
"""
CONVERSE = """
from access.models import User
from knowledge.answers.asking import ask
from knowledge.models import Conversation
user = User.objects.get(username="priya")
ask(question=input(), conversation=Conversation(user=user), by=user)
"""
APPROVAL = ""
STEPS = [APPROVAL, "purge", "scrub", "verify", "sign"]


class Office(Installation):
    def open(self):
        self.start()
        self.officer = self.token("priya", "privacy", "agent")
        self.sql(PAUSES)
        self.store("person:control", name=CONTROL)

    def sql(self, statement, *params):
        """Waits for a database that is starting again."""

        def attempt():
            with suppress(psycopg.OperationalError), self.connect() as connection:
                cursor = connection.execute(statement, params or None)
                return [cursor.fetchall() if cursor.description else []]

        return wait_for(attempt)[0]

    def call(self, path, body=None):
        """Waits for a web server that is starting again."""

        def attempt():
            with suppress(requests.ConnectionError):
                return [reply] if (reply := self.api(self.officer, path, body)).status_code < 500 else None

        return wait_for(attempt)[0]

    def store(self, subject, **facts):
        claims = [{"subject": subject, "predicate": name, "value": facts[name], "source": "crm"} for name in facts]
        assert self.call("/claims", {"claims": claims}).json()["added"] == len(claims)

    def person(self, surname):
        """Store someone with mentions elsewhere, and file their erasure. Returns its path."""
        key = f"person:{surname.lower()}"
        self.store(key, name=f"Ana {surname}", email=f"{surname}@acme.example", title="CTO")
        self.store(f"account:{len(surname)}", champion=key, note=f"ANA {surname.upper()} called")
        return "/erasures/" + self.call("/erasures", {"subject": key, "reason": f"{surname} wrote in"}).json()["id"]

    def write_about(self, surname):
        """Put them in a document, their own message, a colleague's reply, a proposal and a conversation."""
        name, address, words = f"Ana {surname}", f"{surname}@acme.example", "My narwhal is unwell."
        runbook = {"key": "runbook", "title": "Runbook", "text": f"Outages go to {name}.", "valid_from": "2024-01-01"}
        self.call("/documents", runbook).raise_for_status()
        reply = f"{name} is our champion for outages.\n\nOn 3 May 2024 10:00, {name} <{address}> wrote:\n> {words}"
        for author, text in ((address, words), ("bo@acme.example", reply)):
            self.call("/messages", {"author": author, "sent_at": "2024-05-04", "text": text}).raise_for_status()
        wait_for(lambda: self.sql("SELECT 1 FROM knowledge_proposal"), seconds=180)
        self.run("shell", "-c", CONVERSE, input=f"Has {name} a narwhal?")

    def approve(self, path):
        return self.api(self.officer, f"{path}/approve", {"identity_check": "Called back"})

    def await_receipt(self, path):
        wait_for(lambda: self.call(path).json()["state"] == "verified", seconds=180)
        return self.call(f"{path}/receipt").json()

    def files_holding(self, text):
        holding = set()
        for path in [self.log, *self.path.rglob("*")]:
            with suppress(FileNotFoundError):
                if path.is_file() and text.lower().encode() in path.read_bytes().lower():
                    holding.add(str(path.relative_to(self.path.parent)))
        return holding

    def file_of(self, table):
        return f"{self.path.name}/postgres/" + self.sql("SELECT pg_relation_filepath(%s)", table)[0][0]


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    office = Office(tmp_path_factory.mktemp("erasure") / "home")
    try:
        office.open()
        yield office
    finally:
        office.close()


def test_no_file_holds_the_person_after_the_receipt(office, tmp_path):
    path = office.person("Jennings")
    office.write_about("Jennings")
    with office.connect(autocommit=False) as aborted:
        aborted.execute("INSERT INTO claims_source (name, confidence_by_predicate) VALUES ('Ana Jennings', '{}')")
        aborted.rollback()
    office.sql("ANALYZE")
    office.sql("CHECKPOINT")
    # What a crash in the middle of a rewrite leaves behind.
    table = office.path.parent / office.file_of("claims_subject")
    shutil.copy(table, table.with_name("999999"))
    holding = office.files_holding("jennings")
    assert set(map(office.file_of, ["claims_subject", "subject_key", "claims_source", "pg_statistic"])) <= holding
    texts = ["knowledge_wording", "knowledge_part", "knowledge_participant", "knowledge_proposal", "knowledge_turn"]
    assert set(map(office.file_of, texts)) <= holding
    assert any("pg_wal" in name for name in holding)
    assert office.file_of("knowledge_part") in office.files_holding("narwhal")

    assert office.approve(path).json()["state"] == "blocked"
    receipt = office.await_receipt(path)
    assert office.files_holding("jennings") == office.files_holding("narwhal") == set()
    citations = office.call("/ask", {"question": "Who takes outages?"}).json()["citations"]
    assert {one["text"] for one in citations} == {"Outages go to [removed].", "[removed] is our champion for outages."}
    assert office.files_holding(CONTROL)
    assert receipt["retained_copies"] == []

    (file := tmp_path / "receipt.json").write_bytes(office.call(f"{path}/receipt").content)
    assert receipt["reference"] in office.run("verify-receipt", file).stdout
    file.write_text(file.read_text().replace("priya", "priyb"))
    assert "changed" in office.run("verify-receipt", file, check=False).stderr


def test_the_receipt_waits_for_an_older_snapshot(office):
    path = office.person("Oyelaran-Smythe")
    with office.connect() as reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        reader.execute("SELECT 1")
        office.approve(path)
        [check] = wait_for(lambda: office.call(path).json()["checks"])
        assert (check["result"], office.call(path).json()["state"]) == ("waiting", "purged")
        assert office.files_holding("oyelaran")
    office.await_receipt(path)
    assert office.files_holding("oyelaran") == set()


def test_releasing_a_hold_lets_the_erasure_finish_by_itself(office):
    path = office.person("Abernathy")
    office.call(f"{path}/hold", {"ground": "Litigation"})
    assert office.approve(path).json()["on_hold"]
    office.approve(later := office.person("Kowalczykowski"))
    office.await_receipt(later)  # so the worker has had its chance
    assert office.call(path).json()["state"] == "blocked"
    assert office.files_holding("abernathy")

    office.call(f"{path}/release", {})
    office.await_receipt(path)
    assert office.files_holding("abernathy") == set()


@contextmanager
def never_readable(office, surname):
    replies, done = [], threading.Event()

    def read():
        while not done.wait(0.05):
            for subject in (f"person:{surname.lower()}", f"account:{len(surname)}"):
                with suppress(requests.RequestException):
                    replies.append(office.api(office.officer, "/read", {"subject": subject}))

    reader = threading.Thread(target=read)
    reader.start()
    try:
        yield
    finally:
        done.set()
        reader.join()
    assert {200, 404} <= {reply.status_code for reply in replies}
    assert not [reply.text for reply in replies if surname.lower() in reply.text.lower()]


@pytest.mark.parametrize(
    ("victim", "surname"), [("worker", "Vexley"), ("broker", "Zumbach"), ("postgres", "Thistlewood")]
)
def test_a_kill_at_every_step_ends_in_one_true_receipt(office, victim, surname):
    path = office.person(surname)
    office.sql("INSERT INTO pauses SELECT unnest(%s::text[])", STEPS)

    def paused_at(step):
        paused = "SELECT pid FROM pg_stat_activity WHERE application_name = %s"
        return wait_for(lambda: office.sql(paused, f"paused {step}"))[0][0]

    approval = threading.Thread(target=office.approve, args=[path])
    approval.start()
    paused_at(APPROVAL)  # It is in the ledger now, and that is what counts.
    with never_readable(office, surname):
        for step in STEPS:
            backend = paused_at(step)
            assert office.sql("SELECT count(*) FROM erasure_receipt WHERE request_id = %s", path[-36:]) == [(0,)]
            office.kill(victim)
            if victim == "worker":  # A backend notices its client's death only when it next talks to it.
                office.sql("SELECT pg_terminate_backend(%s, 10000)", backend)
            wait_for(lambda backend=backend: victim == "broker" or not is_running(office, backend))
            office.sql("DELETE FROM pauses WHERE step = %s", step)
        office.await_receipt(path)
    approval.join()

    signed = "SELECT count(*) FROM access_auditentry WHERE action = 'erasure.verified' AND ids ->> 'request' = %s"
    assert office.sql(signed, path[-36:]) == [(1,)]
    assert office.files_holding(surname) == set()
    assert office.call("/read", {"subject": "person:control"}).json()["facts"][0]["value"] == CONTROL


def is_running(office, backend):
    return office.sql("SELECT FROM pg_stat_activity WHERE pid = %s", backend)
