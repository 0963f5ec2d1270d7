"""A whole installation in a scratch home, driven from outside as its operator would."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import psycopg
import pytest
import requests

from claimbook.home import Home
from claimbook.stack.children import IMPORT_ROOT
from claimbook.stack.embedded import EmbeddedServers
from claimbook.stack.postgres import Postgres
from claimbook.stack.up import is_serving
from tests.support.waiting import wait_for

PROCESSES = ("web", "worker", "beat", "broker", "postgres")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def browser_session():
    session = requests.Session()
    session.trust_env = False
    return session


def sign_in(session, url, username, password):
    form = session.get(f"{url}/sign-in/", timeout=60)
    if not form.ok:
        return form
    fields = {"login": username, "password": password, "csrfmiddlewaretoken": session.cookies["csrftoken"]}
    return session.post(f"{url}/sign-in/", fields, allow_redirects=False, timeout=60)


class Installation:
    def __init__(self, path, **environment):
        self.home = Home.open(path)
        self.path = self.home.path
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.path.with_name(f"{self.path.name}.out")
        self.environment = os.environ | {
            "CLAIMBOOK_HOME": str(self.path),
            "DJANGO_SETTINGS_MODULE": "claimbook.settings",
            **environment,
        }
        self.environment.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)  # set by the browser's fixture, for this process alone
        self.process = None
        self._killed = set()

    def spawn(self, *arguments, **options):
        command = [sys.executable, IMPORT_ROOT / "manage.py", *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, text=True, **options)

    def run(self, *arguments, input="", check=True):
        """Run one `claimbook` command to its end."""
        process = self.spawn(*arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        stdout, stderr = process.communicate(input, timeout=300)
        assert not (check and process.returncode), stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def start(self, *options):
        """Start `up` and wait until it serves. Can be called again after `stop` or `kill`."""
        earlier = len(self.output)
        with self.log.open("a") as log:
            self.process = self.spawn("up", "--port", self.port, "--web-workers", 1, *options, stdout=log, stderr=log)
        wait_for(lambda: "Press Ctrl-C" in self.output[earlier:] or self.process.poll() is not None, seconds=300)
        assert self.process.poll() is None, self.output
        return self

    @property
    def output(self):
        """All that `up` and its children have printed, over every start."""
        return self.log.read_text() if self.log.exists() else ""

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(timeout=120)

    def pid(self, name):
        if name == "postgres":
            return Postgres(self.home).pid()
        return self.process.pid if name == "up" else int(self.home.pid_file(name).read_text())

    def kill(self, *names):
        """kill -9 `up` or any of PROCESSES. A running `up` starts its children again by itself."""
        for pid in [wait_for(lambda name=name: self._not_yet_killed(name)) for name in names]:
            os.kill(pid, signal.SIGKILL)
            self._killed.add(pid)
        if "up" in names:
            self.process.wait()

    def _not_yet_killed(self, name):
        """Its process id, or None while `up` is still starting it again after an earlier kill."""
        with suppress(FileNotFoundError, ValueError):
            if (pid := self.pid(name)) not in self._killed:
                return pid
        return None

    def is_serving(self):
        return is_serving(self.port)

    def connect(self, **options):
        """A superuser's connection to the running database."""
        options = {"autocommit": True, "user": "claimbook", "dbname": "claimbook", "port": 5432} | options
        return psycopg.connect(host=str(self.home.postgres_socket_dir), **options)

    def token(self, username, *roles):
        """Add a user, and return an API token of theirs."""
        self.run("adduser", username, *(f"--role={role}" for role in roles))
        return self.run("token", username).stdout.strip()

    def api(self, token, path, body=None, **form):
        """POST the body, or `files` and `data`, to an API path such as "/claims". Without any, GET it."""
        with browser_session() as session:
            session.headers["Authorization"] = f"Bearer {token}"
            method = "GET" if body is None and not form else "POST"
            return session.request(method, f"{self.url}/api/v1{path}", json=body, timeout=60, **form)

    def close(self):
        if self.process and self.process.poll() is None:
            self.stop()
        EmbeddedServers(self.home).stop_if_unused()
        if (link := self.home.short_path()).is_symlink():
            link.unlink()


@pytest.fixture
def installations(tmp_path):
    """Makes installations that are not yet started, and stops them after the test."""
    made = []

    def make(name="home", **environment):
        made.append(Installation(tmp_path / name, **environment))
        return made[-1]

    yield make
    for installation in reversed(made):
        installation.close()


@pytest.fixture
def installation(installations):
    return installations()
