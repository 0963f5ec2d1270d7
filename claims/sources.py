"""Sources, and how far each is trusted."""

from django.db import transaction

from access.audit import audit
from access.models import User
from claims.models import Predicate, Source
from claims.resolution.types import CERTAIN, DEFAULT_CONFIDENCE
from gate.errors import Refused

# What people type into forms is one source, so that a colleague's later entry takes over from an earlier one.
TEAM_SOURCE = "Team"
MAX_SOURCE_NAME = 100


def source_named(name: str) -> Source:
    """Find it, whatever the letter case, or create it."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_SOURCE_NAME or not name.isprintable():
        raise Refused(f"A source's name is 1 to {MAX_SOURCE_NAME} printable characters.")
    return Source.objects.get_or_create(name__iexact=name, defaults={"name": name})[0]


def default_confidence(source: Source, predicate: Predicate) -> int:
    general = DEFAULT_CONFIDENCE if source.confidence is None else source.confidence
    return source.confidence_by_predicate.get(predicate.name, general)


def whole_confidence(share: float) -> int:
    """Turn 0 to 1 into the ten-thousandths that are stored."""
    if not 0 <= share <= 1:
        raise Refused(f"A confidence lies between 0 and 1, not {share}.")
    return round(share * CERTAIN)


@transaction.atomic
def change_confidence(*, source: Source, confidence: int | None, by_predicate: dict[str, int], by: User) -> None:
    """Claims keep the confidence they were made with; a repeat with a higher one raises its run's."""
    Source.objects.filter(id=source.id).update(confidence=confidence, confidence_by_predicate=by_predicate)
    audit("source.changed", by=by, source=source.id, confidence=confidence)
