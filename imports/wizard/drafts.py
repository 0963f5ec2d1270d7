"""An upload from its arrival until it is imported or abandoned."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import IO

from django.db import transaction
from django.db.models import F
from django.urls import reverse

from access.audit import audit
from access.models import User
from access.notices import notify
from access.roles import Role
from claims.sources import source_named
from gate.errors import Conflict, Forbidden, NotFound
from gate.screen import admit_write, current_screen
from imports.mapping import Mapping, propose_mapping, read_mapping, write_mapping
from imports.models import Draft, Import, SavedMapping
from imports.queue import queue_import
from imports.saved import field_types, likeliest, save_mapping, saved_mapping
from imports.tables import Table, open_table
from imports.uploads import admitted, check_size, copied, discard, file_name, store, stored_path

DRAFT_LIFE = timedelta(hours=24)
MOST_DRAFTS = 10  # of one user
_GONE = "This upload is gone. It has been imported or cancelled, is over a day old, or named someone who was erased."


def start_draft(content: IO[bytes], *, name: str, size: int, source: str, by: User) -> Draft:
    """Without a source's name, one is suggested where the file shows it."""
    check_size(size)
    if Draft.objects.filter(by=by).count() >= MOST_DRAFTS:
        raise Conflict(f"You have {MOST_DRAFTS} unfinished uploads. Finish or cancel one first.")
    name = file_name(current_screen(), name)
    with copied(content) as path:
        table = open_table(path, name)
        source = source_name(source) if source else _likely_source(path, table)
        if mapping := saved_mapping(path, source=source, name=name):
            notes = ["This is the mapping that was saved for this source."]
        else:
            mapping, notes = _proposed(table)
        stored = store(path)
    with transaction.atomic():
        screen = admit_write()
        draft = Draft.objects.create(
            by=by,
            source=source,
            name=file_name(screen, name),
            file=stored,
            mapping=admitted(screen, write_mapping(mapping)),
            notes=[admitted(screen, note) for note in notes],
        )
        audit("upload.received", by=by, upload=draft.pk)
    return draft


def find_draft(draft_id: int, *, by: User) -> Draft:
    drafts = Draft.objects.all() if by.has_role(Role.ADMIN) else Draft.objects.filter(by=by)
    if draft := drafts.filter(id=draft_id).first():
        return draft
    raise NotFound(_GONE)


@contextmanager
def opened(draft: Draft) -> Iterator[tuple[Table, Mapping]]:
    mapping = read_mapping(draft.mapping)
    with stored_path(draft.file.name) as path:
        yield open_table(path, current_screen().redact(draft.name), mapping.headers()), mapping


@transaction.atomic
def change_draft(draft: Draft, *, mapping: Mapping, **fields: object) -> None:
    """Any change makes its preview out of date."""
    Draft.objects.filter(id=draft.id).update(
        mapping=admitted(admit_write(), write_mapping(mapping)),
        revision=F("revision") + 1,
        preview=None,
        preview_asked_at=None,
        **fields,
    )


def propose_again(draft: Draft, table: Table) -> None:
    mapping, notes = _proposed(table)
    change_draft(draft, mapping=mapping, notes=[admitted(current_screen(), note) for note in notes])


def new_fields(mapping: Mapping) -> list[str]:
    known = field_types()
    return [name for name in mapping.predicates if name not in known]


def ask_admins(draft: Draft) -> None:
    """A field lasts for ever and shows to everyone, so an agent prepares the import and an admin starts it."""
    for admin in User.objects.current(Role.ADMIN):
        notify(admin, "An import needs an admin to create its new fields.", reverse("imports:preview", args=[draft.id]))


def import_draft(draft: Draft, *, revision: int, remember: bool, by: User) -> Import:
    """`revision` is that of the preview which the user saw."""
    with stored_path(draft.file.name) as path, transaction.atomic():
        admit_write()  # before the row's lock, in the order that an erasure takes them
        current = Draft.objects.select_for_update().filter(id=draft.id).first()
        if current is None:
            raise NotFound(_GONE)
        if current.revision != revision or not current.observed_at or "counts" not in (current.preview or {}):
            raise Conflict("The mapping has changed since this preview. Look at the new one.")
        mapping, is_held = read_mapping(current.mapping), current.preview["held"]  # type: ignore[index]
        if new_fields(mapping) and not by.has_role(Role.ADMIN):
            raise Forbidden("Only an admin can create fields.")
        if remember:
            save_mapping(path, mapping=mapping, source=current.source, by=by)
        run = queue_import(
            path,
            stored=current.file.name,
            name=current.name,
            mapping=mapping,
            source=current.source,
            observed_at=current.observed_at,
            by=by,
            attended=True,
        )
        if is_held:  # the preview said so, and the user went ahead
            Import.objects.filter(id=run.id).update(endings_confirmed=True)
            Import.objects.filter(id=run.id, state=Import.State.HELD).update(state=Import.State.QUEUED)
            audit("import.confirmed", by=by, run=run.id)
        current.delete()
    return run


def discard_draft(draft: Draft) -> None:
    if Draft.objects.filter(id=draft.id).delete()[0]:  # else an import may have taken its file over
        discard(draft.file.name)


def source_name(name: str) -> str:
    """Checked, and spelled as an existing source is, without creating one."""
    with transaction.atomic():
        name = admitted(current_screen(), source_named(name).name)
        transaction.set_rollback(True)
    return name


def _proposed(table: Table) -> tuple[Mapping, list[str]]:
    proposal = propose_mapping(table, field_types())
    return proposal.mapping, [f"This looks like a table of {_in_a_sentence(proposal.preset)}.", *proposal.notes]


def _likely_source(path: Path, table: Table) -> str:
    """The source that has sent these very columns before, else the system whose export they look like."""
    if saved := likeliest(path, SavedMapping.objects.all(), name=table.name, least=1):
        return source_name(saved.source.name)
    return _system_in(propose_mapping(table, field_types()).preset)


def _system_in(preset: str) -> str:
    return next((name for name in ("Salesforce", "HubSpot", "Stripe", "Intercom", "Zendesk") if name in preset), "")


def _in_a_sentence(preset: str) -> str:
    return preset if _system_in(preset) else preset.lower()
