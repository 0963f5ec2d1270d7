"""Whatever is planted after the purge, and whichever check cannot run, there is no receipt."""

import gzip

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from access.models import Notice
from claims.models import Belief, Claim, Decision, Sighting, Subject
from claims.resolution.types import ALWAYS, FOREVER
from erasure import hooks, verification
from erasure.models import Receipt, Result
from erasure.progress import run_purge
from gate import personal_data
from gate.database import fetch
from gate.errors import NotFound
from gate.personal_data import StoredFiles
from tests.erasing import approved, failures, finished, purged, tables_holding, verified
from tests.facts import ACME, say, values

ANA = "person:ana"


@pytest.fixture
def zipped_files(monkeypatch):
    files = StoredFiles("zipped", lambda name, content: [gzip.decompress(content).decode()], label="Zipped files")
    declarations = [*personal_data._declarations(), files]
    monkeypatch.setattr(personal_data, "_declarations", lambda: declarations)


def copy_of(model, **changes):
    row = model.objects.get(subject__key=ACME, value="Pro")
    for name, value in (changes | {"id": 1}).items():
        setattr(row, name, value)
    row.save(force_insert=True)


def in_a_column(type, value):
    def plant(ana, officer):
        fetch(f"CREATE TABLE undeclared AS SELECT ({value})::{type} AS cell", prepare=False)

    return plant


def withheld(request):
    assert (request.state, Receipt.objects.count()) == ("incomplete", 0)
    with pytest.raises(NotFound):
        values(ANA, "name")
    return failures(request)


DECLARED = {
    "their claim": lambda ana, officer: copy_of(Claim, subject_id=ana.id),
    "their belief, long ago": lambda ana, officer: copy_of(Belief, subject_id=ana.id, valid_from=ALWAYS),
    "their key": lambda ana, officer: ana.save(force_insert=True),
    "their sighting": lambda ana, officer: Sighting.objects.create(
        claim_id=1, subject_id=ana.id, predicate_id=1, observed_at=FOREVER, confidence=1
    ),
    "another's claim": lambda ana, officer: copy_of(Claim, value="ANA  JENNINGS", fact="ana jennings"),
    "a closed belief": lambda ana, officer: copy_of(Belief, value="415.555.0134", known_to=timezone.now()),
    "a reference": lambda ana, officer: copy_of(Belief, fact=f"REF:{ana.id}"),
    "a typed reason": lambda ana, officer: Decision.objects.create(
        id=1,
        subject=Subject.objects.get(key=ACME),
        predicate_id=2,
        action="lift",
        recorded_at=timezone.now(),
        reason="Ána Jennings asked",
    ),
    "a notice": lambda ana, officer: Notice.objects.create(user=officer, text="ana.jennings@acme.example"),
    "a compressed file": lambda ana, officer: default_storage.save(
        "zipped/a/b.gz", ContentFile(gzip.compress(b"Ana Jennings"))
    ),
}
UNDECLARED = {
    "text": in_a_column("varchar(99)", "'for ana jennings'"),
    "long, compressed text": in_a_column("text", "repeat('filler ', 9999) || 'Ana Jennings'"),
    "accented, surname first": in_a_column("text", "'Grüße: JÉNNINGS, Ａna'"),
    "a JSON value": in_a_column("jsonb", """'{"a": [{"b": "Ana\\nJennings"}]}'"""),
    "a JSON key, escaped": in_a_column("json", """'{"\\u0041na Jennings": 1}'"""),
    "a JSON number": in_a_column("jsonb", "'[4155550134]'"),
    "an array": in_a_column("text[]", "ARRAY['x', 'person:ana']"),
    "bytes": in_a_column("bytea", "'\\x00ff'::bytea || 'ana.jennings@acme.example'::bytea"),
    "a search vector": in_a_column("tsvector", "to_tsvector('english', 'Met Ana Jennings')"),
    "a stripped search vector": in_a_column("tsvector", "strip(to_tsvector('english', 'Met Ana Jennings'))"),
}


@pytest.mark.parametrize("place", DECLARED)
def test_a_survivor_withholds_the_receipt_until_a_retry_has_purged_it(ana, officer, zipped_files, place):
    request = purged(approved(ANA, officer))
    DECLARED[place](ana, officer)
    assert withheld(verified(request))
    assert request.needs_scrub
    finished(request)
    assert (Receipt.objects.count(), tables_holding("jennings", "555_0134", "5550134")) == (1, set())


@pytest.mark.parametrize("place", UNDECLARED)
def test_a_survivor_in_a_table_that_nobody_declared_is_named(ana, officer, place):
    request = approved(ANA, officer)
    UNDECLARED[place](ana, officer)
    assert "table:undeclared" in withheld(verified(purged(request)))


def test_the_probes_do_not_take_a_block_for_a_deletion(ana, officer, monkeypatch):
    monkeypatch.setattr("erasure.purge.places", list)
    assert {"probes", "rows", "columns"} <= withheld(verified(purged(approved(ANA, officer)))).keys()


def test_a_purge_that_takes_too_much_fails_the_control(ana, officer):
    request = purged(approved(ANA, officer))
    fetch("SET LOCAL claimbook.erasing = 'on'")
    Belief.objects.all().delete()
    assert withheld(verified(request)).keys() == {"control"}


def test_the_only_person_in_the_store_still_has_a_control(db, officer):
    say(ANA, "name", "Ana Jennings")
    assert finished(approved(ANA, officer)).checks.get(name="control").examined == 1
    assert Subject.objects.count() == 0


@pytest.mark.parametrize(("name", "check"), [("unknown/file", "unread-files"), ("zipped/damaged.gz", "files")])
def test_a_file_that_cannot_be_read_has_failed(ana, officer, zipped_files, name, check):
    request = purged(approved(ANA, officer))
    default_storage.save(name, ContentFile(b"anything"))
    assert withheld(verified(request)).keys() == {check}


def test_a_row_written_after_the_sweep_has_looked_is_still_caught(ana, officer, monkeypatch):
    def late_write(request, target):
        Notice.objects.create(user=officer, text="Ana Jennings")
        return []

    monkeypatch.setattr(verification, "check_control", late_write)
    assert withheld(verified(purged(approved(ANA, officer)))).keys() == {"meanwhile"}


def test_a_purge_that_breaks_is_named_and_deletes_nothing(ana, officer, monkeypatch):
    request = approved(ANA, officer)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("erasure.purge.audit", lambda *args, **details: 1 / 0)
        run_purge(request.id)
    request.refresh_from_db()
    assert withheld(request) == {"purge": "It could not run (ZeroDivisionError)."}
    assert Claim.objects.filter(subject=ana).count() == 3
    finished(request)


def test_an_outside_store_that_times_out_is_named_and_a_retry_gives_one_receipt(ana, officer, monkeypatch):
    answers = [Result.FAILED, Result.PASSED]
    monkeypatch.setattr(hooks, "outside_erasers", [lambda *_: [hooks.Finding("store:1", "Helpdesk", answers.pop(0))]])
    request = verified(purged(approved(ANA, officer)))
    assert withheld(request).keys() == {"store:1"}
    verified(finished(request))
    assert Receipt.objects.count() == 1
