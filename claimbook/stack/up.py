"""`claimbook up`: run everything in the foreground, and start again whatever dies."""

import argparse
import http.client
import os
import signal
import socket
import sys
import time
from contextlib import ExitStack, closing, suppress
from ipaddress import IPv4Address

import django
from django.conf import settings
from django.db import connections

from claimbook import schema
from claimbook.home import Home, default_home
from claimbook.stack import locks
from claimbook.stack.children import BEAT, PROCESSES, WORKER, Child, stop_all, web_server
from claimbook.stack.embedded import EmbeddedServers
from gate.errors import Conflict, Refused, Unavailable

SUMMARY = "Run Claimbook until it is stopped. With --demo, on fictional data."
LOOPBACK = "127.0.0.1"
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def up_command(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="claimbook up", description=SUMMARY)
    parser.add_argument("--port", type=int, default=os.environ.get("CLAIMBOOK_PORT", "8000"), help="default: 8000")
    parser.add_argument("--demo", action="store_true", help="load fictional data, by default into a home of its own")
    parser.add_argument("--web-workers", type=int, default=2, metavar="N", help="web processes; default: 2")
    parser.add_argument("--task-workers", type=int, default=2, metavar="N", help="tasks at a time; default: 2")
    parser.add_argument("--host", type=IPv4Address, default=LOOPBACK, help=f"address to listen on; default: {LOOPBACK}")
    parser.add_argument(
        "--only", type=_processes, default=PROCESSES, metavar="LIST", help=f"some of {','.join(PROCESSES)}"
    )
    options = parser.parse_args(arguments)
    if not 0 < options.port < 65536 or min(options.web_workers, options.task_workers) < 1:
        parser.error("--port must be from 1 to 65535, and --web-workers and --task-workers at least 1")
    if not options.host.is_loopback and not os.environ.get("CLAIMBOOK_URL"):
        parser.error("--host beyond loopback needs CLAIMBOOK_URL, the address that users open")
    host = str(options.host)
    commands = {
        "web": web_server(host=host, port=options.port, workers=options.web_workers),
        "worker": [*WORKER, f"--concurrency={options.task_workers}"],
        "beat": BEAT,
    }
    for number in STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # respect nohup
            signal.signal(number, _interrupt_once)
    with suppress(KeyboardInterrupt):
        run(host=host, port=options.port, demo=options.demo, commands={name: commands[name] for name in options.only})


def _processes(text: str) -> list[str]:
    names = text.split(",")
    if not set(names) <= set(PROCESSES):
        raise argparse.ArgumentTypeError(f"choose from {', '.join(PROCESSES)}, with commas between")
    return [name for name in PROCESSES if name in names]


def _interrupt_once(*_: object) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # a second Ctrl-C must not cut the tidying short
    raise KeyboardInterrupt


def run(*, host: str, port: int, demo: bool, commands: dict[str, list[str]]) -> None:
    own_home = demo and not os.environ.get("CLAIMBOOK_HOME")
    home = Home.open(default_home("claimbook-demo") if own_home else None)
    os.environ.update(CLAIMBOOK_HOME=str(home.path), CLAIMBOOK_PORT=str(port))
    lock = locks.try_hold(home.lock_file("up"))
    if lock is None:
        raise Conflict(f"Claimbook is already running, or being restored, on {home.path}.")
    with lock, ExitStack() as running:
        if "web" in commands:
            _require_free_port(host, port)
        servers = running.enter_context(EmbeddedServers(home))
        django.setup()
        schema.join_database()
        greeting = _greeting(demo=demo, processes=list(commands))
        connections.close_all()

        children: list[Child] = []
        running.callback(stop_all, children)
        environment = {"CLAIMBOOK_LEDGER_DIR": str(settings.LEDGER_DIR.absolute())}
        for name, command in commands.items():
            children.append(Child(name, command, home=home, environment=environment))
        while "web" in commands and not is_serving(port, host):
            if not children[0].is_alive():
                raise Unavailable("The web server did not start. Its own message is above.")
            time.sleep(0.1)
        print(greeting, flush=True)
        _supervise(servers, children)


def _require_free_port(host: str, port: int) -> None:
    # The web server itself would share a busy port silently. One that was just killed needs a moment to let go.
    deadline = time.monotonic() + 1
    while True:
        try:
            socket.create_server((host, port)).close()
        except OSError as error:
            if time.monotonic() > deadline:
                reason = os.strerror(error.errno or 0).lower()
                raise Refused(f"Cannot listen on port {port}: {reason}. Change --port or --host.") from error
            time.sleep(0.1)
        else:
            return


def is_serving(port: int, host: str = LOOPBACK) -> bool:
    with (
        suppress(OSError, http.client.HTTPException),
        closing(http.client.HTTPConnection(host, port, timeout=2)) as web,
    ):
        web.request("GET", "/healthz")
        return web.getresponse().status == 200
    return False


def _greeting(*, demo: bool, processes: list[str]) -> str:
    # These need Django's apps, which are loaded only after the home is chosen.
    from access.first_admin import first_admin_path
    from claimbook.stack.demo_home import open_demo

    where = f"at {settings.BASE_URL}/" if "web" in processes else f"its {' and '.join(processes)}"
    lines = [f"\nClaimbook is running {where}", f"Its data is in {settings.CLAIMBOOK_HOME}", ""]
    if demo:
        logins = [("Role", "Username", "Password"), *open_demo()]
        lines += [*(f"  {role:<10}{username:<16}{password}" for role, username, password in logins), ""]
    elif "web" in processes and (path := first_admin_path()):
        lines += ["Create the first admin with this one-time link:", f"  {settings.BASE_URL}{path}", ""]
    return "\n".join([*lines, "Press Ctrl-C to stop."])


def _supervise(servers: EmbeddedServers, children: list[Child]) -> None:
    while True:
        time.sleep(0.25)
        revived = [child.name for child in children if child.revive()]
        try:
            revived += servers.revive()
        except Unavailable as error:  # a full disk, say: keep trying
            print(error, file=sys.stderr)
            time.sleep(5)
        for name in revived:
            print(f"The {name} process had stopped, and was started again.", file=sys.stderr)
