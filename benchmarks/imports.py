"""Times a first load, a re-sync with 2% changed, and an as-of read, for Claimbook and its peers.

    python -m benchmarks.imports [--facts 200000 2000000] [--only claimbook mariadb] [--runs 3]

Loads and re-syncs are timed as whole processes, from the same file, with every server durable. The best of the runs
counts. Memory is the most that the contender's own processes held together, without the database server.
"""

import argparse
import json
import os
import select
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
import psycopg

from benchmarks.exports import MAPPING, write_exports
from claimbook.home import Home
from claimbook.stack.embedded import EmbeddedServers

LABELS = {
    "claimbook": "Claimbook",
    "simple_history": "django-simple-history",
    "pghistory:rows": "django-pghistory, default triggers",
    "pghistory": "django-pghistory, statement triggers",
    "pghistory:copy": "The same, loaded by raw COPY",
    "mariadb": "MariaDB bitemporal table",
    "plain_copy": "Limit: raw COPY, no history",
}


class Result(NamedTuple):
    load: float
    sync: float | None
    read: float | None
    megabytes: float


def timed(command: list[str | Path], environment: dict[str, str]) -> tuple[float, float, str]:
    """Seconds, peak megabytes, and what it printed."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(command, env=os.environ | environment, stdout=subprocess.PIPE, text=True)
    with os.fdopen(os.pidfd_open(process.pid)) as ended:
        while not select.select([ended], [], [], 0.25)[0]:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children()]))
    seconds, (output, _) = time.perf_counter() - began, process.communicate()
    if process.returncode:
        sys.exit(f"{command} failed")
    return seconds, peak / 1e6, output


@contextmanager
def postgres(folder: Path) -> Iterator[tuple[dict[str, str], psycopg.Connection]]:
    home = Home.open(folder / "home")
    socket = str(home.postgres_socket_dir)
    environment = {"CLAIMBOOK_HOME": str(home.path), "DJANGO_SETTINGS_MODULE": "claimbook.settings"}
    with EmbeddedServers(home), psycopg.connect(host=socket, port=5432, user="claimbook", autocommit=True) as database:
        yield environment | {"PEER_SOCKET": socket, "PEER_DATABASE": "claimbook"}, database


@contextmanager
def mariadb(folder: Path) -> Iterator[tuple[dict[str, str], None]]:
    socket = folder / "mariadb.sock"
    options = ["--no-defaults", f"--datadir={folder / 'mariadb'}", *(["--user=root"] if os.geteuid() == 0 else [])]
    subprocess.run(
        ["mariadb-install-db", *options, "--auth-root-authentication-method=normal"], check=True, capture_output=True
    )
    tuning = ["--innodb-buffer-pool-size=1G", "--innodb-log-file-size=1G", "--skip-networking", f"--socket={socket}"]
    program = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin") or "mariadbd"
    with subprocess.Popen([program, *options, *tuning], stderr=subprocess.DEVNULL) as server:
        try:
            while not socket.exists() and server.poll() is None:
                time.sleep(0.1)
            yield {"PEER_SOCKET": str(socket)}, None
        finally:
            server.terminate()


def measure(name: str, files: Path, changed: int) -> Result:
    module, _, variant = name.partition(":")
    step: list[str | Path] = [sys.executable, "-m", f"benchmarks.peers.{module}"]
    first, second = files / "first.csv", files / "second.csv"
    commands = [[*step, "load", first], [*step, "sync", second]]
    with TemporaryDirectory() as folder, (mariadb if name == "mariadb" else postgres)(Path(folder)) as (env, database):
        if name == "claimbook":
            manage: list[str | Path] = [sys.executable, "manage.py"]
            timed([*manage, "migrate", "--verbosity=0"], env)
            options: list[str | Path] = ["--source=crm", "--mapping", files / "mapping.toml", "--json"]
            commands = [[*manage, "import", file, *options] for file in (first, second)]
        else:
            env = env | {"DJANGO_SETTINGS_MODULE": "", "PEER_VARIANT": variant}
        timed([*step, "create"], env)
        load_time, load_memory, _ = timed(commands[0], env)
        if name == "plain_copy":
            return Result(load_time, None, None, load_memory)
        if database:  # as the night between two syncs would
            database.execute("VACUUM ANALYZE")
            database.execute("CHECKPOINT")
        sync_time, sync_memory, output = timed(commands[1], env)
        assert name != "claimbook" or json.loads(output)["changed"] == changed, "the re-sync must find every change"
        return Result(
            load_time, sync_time, float(timed([*step, "read", second], env)[2]), max(load_memory, sync_memory)
        )


def table(facts: int, results: dict[str, Result]) -> Iterator[str]:
    yield f"\n| {facts:,} facts | First load, facts/s | Re-sync, facts/s | As-of read, ms | Memory, MB |"
    yield "| --- | --- | --- | --- | --- |"
    ours = results.get("claimbook")
    for name, result in results.items():
        cells = []
        for step, seconds in enumerate(result[:3]):
            figure = (
                "" if not seconds else f"{seconds * 1000:.2f}" if step == 2 else f"{round(facts / seconds, -2):,.0f}"
            )
            own = ours[step] if ours and result is not ours else None
            cells.append(f"{figure} (ours {seconds / own:.2f}×)" if seconds and own else figure)
        yield f"| {LABELS[name]} | {' | '.join(cells)} | {result.megabytes:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, nargs="+", default=[200_000, 2_000_000])
    parser.add_argument("--only", nargs="+", choices=list(LABELS), default=list(LABELS))
    parser.add_argument("--runs", type=int, default=1)
    options = parser.parse_args()
    for facts in options.facts:
        with TemporaryDirectory() as folder:
            files, results = Path(folder), {}
            (files / "mapping.toml").write_text(MAPPING)
            changed = write_exports(files / "first.csv", files / "second.csv", facts=facts)
            for name in options.only:
                runs = [measure(name, files, changed) for _ in range(options.runs)]
                results[name] = Result(*(figures[0] and min(figures) for figures in zip(*runs, strict=True)))
        print(*table(facts, results), sep="\n", flush=True)


if __name__ == "__main__":
    main()
