"""Which backups exist. The list is kept with the ledger, where a restore cannot take it back."""

import json
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone

from access.audit import audit
from erasure.backups.archive import claimed_manifest
from erasure.hooks import RetainedCopy
from erasure.models import Request
from gate.errors import NotFound, Refused
from gate.screen import current_screen
from gate.shelf import current_shelf

MADE, GONE = "backups", "backups-gone"
LONGEST_RETENTION_DAYS = 3660

_UNEXPIRED = (
    "It was made before this erasure was finished, and is kept for disaster recovery. Restoring it erases again before "
    "anything is served. At its expiry Claimbook deletes it, if it is still where it was written."
)
_OVERDUE = "They are past their expiry, but Claimbook could not reach them, and nobody has recorded their destruction."


@dataclass(frozen=True)
class Backup:
    id: str
    made_at: datetime
    expires_on: date  # Fixed when it is made, so that no later setting makes a receipt untrue.
    path: Path

    @classmethod
    def planned(cls, path: Path) -> "Backup":
        if not 0 < settings.BACKUP_DAYS <= LONGEST_RETENTION_DAYS:
            raise Refused(f"CLAIMBOOK_BACKUP_DAYS must be from 1 to {LONGEST_RETENTION_DAYS}.")
        now = timezone.now()
        expires_on = now.date() + timedelta(days=settings.BACKUP_DAYS)
        return cls(f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}", now, expires_on, path)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Backup":
        made_at, expires_on = datetime.fromisoformat(stored["made_at"]), date.fromisoformat(stored["expires_on"])
        return cls(stored["id"], made_at, expires_on, Path(stored["path"]))

    def as_json(self) -> dict[str, str]:
        return {name: str(value) for name, value in asdict(self).items()}

    @property
    def is_expired(self) -> bool:
        """It lasts through its last day, in UTC."""
        return self.expires_on < timezone.now().date()

    @property
    def draft(self) -> Path:
        return self.path.with_name(f".claimbook-{self.id}.part")


def record(backup: Backup) -> None:
    """Also for one that was thought to be gone, and has turned up."""
    current_shelf().create(f"{MADE}/{backup.id}", json.dumps(backup.as_json()).encode())
    current_shelf().destroy(f"{GONE}/{backup.id}")


def strike_off(backup: Backup) -> None:
    current_shelf().create(f"{GONE}/{backup.id}", timezone.now().isoformat().encode())


def existing_backups() -> list[Backup]:
    """Oldest first."""
    shelf = current_shelf()
    gone = {name.replace(GONE, MADE) for name in shelf.names(GONE)}
    return [Backup.from_json(json.loads(shelf.read(name) or b"")) for name in shelf.names(MADE) if name not in gone]


def delete_expired() -> list[Backup]:
    """Delete the expired backups that are still where they were written, and return them."""
    current_screen()
    deleted = [backup for backup in existing_backups() if backup.is_expired and _delete(backup)]
    for backup in deleted:
        strike_off(backup)
        audit("backup.deleted", by=None, made_at=backup.made_at)
    return deleted


def record_destroyed(*, ids: list[str]) -> None:
    """The operator's word that backups which Claimbook cannot reach no longer exist."""
    current_screen()
    known = {backup.id: backup for backup in existing_backups()}
    for id in ids:
        if id not in known:
            raise NotFound(f"There is no backup {id}. `claimbook backups` lists them.")
        if is_in_place(known[id]):
            raise Refused(f"The backup {id} is still at {known[id].path}. Delete it first.")
    for id in ids:
        strike_off(known[id])
        audit("backup.declared_destroyed", by=None, made_at=known[id].made_at)


def is_in_place(backup: Backup) -> bool:
    """Another file may have taken its name."""
    with suppress(Refused, OSError):
        return backup.path.is_file() and claimed_manifest(backup.path)["backup"]["id"] == backup.id
    return False


def backups_as_retained_copies(request: Request) -> Iterator[RetainedCopy]:
    """Asked as the receipt is signed, so every backup is older than the end of the erasure."""
    backups = existing_backups()
    for backup in backups:
        if not backup.is_expired:
            yield RetainedCopy(f"Backup {backup.id}", _UNEXPIRED, backup.expires_on)
    if overdue := [backup.made_at.date() for backup in backups if backup.is_expired]:
        yield RetainedCopy(f"Expired backups made from {overdue[0]} to {overdue[-1]}: {len(overdue)}", _OVERDUE)


def _delete(backup: Backup) -> bool:
    with suppress(OSError):
        if backup.draft.exists():  # Its writer was killed.
            backup.draft.unlink()
            return True
        if is_in_place(backup):
            backup.path.unlink()
            return True
    return False
