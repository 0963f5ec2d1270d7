"""Back up, erase, restore: in real installations, driven as their operator would. The tests share one history."""

import gzip
import shutil
import stat
import subprocess
import zipfile
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from claimbook.stack.embedded import EmbeddedServers
from claimbook.stack.programs import program
from tests.erasure.test_running import CONTROL, Office

THEIR_FILE, OTHER_FILE = "imports/theirs.csv", "imports/others.csv"


def postgres_tool(office, name, *arguments):
    connection = f"--dbname=host={office.home.postgres_socket_dir} port=5432 user=claimbook dbname=claimbook"
    subprocess.run([program(name), connection, *arguments], check=True)


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    """A stopped installation with a mirror, in which Ana was erased after a backup and a pg_dump were made."""
    folder = tmp_path_factory.mktemp("recovery")
    (mirror := folder / "mirror").mkdir()
    backup, dump = folder / "backup.zip", folder / "dump"
    with closing(Office(folder / "home", CLAIMBOOK_LEDGER_MIRROR=str(mirror))) as office:
        office.open()
        path = office.person("Jennings")
        (office.path / "files/imports").mkdir(parents=True, exist_ok=True)
        (office.path / "files" / THEIR_FILE).write_text("name\nAna Jennings\n")
        (office.path / "files" / OTHER_FILE).write_text(f"name\n{CONTROL}\n")
        leaked = office.token("dana", "agent")
        office.run("backup", backup)
        office.sql("UPDATE access_token SET revoked_at = now() WHERE last_characters = %s", leaked[-4:])
        postgres_tool(office, "pg_dump", "--format=custom", f"--file={dump}")
        office.approve(path)
        receipt = office.await_receipt(path)
        office.store("account:later", name="Later Ltd")
        office.run("shell", "-c", "from erasure.anchors import anchor_head; anchor_head()")
        refusal = office.run("restore", backup, check=False)
        office.stop()
        yield SimpleNamespace(**locals())


def assert_erased_again(office, past):
    receipt = office.await_receipt(past.path)
    assert office.call("/read", {"subject": "person:jennings"}).status_code == 404
    assert office.call("/read", {"subject": "person:control"}).json()["facts"][0]["value"] == CONTROL
    assert office.call("/read", {"subject": "account:later"}).status_code == 404
    assert (receipt["reference"], receipt["public_key"]) == (past.receipt["reference"], past.receipt["public_key"])
    assert receipt["replayed_from_ledger_at"]
    assert past.receipt["retained_copies"][0] in receipt["retained_copies"]
    assert office.sql("SELECT count(*) FROM erasure_receipt") == [(1,)]
    assert office.files_holding("jennings") == set()
    assert office.files_holding(CONTROL)


def successor(past, path, **environment):
    office = Office(path, **environment)
    office.officer = past.office.officer
    return closing(office)


def test_a_backup_is_private_holds_no_key_and_is_on_the_receipt(past):
    assert stat.S_IMODE(past.backup.stat().st_mode) == 0o600
    with zipfile.ZipFile(past.backup) as archive:
        assert archive.namelist() == [f"files/{OTHER_FILE}", f"files/{THEIR_FILE}", "database.sql", "manifest.json"]
        everything = b"".join(map(archive.read, archive.namelist()))
    assert b"Ana Jennings" in everything
    assert (past.office.path / "ledger/keys/master").read_bytes()[-66:-2] not in everything
    [copy] = past.receipt["retained_copies"]
    assert copy["what"].startswith("Backup ")
    assert copy["expires_on"] > past.receipt["dates"]["verified_at"]
    assert "Stop `claimbook up` first" in past.refusal.stderr


def test_a_bad_file_changes_nothing(past, tmp_path):
    whole, bad = past.backup.read_bytes(), tmp_path / "bad.zip"
    with zipfile.ZipFile(past.backup) as archive, zipfile.ZipFile(tmp_path / "edited.zip", "w") as edited:
        for name in archive.namelist():
            edited.writestr(name, archive.read(name).replace(b"CTO", b"CEO"))
    with EmbeddedServers(past.office.home):
        subjects = past.office.sql("SELECT key FROM claims_subject ORDER BY key")
        for content in (gzip.compress(b"SELECT 1"), whole[:-200], (tmp_path / "edited.zip").read_bytes()):
            bad.write_bytes(content)
            assert "damaged" in past.office.run("restore", bad, check=False).stderr
        with past.office.connect():
            assert "other connections" in past.office.run("restore", past.backup, check=False).stderr
        # A file that is sound, and a database that fails half way through it.
        past.office.sql(
            """CREATE SCHEMA test; CREATE FUNCTION test.fail() RETURNS event_trigger LANGUAGE plpgsql
               AS 'BEGIN RAISE $$no room$$; END';
               CREATE EVENT TRIGGER fail ON ddl_command_start WHEN TAG IN ('CREATE INDEX')
               EXECUTE FUNCTION test.fail()"""
        )
        message = past.office.run("restore", past.backup, check=False).stderr
        past.office.sql("DROP SCHEMA test CASCADE")
        assert "nothing was changed" in message
        assert "no room" in message
        assert past.office.sql("SELECT key FROM claims_subject ORDER BY key") == subjects
        assert past.office.files_holding("jennings") == set()
    assert (past.office.path / "files" / OTHER_FILE).exists()


def test_an_old_backup_does_not_bring_the_person_back(past):
    office = past.office
    (office.path / "files/imports/later.csv").write_text("name\n")
    assert "still to finish" not in office.run("restore", past.backup).stdout
    assert [path.name for path in (office.path / "files/imports").iterdir()] == ["others.csv"]
    assert office.files_holding("jennings") == set()
    office.start()
    assert_erased_again(office, past)
    assert office.api(past.leaked, "/read", {"subject": "person:control"}).status_code == 401
    assert office.sql("SELECT max(segment) FROM access_auditentry")[0][0] > 1
    office.run("verify-log")
    office.stop()


def test_nor_does_a_restore_with_the_tools_of_postgresql(past, tmp_path):
    with successor(past, tmp_path / "home") as office:
        with EmbeddedServers(office.home):
            postgres_tool(office, "pg_restore", past.dump)
        office.start()
        reply = office.api(office.officer, "/read", {"subject": "person:control"})
        assert (reply.status_code, "Bring the ledger" in reply.text) == (503, True)
        shutil.copytree(past.office.path / "ledger", tmp_path / "brought")
        (tmp_path / "brought").rename(office.path / "ledger")
        assert office.call("/read", {"subject": "person:jennings"}).status_code == 404
        assert_erased_again(office, past)
        assert "broken" in office.run("verify-log", check=False).stderr
        office.run("after-restore")
        office.run("verify-log")


def test_a_new_machine_needs_the_ledger_and_may_keep_everything_on_s3(past, tmp_path, s3_server, bucket):
    urls = {"CLAIMBOOK_LEDGER_URL": f"s3://{bucket}/ledger", "CLAIMBOOK_FILES_URL": f"s3://{bucket}/files"}
    with ExitStack() as held:
        office = held.enter_context(successor(past, tmp_path / "home", **urls))
        held.enter_context(EmbeddedServers(office.home))
        refusal = office.run("restore", past.backup, check=False)
        assert refusal.returncode
        assert past.receipt["ledger"] in refusal.stderr
        assert s3_server.versions(bucket) == []
        office.run("fetch-ledger", past.mirror)
        office.run("restore", past.backup)
        office.start()
        assert_erased_again(office, past)
        assert s3_server.versions(bucket, "files/") == [f"files/{OTHER_FILE}"]
        assert s3_server.versions(bucket, "ledger/request-keys/") == []
        office.run("backup", tmp_path / "second.zip")
        assert zipfile.ZipFile(tmp_path / "second.zip").read(f"files/{OTHER_FILE}") == f"name\n{CONTROL}\n".encode()


def test_an_ordinary_role_can_restore_on_a_server_of_its_own(past, tmp_path):
    url = f"postgres://owner@/theirs?host={past.office.home.postgres_socket_dir}"
    ledger = shutil.copytree(past.office.path / "ledger", tmp_path / "ledger")
    with (
        EmbeddedServers(past.office.home),
        successor(past, tmp_path / "home", DATABASE_URL=url, CLAIMBOOK_LEDGER_DIR=str(ledger)) as office,
    ):
        office.environment["PATH"] = f"{program('psql').parent}:{office.environment['PATH']}"
        past.office.sql("CREATE ROLE owner LOGIN")
        past.office.sql("CREATE DATABASE theirs OWNER owner")
        with past.office.connect(dbname="theirs") as superuser:
            superuser.execute("CREATE EXTENSION vector")
        assert "still to finish" not in office.run("restore", past.backup).stdout
        office.run("backup", tmp_path / "second.zip")
        assert "ledger: 0." in office.run("restore", tmp_path / "second.zip").stdout
        assert CONTROL in office.run("show", "person:control").stdout
        assert office.run("show", "person:jennings", check=False).returncode
        office.run("verify-log")
