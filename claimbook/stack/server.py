"""What PostgreSQL and the broker share: how a server is started, found again and stopped.

A server inherits a lock, and so do its children. It is alive for exactly as long as that lock is held, which a
process id cannot tell: ids are reused, and a dead process keeps its id until somebody reaps it.
"""

import os
import signal
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import IO

from claimbook.home import Home
from claimbook.stack import locks
from gate.errors import Unavailable

POLL_SECONDS = 0.005
PATIENCE_SECONDS = 600  # recovery after a crash replays up to a few gigabytes


class Server(ABC):
    name: str
    stop_signal: signal.Signals

    def __init__(self, home: Home) -> None:
        self.home = home
        self.folder = home.path / self.name
        self.log = home.path / f"{self.name}.log"
        self.lock_file = home.lock_file(self.name)
        self._process: subprocess.Popen[bytes] | None = None

    @property
    @abstractmethod
    def socket(self) -> Path: ...

    @property
    @abstractmethod
    def pid_file(self) -> Path:
        """Where the server itself writes its process id, so that we can be killed at any point of starting it."""

    @abstractmethod
    def spawn(self, *, log: IO[bytes], lock: int) -> "subprocess.Popen[bytes]":
        """Start the program in a session of its own, passing it the descriptor `lock`."""

    def pid(self) -> int | None:
        with suppress(FileNotFoundError, ValueError):
            return int(self.pid_file.read_text().partition("\n")[0])
        return None

    def is_ready(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(1)
            return probe.connect_ex(str(self.socket)) == 0

    def launch(self) -> bool:
        """Start the server unless it is alive, without waiting for it. Says whether it was started."""
        lock = locks.try_hold(self.lock_file)
        if lock is None:
            return False
        with lock, self.log.open("ab") as log:
            self._reap()
            self.pid_file.unlink(missing_ok=True)
            self._process = self.spawn(log=log, lock=lock.fileno())
        return True

    def wait_until_ready(self, *, launched: bool) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.is_ready():
            if time.monotonic() > deadline or (launched and not locks.is_held(self.lock_file)):
                last_lines = "\n".join(self.log.read_text(errors="replace").splitlines()[-5:])
                raise Unavailable(f"The embedded {self.name} server did not start. {self.log} ends:\n{last_lines}")
            # The children of a killed server hold its lock for a moment longer.
            launched = launched or self.launch()
            time.sleep(POLL_SECONDS)

    def stop(self) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        asked = False
        while locks.is_held(self.lock_file):
            if time.monotonic() > deadline:
                raise Unavailable(f"The embedded {self.name} server did not stop. See {self.log}.")
            if not asked and (pid := self.pid()):
                asked = True
                with suppress(ProcessLookupError):
                    os.kill(pid, self.stop_signal)
            time.sleep(POLL_SECONDS)
        self._reap()
        self.socket.unlink(missing_ok=True)

    def _reap(self) -> None:
        if self._process:
            self._process.wait()
