"""The product's own long-running processes: the web server, the Celery worker and beat."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from claimbook.home import Home

IMPORT_ROOT = Path(__file__).parents[2]
GRACE_SECONDS = 8
RESTART_PAUSE_SECONDS = 2

PROCESSES = ("web", "worker", "beat")
CELERY = ["celery", "--quiet", "--app=claimbook.celery"]
WORKER = [*CELERY, "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"]
BEAT = [*CELERY, "beat", "--scheduler=celery.beat:Scheduler"]  # this scheduler keeps no file


def web_server(*, host: str, port: int, workers: int) -> list[str]:
    return [
        "granian",
        "--interface=wsgi",
        f"--host={host}",
        f"--port={port}",
        f"--workers={workers}",
        "--blocking-threads=8",
        "--respawn-failed-workers",
        "--workers-kill-timeout=5",
        "--log-level=error",
        "--no-access-log",
        "--no-ws",
        "claimbook.wsgi:application",
    ]


class Child:
    """A Python module run in a process group of its own, which cannot outlive us."""

    def __init__(self, name: str, command: list[str], *, home: Home, environment: dict[str, str]) -> None:
        self.name = name
        self._command = command
        self._pid_file = home.pid_file(name)
        self._environment = environment
        self._start()

    def _start(self) -> None:
        self._started_at = time.monotonic()
        # The pipe closes when we are done with the group, or when we are killed; the shell then kills all of it.
        self._guard = subprocess.Popen(["sh", "-c", "read _; kill -9 0"], stdin=subprocess.PIPE, process_group=0)
        self._process = subprocess.Popen(
            [sys.executable, "-m", *self._command],
            cwd=IMPORT_ROOT,
            env=os.environ | {"C_FORCE_ROOT": "1"} | self._environment,
            stdin=subprocess.DEVNULL,
            process_group=self._guard.pid,
        )
        self._pid_file.write_text(str(self._process.pid))

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def revive(self) -> bool:
        """Start it again if it died, but not in a tight loop. Says whether it did."""
        if self.is_alive() or time.monotonic() < self._started_at + RESTART_PAUSE_SECONDS:
            return False
        self.kill()
        self._start()
        return True

    def ask_to_stop(self) -> None:
        self._process.send_signal(signal.SIGTERM)

    def kill(self, *, after_seconds: float = 0) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(after_seconds)
        self._guard.communicate()
        self._process.kill()
        self._process.wait()
        self._pid_file.unlink(missing_ok=True)


def stop_all(children: list[Child]) -> None:
    """Let requests and tasks finish for a moment. Tasks that are cut short run again at the next start."""
    for child in children:
        child.ask_to_stop()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        child.kill(after_seconds=deadline - time.monotonic())
