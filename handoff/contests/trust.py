"""Trusting one source for one field, enough that what it says from now on outranks every other."""

from typing import NamedTuple

from django.db import transaction

from access.audit import audit
from access.models import User
from claims.models import Predicate, Source
from claims.resolution.types import CERTAIN, DEFAULT_CONFIDENCE
from claims.sources import default_confidence
from gate.errors import Refused

_MARGIN = 500  # a gap of exactly epsilon would still be a contest


class Change(NamedTuple):
    source: Source
    before: int
    after: int

    def __str__(self) -> str:
        return f"{self.source} goes from {self.before / CERTAIN:g} to {self.after / CERTAIN:g}"


def can_outrank(predicate: Predicate) -> bool:
    return predicate.epsilon + _MARGIN <= CERTAIN


def changes_to_trust(source: Source, predicate: Predicate) -> list[Change]:
    """Raise it above the rest. Where that would pass certainty, lower the rest as well."""
    confidences = {other: default_confidence(other, predicate) for other in Source.objects.all()}
    own, lead = confidences.pop(source), predicate.epsilon + _MARGIN
    best_rival = max([DEFAULT_CONFIDENCE, *confidences.values()])  # a source that is added later starts there
    if own - best_rival > predicate.epsilon:
        return []
    raised = min(best_rival + lead, CERTAIN)
    lowered = [Change(other, old, raised - lead) for other, old in confidences.items() if old > raised - lead]
    return [change for change in [Change(source, own, raised), *lowered] if change.before != change.after]


@transaction.atomic
def trust_source(*, source: Source, predicate: Predicate, by: User) -> None:
    if not can_outrank(predicate):
        raise Refused(f"{predicate.label} is set up so that no source outranks another.")
    list(Source.objects.select_for_update(no_key=True).order_by("id"))
    changes = changes_to_trust(source, predicate)
    for changed, _, confidence in changes:
        changed.confidence_by_predicate[predicate.name] = confidence
        changed.save(update_fields=["confidence_by_predicate"])
    for changed, before, after in changes:
        action = "source.trusted" if changed == source else "source.outranked"
        audit(action, by=by, source_id=changed.id, predicate_id=predicate.id, before=before, after=after)
