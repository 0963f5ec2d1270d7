"""The embedded PostgreSQL, reached only through a socket in its own folder."""

import os
import pwd
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from claimbook.home import is_root
from claimbook.stack.programs import program, programs_dir
from claimbook.stack.server import Server
from gate.errors import Unavailable

SETTINGS = {
    "listen_addresses": "",
    "unix_socket_directories": ".",
    "unix_socket_permissions": "0700",
    "timezone": "UTC",
    "log_timezone": "UTC",
    # Errors quote values, so the log takes only the server's own events, without their details.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_parameter_max_length": "0",
    "log_checkpoints": "off",
    # An erased value must leave the WAL, and a byte search must be able to tell that it has.
    "wal_recycle": "off",
    "wal_compression": "off",
    "archive_mode": "off",
    # Bulk loads.
    "wal_init_zero": "off",
    "wal_buffers": "16MB",
    "max_wal_size": "4GB",
    "shared_buffers": "512MB",
    "work_mem": "32MB",
    "maintenance_work_mem": "256MB",
    "random_page_cost": "1.1",
    "jit": "off",
    # The scrub and a backup lock every partition and index in one transaction.
    "max_locks_per_transaction": "256",
    # Containers often have only 64 MB in /dev/shm, where parallel queries would otherwise work.
    "dynamic_shared_memory_type": "sysv",
}
THROWAWAY_SETTINGS = {"fsync": "off", "full_page_writes": "off", "shared_buffers": "64MB"}
INITDB_OPTIONS = [
    "--username=claimbook",
    "--auth-local=trust",
    "--auth-host=reject",
    "--encoding=UTF8",
    "--locale=C.UTF-8",
    "--locale-provider=builtin",
]
# No setting keeps the running statement out of a panic's report, so it is cut on its way to the log.
LOG_FILTER = ["grep", "--line-buffered", "--text", "-v", "-e", "STATEMENT:", "-e", "^\t"]


def is_throwaway() -> bool:
    """Tests and drills trade safety in a power cut for speed."""
    return os.environ.get("CLAIMBOOK_THROWAWAY") == "1"


class Postgres(Server):
    name = "postgres"
    stop_signal = signal.SIGINT  # PostgreSQL's "fast" shutdown

    @property
    def socket(self) -> Path:
        return self.home.postgres_socket_dir / ".s.PGSQL.5432"

    @property
    def pid_file(self) -> Path:
        return self.folder / "postmaster.pid"

    def is_ready(self) -> bool:
        try:
            status = self.pid_file.read_text().split()[-1:]
        except FileNotFoundError:
            return False
        return status == ["ready"] and super().is_ready()

    def spawn(self, *, log: IO[bytes], lock: int) -> "subprocess.Popen[bytes]":
        if not self.folder.exists():
            self._create_cluster(lock=lock)
        # We hold the server's lock, so this is left from a crash, whatever now has the process id in it.
        (self.folder / f"{self.socket.name}.lock").unlink(missing_ok=True)
        settings = SETTINGS | (THROWAWAY_SETTINGS if is_throwaway() else {})
        # Written at every start. `ALTER SYSTEM` overrides it, and lasts.
        (self.folder / "postgresql.conf").write_text("".join(f"{k} = '{v}'\n" for k, v in settings.items()))
        command = program("postgres")
        self._filter = subprocess.Popen(
            LOG_FILTER, stdin=subprocess.PIPE, stdout=log, stderr=log, pass_fds=[lock], start_new_session=True
        )
        assert self._filter.stdin
        with self._filter.stdin as filtered:
            return subprocess.Popen(
                [command],
                stdin=subprocess.DEVNULL,
                stdout=filtered,
                stderr=filtered,
                pass_fds=[lock],
                start_new_session=True,
                **_inside(self.folder),
            )

    def _create_cluster(self, *, lock: int) -> None:
        """Build it aside, so that an interrupted first start leaves no half-made database."""
        draft = self.folder.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        if is_root():
            account = _unprivileged_account()
            os.chown(draft, account.pw_uid, account.pw_gid)
        sync = ["--no-sync"] if is_throwaway() else []
        _run([program("initdb"), *INITDB_OPTIONS, *sync], folder=draft, lock=lock)
        _run([program("postgres"), "--single", "postgres"], folder=draft, lock=lock, sql="CREATE DATABASE claimbook")
        draft.rename(self.folder)


def _unprivileged_account() -> pwd.struct_passwd:
    with suppress(KeyError):
        return pwd.getpwnam("claimbook")
    return pwd.getpwnam("nobody")


def _inside(folder: Path) -> dict[str, Any]:
    """How to run a PostgreSQL program on this data folder, untouched by the caller's PG* variables."""
    if not is_root():
        return {"cwd": folder, "env": {"PGDATA": str(folder), "PATH": os.defpath}}
    # PostgreSQL refuses root. The process enters its folder before it gives up root and then names it through
    # /proc, so the home and the folders above it can stay closed to the unprivileged account.
    if folder.stat().st_uid == 0:  # a home that root copied or unpacked
        account = _unprivileged_account()
        for path in [folder, *folder.rglob("*")]:
            os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)
    owner = folder.stat()
    environment = {"PGDATA": "/proc/self/cwd", "PATH": os.defpath}
    return {"cwd": folder, "env": environment, "user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}


def _run(command: list[Path | str], *, folder: Path, lock: int, sql: str = "") -> None:
    try:
        subprocess.run(
            command, input=sql, text=True, capture_output=True, check=True, pass_fds=[lock], **_inside(folder)
        )
    except subprocess.CalledProcessError as error:
        raise Unavailable(f"Could not create the database: {error.stderr.strip()}") from error
    except PermissionError as error:
        raise Unavailable(f"PostgreSQL's account cannot run the programs in {programs_dir()}.") from error
