"""Adding, changing and removing syncs."""

from django.db import transaction
from django.utils import timezone

from access.audit import audit
from access.models import User
from gate.errors import NotFound
from imports.models import Sync
from imports.queue import wake
from imports.syncs.places import matching_files, place_of
from imports.syncs.secrets import seal_secret


def find_sync(sync_id: int) -> Sync:
    if sync := Sync.objects.filter(id=sync_id).select_related("source").first():
        return sync
    raise NotFound("There is no such sync.")


def save_sync(sync: Sync, *, secret: str = "", by: User) -> int | None:
    """Unless it is paused, its place must be readable now. Returns the number of matching files there."""
    if secret:
        sync.sealed_secret = seal_secret(secret)
    place = None if sync.paused and sync.pk else place_of(sync)
    found = len(matching_files(place, sync.pattern)) if place else None
    with transaction.atomic():
        sync.due_at, sync.error = timezone.now(), ""
        sync.save()
        audit("sync.saved", by=by, sync=sync.pk, source=sync.source_id, paused=sync.paused)
        wake(sync.source_id)
    return found


@transaction.atomic
def check_now(*, sync_id: int) -> Sync:
    sync = find_sync(sync_id)
    Sync.objects.filter(id=sync.id).update(due_at=timezone.now())
    wake(sync.source_id)
    return sync


@transaction.atomic
def delete_sync(*, sync_id: int, by: User) -> Sync:
    sync = find_sync(sync_id)
    sync.delete()
    audit("sync.deleted", by=by, sync=sync_id, source=sync.source_id)
    return sync
