"""Removing the bytes that DELETE leaves behind: in tables and indexes, planner statistics, stray files and the WAL.

Dead rows and aborted writes can lie in any table, so every table that may hold personal data is rewritten, one
partition at a time. A rewrite copies dead rows that an older snapshot could still see, so each waits those out.
"""

import re
import time
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.db import OperationalError, connection, transaction
from psycopg.errors import DeadlockDetected, LockNotAvailable

from erasure.hooks import Finding
from erasure.models import Result
from gate.database import fetch
from gate.personal_data import Impersonal, declared, table_name

REWRITTEN_BYTES_A_SECOND = 80_000_000  # about half of what benchmarks/erasure.py measures
LOCK_TIMEOUT_MS, LOCK_ATTEMPTS = 250, 8

_LEAVES = """
    SELECT leaf.oid::regclass::text, coalesce(pg_partition_root(leaf.oid), leaf.oid)::regclass::text,
           pg_total_relation_size(leaf.oid), pg_has_role(leaf.relowner, 'USAGE')
    FROM pg_class leaf JOIN pg_namespace space ON space.oid = leaf.relnamespace
    WHERE leaf.relkind IN ('r', 'm') AND space.nspname !~ '^(pg_|information_schema$)' ORDER BY 1
"""
# A running transaction in any database holds back every new snapshot; a snapshot matters only in this one.
_OLDER = """
    SELECT (SELECT count(*) FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND (age(backend_xid) >= mark
                OR (age(backend_xmin) >= mark AND coalesce(datname, current_database()) = current_database())))
         + (SELECT count(*) FROM pg_prepared_xacts WHERE age(transaction) >= mark)
         + (SELECT count(*) FROM pg_replication_slots WHERE age(xmin) >= mark OR age(catalog_xmin) >= mark)
    FROM age(%s::text::xid) mark
"""
# ANALYZE leaves the statistics of an emptied table as they were.
_FORGET_STATISTICS = """
    WITH tree AS (SELECT %(table)s::text::regclass AS relid UNION SELECT relid FROM pg_partition_tree(%(table)s::text))
    DELETE FROM pg_statistic
    WHERE starelid IN (SELECT relid FROM tree UNION SELECT indexrelid FROM pg_index JOIN tree ON indrelid = relid)
"""
_FOLDER = "SELECT 'base/' || oid FROM pg_database WHERE datname = current_database()"
_TABLE_FILE = re.compile(r"(\d+)(\.\d+)?")


class MustWait(Exception):
    """Something else is using the database. The message says what, and the scrub is tried again."""


def longest_lock_estimate() -> float:
    """In seconds."""
    return max((size for _, _, size, _ in _leaves()), default=0) / REWRITTEN_BYTES_A_SECOND


def scrub_storage(*, patience: float) -> list[Finding]:
    """Scrub whatever was deleted before this call. Wait at most `patience` seconds for each older transaction."""
    [(superuser,)] = fetch("SELECT current_setting('is_superuser') = 'on'")
    files = _table_files() if superuser else set()
    _outlast_older_transactions(patience)
    leaves = _leaves()
    owned = [leaf for leaf in leaves if leaf[3]]
    longest = max((_rewrite(name) for name, _, size, _ in owned if size), default=0)
    for table in sorted({root for _, root, _, _ in owned}):
        with transaction.atomic():
            if superuser:
                fetch(f"LOCK {table} IN SHARE UPDATE EXCLUSIVE MODE", prepare=False)  # keeps autovacuum's ANALYZE out
                fetch(_FORGET_STATISTICS, {"table": table}, prepare=False)
            fetch(f"ANALYZE {table}", prepare=False)
    findings = [_layer("tables", "Tables and indexes rewritten", len(owned), f"Longest lock: {longest:.2f} s.")]
    if others := len(leaves) - len(owned):
        findings.append(_retained("other-tables", f"Dead rows in {others} tables", "Another database role owns them."))
    if superuser:
        _outlast_older_transactions(patience)
        catalogues = [_rewrite(name) for name in ("pg_statistic", "pg_statistic_ext_data")]
        findings += [
            _layer("statistics", "Planner statistics rebuilt", len(catalogues)),
            _stray_files(files),
            replace_wal(),
        ]
    else:
        ground = "Claimbook's database role is not permitted to clear them."
        findings += [_retained("statistics", "Old planner statistics", ground), _retained("wal", _WAL, ground)]
    return [*findings, *_beyond_this_server()]


def _leaves() -> list[tuple[str, str, int, bool]]:
    impersonal = {table_name(declaration.table) for declaration in declared(Impersonal)}
    return [leaf for leaf in fetch(_LEAVES, prepare=False) if leaf[1] not in impersonal]


def _outlast_older_transactions(patience: float) -> None:
    [(mark,)] = fetch("SELECT pg_current_xact_id()::xid::text")
    deadline = time.monotonic() + patience
    while fetch(_OLDER, [mark])[0][0]:
        if time.monotonic() > deadline:
            raise MustWait("An older transaction, backup or replica can still see the deleted rows.")
        time.sleep(0.05)


def _rewrite(table: str) -> float:
    """Return how long it was locked. Even a rewrite that only queues blocks readers, so it soon steps back."""
    with connection.cursor() as cursor:
        cursor.execute(f"SET lock_timeout = {LOCK_TIMEOUT_MS}")
        try:
            for _ in range(LOCK_ATTEMPTS):
                [(before,)] = fetch("SELECT pg_relation_filenode(%s::text::regclass)", [table])
                started = time.monotonic()
                try:
                    cursor.execute(f"VACUUM FULL {table}")
                except OperationalError as error:
                    if not isinstance(error.__cause__, LockNotAvailable | DeadlockDetected):
                        raise
                    time.sleep(2 * LOCK_TIMEOUT_MS / 1000)
                    continue
                locked = time.monotonic() - started
                # Where it skips a table, VACUUM only warns.
                if fetch("SELECT pg_relation_filenode(%s::text::regclass)", [table]) != [(before,)]:
                    return locked
        finally:
            cursor.execute("RESET lock_timeout")
    raise MustWait(f"The table {table} is in use and could not be rewritten.")


def _table_files() -> set[str]:
    return {name for (name,) in fetch(f"SELECT pg_ls_dir(({_FOLDER}))") if _TABLE_FILE.fullmatch(name)}


def _stray_files(earlier: set[str]) -> Finding:
    """A crash during a rewrite leaves a copy of the table that PostgreSQL never deletes.

    `earlier` was listed before older transactions were waited out, so no file in it is still being built.
    """
    fetch("CHECKPOINT", prepare=False)  # removes the files that were merely dropped
    known = {str(node) for (node,) in fetch("SELECT pg_relation_filenode(oid) FROM pg_class")}
    [(folder,)] = fetch(_FOLDER)
    unknown = [f"{folder}/{name}" for name in earlier if name.partition(".")[0] not in known]
    strays = [path for path in unknown if fetch("SELECT size FROM pg_stat_file(%s::text, true)", [path])[0][0]]
    if strays and not settings.EMBEDDED_DATABASE:
        ground = f"Only the server's administrator can delete them: {', '.join(sorted(strays))}."
        return _retained("strays", "Files that a database crash left behind", ground)
    for path in strays:
        Path(settings.CLAIMBOOK_HOME, "postgres", path).unlink(missing_ok=True)
    return _layer("strays", "No table files left from a crash", len(earlier), f"{len(strays)} deleted." * bool(strays))


_WAL = "The write-ahead log"


def replace_wal() -> Finding:
    [(last,)] = fetch("SELECT pg_walfile_name(pg_current_wal_insert_lsn())")
    for _ in range(2):
        fetch("SELECT pg_switch_wal()::text")
        fetch("CHECKPOINT", prepare=False)
    segments = [name for (name,) in fetch("SELECT name FROM pg_ls_waldir() WHERE name ~ '^[0-9A-F]{24}'")]
    [(recycled, archived)] = fetch("SELECT current_setting('wal_recycle'), current_setting('archive_mode')")
    if recycled != "off":
        return _retained("wal", _WAL, "The server reuses its files (wal_recycle), so old bytes stay until overwritten.")
    if archived != "off":
        return _retained("wal", _WAL, "The server archives it.")
    if any(name <= last for name in segments):
        return _retained("wal", _WAL, "The server keeps older segments, as for a replica.")
    return _layer("wal", "Write-ahead log replaced", len(segments))


def _beyond_this_server() -> Iterator[Finding]:
    if not settings.EMBEDDED_DATABASE:
        what = "Logs, snapshots and replicas of the database server"
        yield _retained("server", what, "The server is not run by Claimbook, which cannot see them.")


def _layer(name: str, label: str, examined: int, detail: str = "") -> Finding:
    return Finding(name, label, Result.PASSED, examined, detail=detail)


def _retained(name: str, label: str, ground: str) -> Finding:
    return Finding(name, label, Result.RETAINED, detail=ground)
