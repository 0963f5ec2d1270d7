"""A second copy of the ledger, off this host. Request keys are left out: they must be destroyable in one place."""

from collections.abc import Iterator
from pathlib import Path

from django.conf import settings

from erasure import anchors
from erasure.backups import register
from erasure.hooks import Finding
from erasure.models import Request, Result
from erasure.stores import settled
from gate.errors import Conflict, Refused, Unavailable
from gate.keys import MASTER
from gate.personal_data import Target
from gate.screen import current_screen
from gate.shelf import Shelf, current_shelf, shelf_at

EVENTS = "events"
FOLDERS = (EVENTS, "keys", register.MADE, register.GONE, settled.FOLDER, anchors.FOLDER)


def update_mirror() -> int:
    """Bring the mirror up to date, if there is one. Returns how many events it then holds."""
    if not settings.LEDGER_MIRROR:
        return 0
    current_screen()
    return _copy(current_shelf(), _elsewhere(settings.LEDGER_MIRROR), pruning=(register.GONE, anchors.FOLDER))


def fetch_ledger(*, location: str) -> int:
    """Copy a mirror, or any other copy of a ledger, to where this installation keeps its own."""
    source = _elsewhere(location)
    if not source.exists(MASTER):
        raise Refused(f"There is no ledger in {location}: {MASTER} is missing.")
    return _copy(source, current_shelf())


def check_mirror(request: Request, target: Target) -> Iterator[Finding]:
    """No receipt until the mirror knows of the erasure: a recovery from it would bring the person back."""
    if settings.LEDGER_MIRROR:
        name, label = "ledger-mirror", "The erasure is in the ledger's mirror"
        try:
            yield Finding(name, label, Result.PASSED, update_mirror())
        except Refused as error:
            yield Finding(name, label, Result.FAILED, detail=str(error))


def _elsewhere(location: str) -> Shelf:
    # Creating the folder would hide a disk that is not mounted.
    if "://" not in location and not (Path(location).is_absolute() and Path(location).is_dir()):
        raise Unavailable(f"{location} is not the absolute path of a folder that exists. Is its disk mounted?")
    if Path(location) == Path(current_shelf().location):
        raise Refused(f"{location} is this installation's ledger itself.")
    return shelf_at(location)


def _copy(source: Shelf, target: Shelf, *, pruning: tuple[str, ...] = ()) -> int:
    if target.read(MASTER) not in (None, source.read(MASTER)):
        raise Conflict(f"{target.location} holds another installation's ledger. Nothing was copied.")
    # Events are chained, so the last one vouches for all.
    if any(target.read(last) != source.read(last) for last in target.names(EVENTS)[-1:]):
        raise Conflict(f"{target.location} has events that {source.location} lacks. Nothing was copied.")
    for folder in FOLDERS:
        present, wanted = set(target.names(folder)), source.names(folder)
        for name in wanted:
            if name not in present and (content := source.read(name)) is not None:
                target.create(name, content)
        for name in present.difference(wanted) if folder in pruning else ():
            target.destroy(name)
    return len(target.names(EVENTS))
