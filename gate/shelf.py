"""Where the ledger and its keys are kept: small named files outside the database, each written once and durably."""

import os
import tempfile
from functools import cache
from pathlib import Path
from typing import Protocol

from django.conf import settings

from gate.errors import Unavailable


class Shelf(Protocol):
    """Names look like `events/000000000007`. A shelf that cannot be reached raises `Unavailable`."""

    location: str

    def exists(self, name: str) -> bool:
        """Asked twice on every read of the product, so it must be quick."""

    def read(self, name: str) -> bytes | None: ...

    def create(self, name: str, content: bytes) -> bool:
        """Store all of it durably and return True, or return False because the name is taken."""

    def names(self, folder: str) -> list[str]:
        """The full names in a folder, sorted."""

    def destroy(self, name: str) -> None:
        """Remove every copy. A name that is not there is no error."""


class FolderShelf:
    def __init__(self, location: str) -> None:
        self.location = location

    def exists(self, name: str) -> bool:
        return os.access(f"{self.location}/{name}", os.F_OK)

    def read(self, name: str) -> bytes | None:
        try:
            return Path(self.location, name).read_bytes()
        except FileNotFoundError:
            return None

    def create(self, name: str, content: bytes) -> bool:
        path = Path(self.location, name)
        for folder in (Path(self.location), path.parent):
            if not folder.is_dir():
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                sync_folder(folder.parent)
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.") as draft:
            draft.write(content)
            draft.flush()
            os.fsync(draft.fileno())
            try:
                path.hardlink_to(draft.name)  # Unlike a rename, it fails where the name is taken.
            except FileExistsError:
                return False
        sync_folder(path.parent)
        return True

    def names(self, folder: str) -> list[str]:
        return sorted(f"{folder}/{path.name}" for path in Path(self.location, folder).glob("[!.]*"))

    def destroy(self, name: str) -> None:
        path = Path(self.location, name)
        # A writer that was killed may have left its draft.
        for copy in [*path.parent.glob(f".{path.name}.*"), *path.parent.glob(path.name)]:
            copy.unlink(missing_ok=True)
            sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def current_shelf() -> Shelf:
    if settings.LEDGER_URL and not settings.LEDGER_URL.startswith("s3://"):
        raise Unavailable("CLAIMBOOK_LEDGER_URL must look like s3://bucket/folder.")
    return shelf_at(settings.LEDGER_URL or str(settings.LEDGER_DIR))


@cache
def shelf_at(location: str) -> Shelf:
    """A folder, or s3://bucket/folder."""
    if "://" not in location:
        return FolderShelf(location)
    from gate.s3_shelf import S3Shelf  # boto3 is slow to load

    return S3Shelf(location)
