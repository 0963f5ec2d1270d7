"""A sweep of every file in Django's storage, decoded as its folder's declaration says."""

from collections.abc import Iterator
from contextlib import suppress

from django.core.files.storage import default_storage

from erasure.hooks import Finding
from erasure.models import Result
from erasure.verification.matching import Inspector, tally
from gate.personal_data import StoredFiles, declared


def sweep_files(inspector: Inspector, seen: set[str]) -> Iterator[Finding]:
    """Skips the names in `seen`, and adds those it reads."""
    if not inspector.needles:
        return
    decoders = {files.folder: files.decode for files in declared(StoredFiles)}
    read = found = undeclared = 0
    for name in every_stored_file() - seen:
        if (decode := decoders.get(name.partition("/")[0])) is None:
            undeclared += 1
            continue
        with suppress(FileNotFoundError), default_storage.open(name) as file:
            found += inspector.survives([name, *decode(name, file.read())])
            read += 1
            seen.add(name)
    if undeclared:
        detail = "They lie outside every declared folder, so it is not known how to read them."
        yield Finding("unread-files", "Stored files of an unknown kind", Result.FAILED, undeclared, detail=detail)
    yield tally("files", "Stored files", read, found, "It is still in a stored file." if found else "")


def every_stored_file() -> set[str]:
    names, folders = set(), [""]
    while folders:
        folder = folders.pop()
        with suppress(FileNotFoundError):
            inner, files = default_storage.listdir(folder)
            folders += [f"{folder}{name}/" for name in inner]
            names |= {f"{folder}{name}" for name in files}
    return names
