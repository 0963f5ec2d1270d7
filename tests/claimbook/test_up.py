import re
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest
import redis
import requests

from tests.support.installation import PROCESSES, free_port
from tests.support.waiting import wait_for


def living():
    """The parent of each live process, by id."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, parent = stat.read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                parents[int(stat.parent.name)] = int(parent)
    return parents


def family(*roots):
    parents, found = living(), set(roots)
    while more := {pid for pid, parent in parents.items() if parent in found} - found:
        found |= more
    return found


def usernames(installation):
    with suppress(psycopg.OperationalError), installation.connect() as database:
        return [name for (name,) in database.execute("SELECT username FROM access_user ORDER BY 1")]


needs_proc = pytest.mark.skipif(not Path("/proc/self").exists(), reason="lists processes through /proc")


@needs_proc
def test_it_serves_restarts_what_dies_and_leaves_nothing_running(installations):
    installation = installations("a home with a long name, " + "é" * 60).start()
    assert installation.path.stat().st_mode & 0o777 == 0o700
    assert re.search(rf"one-time link:\n  {installation.url}/\S+", installation.output)
    assert requests.get(f"{installation.url}/api/v1/openapi.json").status_code < 500
    installation.run("adduser", "ada", "--role", "admin")

    second = installation.run("up", "--port", free_port(), check=False)
    assert second.returncode == 1
    assert "already running" in second.stderr

    before = {name: installation.pid(name) for name in PROCESSES}
    old = family(*before.values())
    installation.kill(*PROCESSES)
    wait_for(lambda: all(f"The {name} process had stopped" in installation.output for name in PROCESSES))
    wait_for(installation.is_serving)
    wait_for(lambda: not old & living().keys())
    assert usernames(installation) == ["ada"]

    everything = family(installation.pid("up"))
    assert len(everything) > len(PROCESSES)
    assert installation.stop(signal.SIGINT) == 0
    wait_for(lambda: not everything & living().keys(), seconds=5)


@needs_proc
def test_data_survives_kill_9(installation):
    installation.start().run("adduser", "ada", "--role", "admin")
    everything = family(installation.pid("up"))
    installation.kill("up")
    wait_for(lambda: not everything & living().keys())

    installation.start().run("adduser", "bob", "--role", "agent")
    subprocess.run(["sh", "-c", 'kill -9 "$@"', "sh", *map(str, sorted(family(installation.pid("up"))))], check=False)
    installation.process.wait()

    assert usernames(installation.start()) == ["ada", "bob"]
    assert installation.output.count("one-time link") == 1
    assert installation.stop() == 0


def test_a_busy_port_is_named(installation):
    with socket.create_server(("127.0.0.1", installation.port), reuse_port=True):
        result = installation.run("up", "--port", installation.port, check=False)
    assert result.returncode == 1
    assert result.stderr.startswith(f"Cannot listen on port {installation.port}: address already in use.")


def test_it_uses_the_servers_it_is_given(installations, servers):
    host, broker = servers.home.postgres_socket_dir, servers.home.broker_socket
    with psycopg.connect(host=str(host), user="claimbook", autocommit=True) as database:
        database.execute("CREATE DATABASE theirs")
    installation = installations(
        DATABASE_URL=f"postgres://claimbook@/theirs?host={host}",
        CELERY_BROKER_URL=f"redis+socket://{broker}?virtual_host=5",
    ).start()
    installation.run("adduser", "ada", "--role", "admin")
    with psycopg.connect(host=str(host), user="claimbook", dbname="theirs") as database:
        assert database.execute("SELECT username FROM access_user").fetchall() == [("ada",)]
    with redis.Redis(unix_socket_path=str(broker)) as client:
        wait_for(lambda: ("5", "brpop") in {(other["db"], other["cmd"]) for other in client.client_list()})
    assert not (installation.path / "postgres").exists()
    assert not (installation.path / "broker").exists()
