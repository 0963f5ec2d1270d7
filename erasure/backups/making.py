"""Making a backup, while everything else keeps running."""

import os
from contextlib import suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction

from access.audit import audit
from erasure.backups import archive
from erasure.backups.database import dumped
from erasure.backups.register import Backup, record, strike_off
from erasure.verification.files import every_stored_file
from gate.database import fetch
from gate.errors import Conflict, Refused
from gate.models import State
from gate.screen import current_screen
from gate.shelf import sync_folder

ATTEMPTS = 5


class _FileVanished(Exception):
    pass


def make_backup(*, path: Path, pg_dump: Path) -> Backup:
    """The file appears whole or not at all."""
    current_screen()
    backup = Backup.planned(_usable(path.resolve()))
    try:
        draft = os.fdopen(os.open(backup.draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb")
    except OSError as error:
        raise Refused(f"Cannot write to {backup.path.parent}: {error.strerror}.") from error
    try:
        with draft:
            record(backup)  # before the snapshot, so that no receipt can miss a backup that holds its person
            _write_consistently(draft, backup, pg_dump)
            draft.flush()
            os.fsync(draft.fileno())
        backup.draft.replace(backup.path)
    except BaseException:
        backup.draft.unlink()
        strike_off(backup)
        raise
    sync_folder(backup.path.parent)
    audit("backup.made", by=None, made_at=backup.made_at)
    return backup


def _usable(path: Path) -> Path:
    for folder in (settings.MEDIA_ROOT, settings.LEDGER_DIR):
        if path.is_relative_to(Path(folder).resolve()):
            raise Refused(f"A backup cannot be written inside {folder}.")
    if path.exists() and not path.is_file():
        raise Refused(f"{path} is not a file. Name the file to write, such as backups/claimbook.zip.")
    if path.exists() and path.stat().st_size:
        try:
            archive.claimed_manifest(path)
        except Refused as error:
            raise Refused(f"{path} exists and is not a Claimbook backup, so it is not replaced.") from error
    return path


def _write_consistently(file: IO[bytes], backup: Backup, pg_dump: Path) -> None:
    for _ in range(ATTEMPTS):
        with suppress(_FileVanished):
            return _write(file, backup, pg_dump)
        file.seek(0)
        file.truncate()
    raise Conflict("Stored files kept being deleted while they were copied. Try again when fewer imports are running.")


def _write(file: IO[bytes], backup: Backup, pg_dump: Path) -> None:
    """Files are listed on both sides of the snapshot and read after it.

    So the backup has every file that its rows name, and none that an erasure had deleted by then.
    """
    names, writer = every_stored_file(), archive.Writer(file)
    with writer.zip, transaction.atomic(durable=True):
        fetch("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY", prepare=False)
        [(snapshot,)] = fetch("SELECT pg_export_snapshot()")
        for name in sorted(names | every_stored_file()):
            try:
                with default_storage.open(name) as stored:
                    writer.add(archive.FILES + name, stored)
            except FileNotFoundError as error:
                raise _FileVanished from error
        with dumped(pg_dump, snapshot=snapshot) as sql:
            writer.add(archive.DATABASE, sql)
        state = State.objects.get()
        writer.add_manifest(
            backup=backup.as_json(),
            ledger={"id": str(state.ledger_id), "position": state.position, "head": state.head},
            migrations=[name for (name,) in fetch("SELECT app || '.' || name FROM django_migrations ORDER BY id")],
        )
