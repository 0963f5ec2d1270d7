"""Picks up a sync's new files, each once and the oldest first."""

from collections.abc import Iterator
from contextlib import ExitStack
from datetime import datetime, timedelta
from hashlib import file_digest
from pathlib import Path

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from access.installation import installation
from gate.errors import Refused, Unavailable
from gate.keys import keyed_hash
from gate.screen import admit_write, current_screen
from imports.dating import database_now, export_time
from imports.models import Import, Sync, TakenFile
from imports.queue import queue_import, tell_keepers
from imports.reading import bound
from imports.saved import mapping_for
from imports.syncs import places
from imports.syncs.places import Bucket, Changed, Folder, Offered, matching_files, place_of
from imports.tables import open_table
from imports.uploads import admitted, check_size, copied, file_name, store

_AFTER_AN_ERROR = timedelta(minutes=15)


def take_files(sync: Sync) -> Iterator[Import]:
    """Yields each file's import as it is queued. The sync stays due until all its files have been asked for."""
    due_at, error = next_check(sync.schedule, timezone.now()), ""
    this = Sync.objects.filter(id=sync.id)
    this.update(checked_at=timezone.now(), error="")
    try:
        place = place_of(sync)
        taken = set(TakenFile.objects.filter(source=sync.source).values_list("version", flat=True))
        new = [file for file in matching_files(place, sync.pattern) if _version(file) not in taken]
        for file in sorted(
            new, key=lambda file: (export_time(file.name, file.modified_at), file.modified_at, file.name)
        ):
            if not file.is_settled:
                raise Changed
            yield _take(sync, place, file)
    except Changed:
        due_at = timezone.now() + places.QUIET_PERIOD
    except Unavailable:
        raise
    except Refused as refusal:
        due_at, error = min(due_at, timezone.now() + _AFTER_AN_ERROR), str(refusal)
        if error != sync.error:
            tell_keepers("A sync cannot read its files.", reverse("imports:source", args=[sync.source_id]))
    this.update(due_at=due_at, error=error)


def next_check(schedule: str, after: datetime) -> datetime:
    number, unit = schedule.split()
    if unit == "minutes":
        return after + timedelta(minutes=int(number))
    today = after.astimezone(installation().zone).replace(hour=int(number), minute=0, second=0, microsecond=0)
    return today if today > after else today + timedelta(days=1)


def _take(sync: Sync, place: Folder | Bucket, file: Offered) -> Import:
    try:
        check_size(file.size)
    except Refused as refusal:
        return _refuse(sync, file, refusal)
    with ExitStack() as stack:
        with place.open(file) as content:
            path = stack.enter_context(copied(content))
        try:
            return _queue(sync, file, path)
        except Unavailable:
            raise
        except Refused as refusal:
            return _refuse(sync, file, refusal)


def _queue(sync: Sync, file: Offered, path: Path) -> Import:
    name, source, taken_at = file_name(current_screen(), file.name), sync.source.name, _taken_at(file)
    with path.open("rb") as content:
        delivery = keyed_hash("delivery", f"{file_digest(content, 'sha256').hexdigest()} {taken_at.timestamp()}")
    taken = TakenFile(source=sync.source, version=_version(file), delivery=delivery)
    if same := TakenFile.objects.filter(source=sync.source, delivery=delivery).first():  # only touched or copied
        taken.run = same.run
        taken.save()
        return taken.run
    mapping = mapping_for(path, source=source, name=name)
    bound(mapping, open_table(path, name, mapping.headers()))  # what cannot be read is never stored
    stored = store(path)
    with transaction.atomic():
        taken.run = queue_import(
            path,
            stored=stored,
            name=name,
            mapping=mapping,
            source=source,
            observed_at=taken_at,
            by=None,
            attended=False,
        )
        taken.save()
    return taken.run


@transaction.atomic
def _refuse(sync: Sync, file: Offered, refusal: Refused) -> Import:
    """A file that cannot even be queued is listed as a failed import, so that it is seen, and seen once."""
    screen = admit_write()
    run = Import.objects.create(
        source=sync.source,
        name=file_name(screen, file.name),
        observed_at=_taken_at(file),
        attended=False,
        state=Import.State.FAILED,
        message=admitted(screen, str(refusal)),
        finished_at=timezone.now(),
    )
    TakenFile.objects.create(source=sync.source, version=_version(file), run=run)
    tell_keepers("An import failed.", reverse("imports:run", args=[run.id]))
    return run


def _taken_at(file: Offered) -> datetime:
    return min(export_time(file.name, file.modified_at), database_now())


def _version(file: Offered) -> str:
    return keyed_hash("file", file.version)
