"""Files that wait in Django's storage to be imported. Their names there are random, and say nothing."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage

from gate.errors import Refused
from gate.screen import Screen
from gate.tombstones import redact_buried

FOLDER = "imports"
GONE = "The uploaded file is no longer stored. An erasure deletes any file that names the person. Upload it again."
_LONGEST_NAME = 200


def check_size(size: int) -> None:
    if size > settings.IMPORT_LIMIT_MB << 20:
        raise Refused(
            f"The file is over {settings.IMPORT_LIMIT_MB:,} MB. Split it, or import it with `claimbook import`."
        )


@contextmanager
def copied(content: IO[bytes]) -> Iterator[Path]:
    """The readers need a path. The copy has no name, so it cannot outlive a killed process and an erasure."""
    with TemporaryFile() as copy:
        shutil.copyfileobj(content, copy)
        copy.flush()
        yield Path(f"/proc/{os.getpid()}/fd/{copy.fileno()}")


def store(path: Path) -> str:
    with path.open("rb") as content:
        return default_storage.save(f"{FOLDER}/{uuid.uuid4().hex}", File(content))


@contextmanager
def stored_path(name: str) -> Iterator[Path]:
    if not (name and default_storage.exists(name)):
        raise Refused(GONE)
    if isinstance(default_storage, FileSystemStorage):
        yield Path(default_storage.path(name))
    else:
        with default_storage.open(name) as content, copied(content) as path:
            yield path


def discard(name: str) -> None:
    if name:
        default_storage.delete(name)


def admitted(screen: Screen, text: str) -> str:
    """The text as it may be stored or shown: without anyone who is blocked or erased."""
    return screen.redact(redact_buried([text])[0])


def file_name(screen: Screen, name: str) -> str:
    return admitted(screen, "".join(filter(str.isprintable, name)))[-_LONGEST_NAME:] or "The file"
