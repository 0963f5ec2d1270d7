"""Two hosts with homes of their own, on one database, one broker and one bucket. The tests share them."""

import json
import shutil
from contextlib import ExitStack, closing
from typing import NamedTuple

import psycopg
import pytest

from claimbook.stack import up
from gate.locks import Lock
from tests.support.installation import Installation, browser_session, sign_in
from tests.support.tables import matches_in_tables
from tests.support.waiting import wait_for

PASSWORD = "two hosts, one sign-in"
SECRET_KEY = "both-hosts-sign-their-sessions-with-this-one-long-key"
BROKER_NUMBER = 6


class Hosts(NamedTuple):
    first: Installation
    second: Installation
    shared: dict
    bucket: str
    token: str


@pytest.fixture(autouse=True)
def isolated():
    """The usual fixture would empty the broker under the running hosts."""


def new_database(servers, name):
    with psycopg.connect(host=str(servers.home.postgres_socket_dir), user="claimbook", autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    return f"postgres://claimbook@/{name}?host={servers.home.postgres_socket_dir}"


@pytest.fixture(scope="module")
def hosts(servers, s3_server, tmp_path_factory):
    folder, bucket = tmp_path_factory.mktemp("hosts"), s3_server.new_bucket()
    shared = {
        "DATABASE_URL": new_database(servers, "hosts"),
        "CELERY_BROKER_URL": f"redis+socket://{servers.home.broker_socket}?virtual_host={BROKER_NUMBER}",
        "CLAIMBOOK_SECRET_KEY": SECRET_KEY,
        "CLAIMBOOK_LEDGER_URL": f"s3://{bucket}/ledger",
        "CLAIMBOOK_FILES_URL": f"s3://{bucket}/files",
        "CLAIMBOOK_EMBEDDING_MODEL": "off",
    }
    with ExitStack() as running:
        s3_server.aim(running.enter_context(pytest.MonkeyPatch.context()))
        first, second = (running.enter_context(closing(Installation(folder / name, **shared))) for name in "ab")
        first.start("--task-workers=1")
        second.start("--task-workers=1", "--only=web,worker")
        second.run("adduser", "dana", "--role=agent", "--password-stdin", input=PASSWORD)
        yield Hosts(first, second, shared, bucket, first.token("priya", "privacy", "agent", "auditor"))


def query(hosts, statement, *params):
    with psycopg.connect(hosts.shared["DATABASE_URL"], autocommit=True) as database:
        return database.execute(statement, params).fetchall()


def post_file(hosts, host, source, rows):
    file = {"file": ("export.csv", f"subject,predicate,value\n{rows}\n")}
    return f"/imports/{host.api(hosts.token, '/imports', files=file, data={'source': source}).json()['id']}"


def test_a_host_runs_only_what_it_is_asked_to(hosts):
    assert [sorted(pid.stem for pid in host.path.glob("run/*.pid")) for host in hosts[:2]] == [
        ["beat", "web", "worker"],
        ["web", "worker"],
    ]
    wait_for(lambda: "claimbook_beat_alive 1.0" in hosts.second.api(hosts.token, "/metrics").text)


def test_a_session_and_its_end_hold_on_both(hosts):
    with browser_session() as browser:

        def statuses():
            return [browser.get(f"{host.url}/duplicates/", allow_redirects=False).status_code for host in hosts[:2]]

        sign_in(browser, hosts.first.url, "dana", PASSWORD)
        assert statuses() == [200, 200]
        earlier = browser.cookies.copy()
        browser.post(f"{hosts.second.url}/sign-out/", {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
        browser.cookies = earlier
        assert statuses() == [302, 302]


def test_failed_sign_ins_are_counted_across_hosts(hosts):
    with browser_session() as browser:
        pages = [sign_in(browser, hosts[turn % 2].url, "dana", "wrong").text for turn in range(5)]
        assert not any("Too many" in page for page in pages)
        assert "Too many" in sign_in(browser, hosts.second.url, "dana", PASSWORD).text


def test_each_worker_takes_an_import_while_the_other_is_busy(hosts):
    """Each host runs one task at a time, so two imports that are under way together are on two hosts."""
    importing = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND classid = %s::int"
    with psycopg.connect(hosts.shared["DATABASE_URL"]) as stall:
        stall.execute("LOCK claims_claim IN SHARE MODE")
        paths = [post_file(hosts, hosts.first, source, f"account:{source},plan,Pro") for source in ("crm", "billing")]
        wait_for(lambda: query(hosts, importing, int(Lock.IMPORT_QUEUE)) == [(2,)])
    for path in paths:
        wait_for(lambda path=path: hosts.second.api(hosts.token, path).json()["state"] == "done")
    for subject in ("account:crm", "account:billing"):
        [fact] = hosts.second.api(hosts.token, "/read", {"subject": subject}).json()["facts"]
        assert (fact["value"], len(fact["claims"])) == ("Pro", 1)


def test_a_block_holds_at_once_on_the_other_host_and_ends_in_one_true_receipt(hosts, s3_server, tmp_path):
    first, second, token = hosts.first, hosts.second, hosts.token
    said = [
        ("person:jennings", "email", "jennings@acme.example"),
        ("account:acme", "note", "Ask jennings@acme.example"),
        ("account:acme", "plan", "Pro"),
    ]
    claims = {"claims": [{"subject": s, "predicate": p, "value": v, "source": "crm"} for s, p, v in said]}
    first.api(token, "/claims", claims)
    for name, text in (("hers", b"email\njennings@acme.example\n"), ("other", b"plan\nPro\n")):
        s3_server.client.put_object(Bucket=hosts.bucket, Key=f"files/imports/{name}", Body=text)

    def seen_on_second():
        replies = [second.api(token, "/read", {"subject": key}) for key in ("person:jennings", "account:acme")]
        return [(reply.status_code, "jennings" in reply.text) for reply in replies]

    path = "/erasures/" + second.api(token, "/erasures", {"subject": "person:jennings"}).json()["id"]
    first.api(token, f"{path}/hold", {"ground": "So that only the block can hide her"})
    assert seen_on_second() == [(200, True), (200, True)]
    assert first.api(token, f"{path}/approve", {"identity_check": "Called back"}).json()["state"] == "blocked"
    assert seen_on_second() == [(404, False), (200, False)]
    assert second.api(token, "/claims", {"claims": claims["claims"][:1]}).json()["tombstoned"] == 1
    assert tables_holding(hosts, "jennings")

    second.api(token, f"{path}/release", {})
    wait_for(lambda: first.api(token, path).json()["state"] == "verified", seconds=180)
    receipt = second.api(token, f"{path}/receipt").json()
    assert receipt == first.api(token, f"{path}/receipt").json()
    (file := tmp_path / "receipt.json").write_text(json.dumps(receipt))
    assert receipt["reference"] in second.run("verify-receipt", file).stdout
    assert query(hosts, "SELECT count(*) FROM access_auditentry WHERE action = 'erasure.verified'") == [(1,)]
    assert tables_holding(hosts, "jennings") == set()
    assert s3_server.versions(hosts.bucket, "files/") == ["files/imports/other"]
    assert {path.name for host in (first, second) for path in host.path.iterdir()} == {"run"}


def tables_holding(hosts, word):
    with psycopg.connect(hosts.shared["DATABASE_URL"]) as database:
        return matches_in_tables(database, word)


def test_a_host_that_would_use_its_own_home_is_refused(hosts, installations):
    stray = installations(DATABASE_URL=hosts.shared["DATABASE_URL"])
    for command in (["up", "--only=worker"], ["scrub"]):
        refusal = stray.run(*command, check=False)
        assert refusal.returncode == 1
        assert all(variable in refusal.stderr for variable in list(hosts.shared)[1:5])
    assert not (stray.path / "ledger").exists()


def test_two_homes_differ_until_one_is_adopted(servers, installations):
    shared = {"DATABASE_URL": new_database(servers, "moved"), "CLAIMBOOK_SECRET_KEY": SECRET_KEY}
    old, new = installations("old", **shared), installations("new", **shared)
    old.run("verify-log")
    shutil.copytree(old.path / "ledger", new.path / "ledger")
    refusal = new.run("verify-log", check=False).stderr
    assert "in CLAIMBOOK_LEDGER_URL, CLAIMBOOK_FILES_URL, CELERY_BROKER_URL, CACHE_URL." in refusal
    new.run("adopt-settings")
    assert [host.run("verify-log", check=False).returncode for host in (old, new)] == [1, 0]


def test_the_production_set_up_passes_djangos_deployment_check(installations):
    checked = installations(CLAIMBOOK_URL="https://claimbook.example").run("check", "--deploy", "--fail-level=WARNING")
    assert "no issues (0 silenced)" in checked.stdout


@pytest.mark.parametrize(("option", "cause"), [("--only=webs", "choose from"), ("--host=0.0.0.0", "CLAIMBOOK_URL")])
def test_a_wrong_option_is_named(option, cause, monkeypatch, capsys):
    monkeypatch.setattr(up, "run", lambda **options: pytest.fail("It started."))
    with pytest.raises(SystemExit):
        up.up_command([option])
    assert cause in capsys.readouterr().err
