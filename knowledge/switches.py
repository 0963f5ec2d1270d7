"""The admin's switches for answers and extraction, and how long conversations are kept."""

from django.db import transaction

from access.audit import audit
from access.models import User
from knowledge.models import Switches


def switches() -> Switches:
    return Switches.objects.first() or Switches()


@transaction.atomic
def change_switches(*, by: User | None, **changes: int) -> None:
    Switches.objects.update_or_create(id=True, defaults=changes)
    audit("knowledge.settings_changed", by=by, subject_id=None, **changes)
