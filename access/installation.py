"""The installation's settings, read at most once a request."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db import transaction
from django.utils import timezone

from access.audit import audit
from access.models import Installation, User

_pinned: ContextVar[Installation | None] = ContextVar("installation", default=None)


def installation() -> Installation:
    """Free inside a request or `pinned_installation()`; one query anywhere else."""
    return _pinned.get() or Installation.objects.get_or_create(id=1)[0]


@contextmanager
def pinned_installation() -> Iterator[Installation]:
    """Read the settings once for a block of work, and show times in their zone."""
    current = installation()
    reset = _pinned.set(current)
    try:
        with timezone.override(current.zone):
            yield current
    finally:
        _pinned.reset(reset)


@transaction.atomic
def change_installation(*, by: User | None, **settings: object) -> None:
    current = installation()
    for name, value in settings.items():
        setattr(current, name, value)
    current.save(update_fields=list(settings))
    audit("installation.changed", by=by, **dict.fromkeys(settings, True))
