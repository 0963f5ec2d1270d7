"""A file that a program posts. Nobody watches it, so it is treated as a sync's file is."""

from datetime import datetime
from typing import IO

from access.models import User
from gate.errors import Conflict, Forbidden, NotFound, Refused
from gate.screen import current_screen
from imports.dating import database_now, export_time
from imports.headers import position_of
from imports.mapping import Mapping
from imports.models import Import
from imports.queue import find_import, queue_import
from imports.reading import bound
from imports.saved import mapping_for
from imports.tables import Table, open_table
from imports.uploads import check_size, copied, discard, file_name, store

MOST_WAITING = 50


def post_file(
    content: IO[bytes],
    *,
    name: str,
    size: int,
    source: str | None,
    only_source: str | None,
    observed_at: datetime | None,
    by: User,
) -> Import:
    """`only_source` is the source that the caller's token is held to, if it is."""
    check_size(size)
    if not (source := source or only_source):
        raise Refused("Name the source that the file comes from.")
    if only_source and not _same(source, only_source):
        raise Forbidden("This token can only write the claims of its source.")
    waiting = Import.objects.filter(source__name__iexact=" ".join(source.split()), state=Import.State.QUEUED)
    if waiting.count() >= MOST_WAITING:
        raise Conflict(f"{MOST_WAITING} files of this source are waiting. See whether one needs a decision.")
    observed_at = observed_at or export_time(name, database_now())
    name = file_name(current_screen(), name)
    with copied(content) as path:
        mapping = mapping_for(path, source=source, name=name)
        table = open_table(path, name, mapping.headers())
        bound(mapping, table)
        if only_source:
            _refuse_other_sources(table, mapping, only_source)
        stored = store(path)
        try:
            return queue_import(
                path,
                stored=stored,
                name=name,
                mapping=mapping,
                source=source,
                observed_at=observed_at,
                by=by,
                attended=False,
            )
        except Refused:
            discard(stored)
            raise


def posted_import(run_id: int, *, only_source: str | None) -> Import:
    run = find_import(run_id)
    if only_source and not _same(run.source.name, only_source):
        raise NotFound("There is no such import.")
    return run


def _refuse_other_sources(table: Table, mapping: Mapping, source: str) -> None:
    header = mapping.source or ("source" if mapping.shape == "claims" else "")
    at = position_of(header, mapping, table) if header else None
    if at is not None and any(cells[at].strip() and not _same(cells[at], source) for cells in table.good_cells()):
        raise Forbidden("This token can only write the claims of its source, and the file names another.")


def _same(first: str, second: str) -> bool:
    return first.lower().split() == second.lower().split()
