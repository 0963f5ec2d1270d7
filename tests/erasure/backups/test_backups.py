"""Making backups, their expiry, and what a restore refuses."""

import json
import shutil
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from claimbook.stack.programs import program
from erasure.backups import archive, making, register
from erasure.backups.restoring import restore_backup
from gate.errors import Refused, Unavailable
from gate.shelf import current_shelf
from tests.erasing import approved, erase

pytestmark = pytest.mark.django_db(transaction=True)


def back_up(path):
    return making.make_backup(path=path, pg_dump=program("pg_dump"))


def restore(path, **options):
    """As far as the first change, which cannot happen: there is no such program."""
    restore_backup(path=path, psql=Path("/no/psql"), migrate=None, **options)


@pytest.fixture
def days_pass(monkeypatch):
    def wait(days):
        later = timezone.now() + timedelta(days=days)
        monkeypatch.setattr(timezone, "now", lambda: later)

    return wait


def test_a_failed_backup_leaves_the_earlier_file_and_nothing_else(tmp_path):
    first = back_up(tmp_path / "backup")
    with pytest.raises(Unavailable, match="The backup failed"):
        making.make_backup(path=first.path, pg_dump=Path(shutil.which("false")))
    assert (list(tmp_path.iterdir()), register.existing_backups()) == ([first.path], [first])
    assert register.is_in_place(first)


def test_it_replaces_nothing_but_a_backup(tmp_path, settings):
    (notes := tmp_path / "notes").write_text("precious")
    for path in (notes, tmp_path, tmp_path / "no/folder", settings.MEDIA_ROOT / "backup", settings.LEDGER_DIR / "b"):
        with pytest.raises(Refused):
            back_up(path)
    assert (notes.read_text(), register.existing_backups()) == ("precious", [])


def test_a_file_that_is_deleted_meanwhile_means_a_new_snapshot(tmp_path, monkeypatch):
    for name in ("uploads/a", "uploads/b"):
        default_storage.save(name, ContentFile(b"rows"))
    add = archive.Writer.add

    def add_and_delete(*arguments):
        add(*arguments)
        default_storage.delete("uploads/b")

    monkeypatch.setattr(archive.Writer, "add", add_and_delete)
    with archive.checked(back_up(tmp_path / "backup").path) as (contents, _):
        assert contents.namelist() == ["files/uploads/a", "database.sql", "manifest.json"]


def test_expiry_deletes_what_it_can_reach_and_receipts_admit_the_rest(ana, officer, tmp_path, settings, days_pass):
    settings.BACKUP_DAYS = 3
    reached, moved = back_up(tmp_path / "reached"), back_up(tmp_path / "moved")
    moved.path.rename(tmp_path / "off-site")
    settings.BACKUP_DAYS = 30
    newer = back_up(moved.path)
    days_pass(3)
    assert register.delete_expired() == []
    days_pass(1)
    assert register.delete_expired() == [reached]
    assert {path.name for path in tmp_path.iterdir()} == {"moved", "off-site"}
    copies = erase("person:ana", officer).receipt.document["retained_copies"]
    assert [(copy["what"][:29], copy["expires_on"]) for copy in copies] == [
        (f"Backup {newer.id}", str(newer.expires_on)),
        (f"Expired backups made from {moved.made_at}"[:29], None),
    ]
    with pytest.raises(Refused, match="Delete it first"):
        register.record_destroyed(ids=[moved.id, newer.id])
    register.record_destroyed(ids=[moved.id])
    assert register.existing_backups() == [newer]

    with pytest.raises(Refused, match="--even-expired"):
        restore(tmp_path / "off-site")
    with pytest.raises(FileNotFoundError, match="psql"):
        restore(tmp_path / "off-site", even_expired=True)
    assert {backup.id for backup in register.existing_backups()} == {moved.id, newer.id}


def test_a_manifest_cannot_be_edited(tmp_path):
    with zipfile.ZipFile(back_up(tmp_path / "backup").path) as original:
        manifest = json.loads(original.read("manifest.json"))
    for change, said in [({"sha256": {}}, "it was changed"), ({"format": 2}, "newer format")]:
        with zipfile.ZipFile(tmp_path / "edited", "w") as edited:
            edited.writestr("manifest.json", json.dumps(manifest | change))
        with pytest.raises(Refused, match=said):
            restore(tmp_path / "edited")


def test_a_ledger_that_is_behind_the_present_database_is_refused(ana, officer, tmp_path):
    backup = back_up(tmp_path / "backup")
    approved("person:ana", officer)
    current_shelf().destroy(current_shelf().names("events")[-1])
    with pytest.raises(Unavailable, match="out of date"):
        restore(backup.path)
