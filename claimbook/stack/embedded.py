"""Sharing the embedded servers: the first process that needs them starts them, and the last one stops them."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Self

from claimbook.home import Home
from claimbook.stack import locks
from claimbook.stack.broker import Broker
from claimbook.stack.children import IMPORT_ROOT
from claimbook.stack.postgres import Postgres
from claimbook.stack.server import Server


class EmbeddedServers:
    """While this is entered, the servers that the user has not replaced with their own are running."""

    def __init__(self, home: Home) -> None:
        self.home = home
        kinds = {"DATABASE_URL": Postgres, "CELERY_BROKER_URL": Broker}
        self.servers: list[Server] = [kind(home) for variable, kind in kinds.items() if not os.environ.get(variable)]

    def __enter__(self) -> Self:
        with locks.hold(self.home.lock_file("switch")):
            self._use = locks.hold(self.home.lock_file("in-use"), shared=True)
        # If this process is killed, the pipe closes and the shell tidies up in its place.
        self._executor = subprocess.Popen(
            ["sh", "-c", 'read _; exec "$@"', "sh", sys.executable, "-m", __name__, self.home.path],
            cwd=IMPORT_ROOT,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            self.revive()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._use.close()
        self.stop_if_unused()
        self._executor.kill()
        self._executor.communicate()

    def revive(self) -> list[str]:
        """Start each server that is not running and wait until all answer. Returns the names of those it waited for."""
        with locks.hold(self.home.lock_file("switch")):
            launched = {server: server.launch() for server in self.servers if not server.is_ready()}
            for server, by_us in launched.items():
                server.wait_until_ready(launched=by_us)
        return [server.name for server in launched]

    def stop_if_unused(self) -> None:
        with locks.hold(self.home.lock_file("switch")):
            if locks.is_held(self.home.lock_file("in-use")):
                return
            for server in self.servers:
                server.stop()


if __name__ == "__main__":
    EmbeddedServers(Home(Path(sys.argv[1]))).stop_if_unused()
