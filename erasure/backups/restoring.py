"""Restoring a backup. Every check comes before the first change."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader

from access.audit import audit
from access.chain import mark_restore
from access.models import Token
from erasure import progress
from erasure.anchors import stored_heads
from erasure.backups import archive
from erasure.backups.database import replace_database
from erasure.backups.register import Backup, record
from erasure.models import RESTRICTION, UNDER_WAY, Request
from erasure.scrub import replace_wal
from erasure.verification.files import every_stored_file
from gate import ledger
from gate.database import fetch
from gate.errors import Conflict, Refused, Unavailable
from gate.keys import MASTER, master
from gate.screen import current_screen
from gate.shelf import current_shelf

PATIENCE = 3  # seconds, for connections that are just closing

_OTHER_CLIENTS = """
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid() AND usesysid IS NOT NULL
"""


class CaughtUp(NamedTuple):
    events: int  # replayed from the ledger
    unfinished: int  # erasures that are blocked, but have no receipt yet

    def __str__(self) -> str:
        waiting = f" Erasures that are blocked and still to finish: {self.unfinished}." * bool(self.unfinished)
        return f"Events replayed from the erasure ledger: {self.events}.{waiting}"


def restore_backup(*, path: Path, psql: Path, migrate: Callable[[], None], even_expired: bool = False) -> CaughtUp:
    _require_ledger(archive.claimed_manifest(path)["ledger"]["id"])
    with archive.checked(path) as (contents, manifest):
        backup = replace(Backup.from_json(manifest["backup"]), path=path.resolve())
        if backup.is_expired and not even_expired:
            raise Refused(
                f"This backup expired on {backup.expires_on}, and receipts may have promised that it would be gone. "
                "To restore it all the same, add --even-expired."
            )
        _require_known_migrations(manifest["migrations"])
        _require_whole_ledger(manifest["ledger"])
        _require_no_other_clients()
        record(backup)
        revoked = _revoked_tokens()
        # The database goes first. From its commit it is behind the ledger, and the replay covers the files too.
        _replace_database(contents, psql)
        _replace_files(contents, [name for name in manifest["sha256"] if name.startswith(archive.FILES)])
    migrate()
    for digest, revoked_at in revoked:
        Token.objects.filter(digest=digest, revoked_at=None).update(revoked_at=revoked_at)
    fetch("ANALYZE", prepare=False)
    caught_up = catch_up()
    audit("backup.restored", by=None, made_at=backup.made_at, expired=backup.is_expired)
    return caught_up


def catch_up() -> CaughtUp:
    """After a restore of any kind: open a new segment of the audit log, replay the ledger and finish its erasures."""
    before = ledger.bound_state().position
    mark_restore(stored_heads())
    current_screen()
    events = ledger.bound_state().position - before
    unfinished = Request.objects.filter(state__in=UNDER_WAY).exclude(kind=RESTRICTION)
    with suppress(Conflict):  # The scrub has to wait. The blocks hold, and a worker carries on.
        progress.scrub_now()
        for request in unfinished.all():
            progress.run_verification(request.id)
    return CaughtUp(events, unfinished.count())


def _require_ledger(ledger_id: str) -> None:
    shelf = current_shelf()
    if not (present := shelf.exists(MASTER)) or str(master().ledger_id) != ledger_id:
        aside = " Another ledger is there now: use a new CLAIMBOOK_HOME, or move that one aside." if present else ""
        raise Unavailable(
            f"This backup needs its erasure ledger ({ledger_id}) and the ledger's keys, or erased people would return. "
            f"Bring the original installation's ledger to {shelf.location}, or its mirror with "
            f"`claimbook fetch-ledger`.{aside} Nothing was changed."
        )


def _require_whole_ledger(needed: dict[str, Any]) -> None:
    """It must reach as far as the backup, and as far as the database that is about to be replaced."""
    seals = [""]
    while event := ledger.read_event(len(seals), after=seals[-1]):
        seals.append(event.seal)
    places = [(needed["position"], needed["head"])]
    with suppress(DatabaseError):  # An empty or broken database has no say.
        places += fetch("SELECT position, head FROM gate_state WHERE ledger_id = %s", [master().ledger_id])
    has_gap = len(current_shelf().names("events")) >= len(seals)
    if has_gap or any(seals[position : position + 1] != [head] for position, head in places):
        raise Unavailable(
            f"The erasure ledger in {current_shelf().location} is incomplete or out of date. "
            "Bring a complete, current copy of the ledger. Nothing was changed."
        )


def _require_known_migrations(applied: list[str]) -> None:
    known = {f"{app}.{name}" for app, name in MigrationLoader(None).disk_migrations}
    if unknown := [name for name in applied if name not in known]:
        raise Refused(
            f"A newer Claimbook made this backup (it has the migration {unknown[0]}). Upgrade this one first."
        )


def _require_no_other_clients() -> None:
    deadline = time.monotonic() + PATIENCE
    while others := fetch(_OTHER_CLIENTS)[0][0]:
        if time.monotonic() > deadline:
            raise Conflict(f"The database has other connections ({others}). Stop Claimbook on every host first.")
        time.sleep(0.1)


def _revoked_tokens() -> list[tuple[Any, ...]]:
    with suppress(DatabaseError):  # An empty or broken database cannot tell.
        return fetch("SELECT digest, revoked_at FROM access_token WHERE revoked_at IS NOT NULL")
    return []


def _replace_database(contents: ZipFile, psql: Path) -> None:
    try:
        with contents.open(archive.DATABASE) as dump:
            replace_database(psql, dump)
    except BaseException:
        with suppress(DatabaseError):  # Rows that were rolled back, erased people's among them, are in the log.
            replace_wal()
        raise
    connection.close()  # Its prepared statements are of the tables that are gone.


def _replace_files(contents: ZipFile, members: list[str]) -> None:
    for name in every_stored_file():
        default_storage.delete(name)
    for member in members:
        with contents.open(member) as file:
            default_storage.save(member.removeprefix(archive.FILES), File(file))
