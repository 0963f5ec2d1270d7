"""The embedded Valkey: Celery's broker and the shared cache. It writes nothing to disk."""

import signal
import subprocess
from pathlib import Path
from typing import IO

from claimbook.stack.programs import program
from claimbook.stack.server import Server


class Broker(Server):
    name = "broker"
    stop_signal = signal.SIGKILL  # there is nothing to save, and a polite stop takes a tenth of a second

    @property
    def socket(self) -> Path:
        return self.home.broker_socket

    @property
    def pid_file(self) -> Path:
        return self.home.pid_file(self.name)

    def spawn(self, *, log: IO[bytes], lock: int) -> "subprocess.Popen[bytes]":
        self.folder.mkdir(mode=0o700, exist_ok=True)
        options = {
            "port": "0",
            "unixsocket": self.socket.name,
            "unixsocketperm": "700",
            "pidfile": str(self.pid_file),
            "save": "",
            "appendonly": "no",
            "loglevel": "warning",
            "crash-log-enabled": "no",  # a crash report quotes the last command
            "locale-collate": "C",
        }
        return subprocess.Popen(
            [program("valkey-server"), *(word for name, value in options.items() for word in (f"--{name}", value))],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock],
            start_new_session=True,
        )
