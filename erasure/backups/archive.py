"""The backup file: a ZIP of the database, the stored files, and a signed manifest with the SHA-256 of each."""

import hashlib
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from gate.errors import Refused
from gate.signing import check_signature, public_key, signed

FORMAT = 1
MANIFEST, DATABASE, FILES = "manifest.json", "database.sql", "files/"
LARGEST_MANIFEST = 64 * 1024 * 1024
CHUNK = 1024 * 1024

_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, RuntimeError, OSError)


class Writer:
    def __init__(self, file: IO[bytes]) -> None:
        self.zip = ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1)
        self._digests: dict[str, str] = {}

    def add(self, name: str, source: IO[bytes]) -> None:
        digest = hashlib.sha256()
        with self.zip.open(name, "w", force_zip64=True) as member:
            while chunk := source.read(CHUNK):
                digest.update(chunk)
                member.write(chunk)
        self._digests[name] = digest.hexdigest()

    def add_manifest(self, **contents: Any) -> None:
        manifest = signed({"type": "backup", "format": FORMAT, **contents, "sha256": self._digests})
        self.zip.writestr(MANIFEST, json.dumps(manifest, indent=2))


def claimed_manifest(path: Path) -> dict[str, Any]:
    """What the file says of itself, unchecked."""
    with path.open("rb") as file, _unreadable_is_refused(path), ZipFile(file) as archive:
        manifest = json.loads(_manifest_bytes(archive))
        if manifest["type"] != "backup":
            raise ValueError
        if manifest["format"] != FORMAT:
            raise Refused(f"{path} is in a newer format than this Claimbook reads. Upgrade it first.")
        return {"backup": {"id": manifest["backup"]["id"]}, "ledger": {"id": manifest["ledger"]["id"]}}


@contextmanager
def checked(path: Path) -> Iterator[tuple[ZipFile, dict[str, Any]]]:
    """The open file and its manifest, once every byte is known to be what this installation wrote.

    The signature matters: a restore runs the file's SQL with all the rights of Claimbook's database role.
    """
    with ZipFile(path) as archive:
        with _unreadable_is_refused(path):
            manifest = check_signature(_manifest_bytes(archive), public_key(), what=f"The backup {path}")
            for name, digest in manifest["sha256"].items():
                with archive.open(name) as member:
                    if hashlib.file_digest(member, "sha256").hexdigest() != digest:  # type: ignore[call-overload]
                        raise ValueError
        yield archive, manifest


def _manifest_bytes(archive: ZipFile) -> bytes:
    with archive.open(MANIFEST) as member:
        return member.read(LARGEST_MANIFEST)


@contextmanager
def _unreadable_is_refused(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise Refused(f"{path} is damaged, or is not a Claimbook backup. Nothing was changed.") from error
