"""What lies behind the facts of several records."""

import hashlib
from collections.abc import Collection, Iterable
from datetime import datetime

from claims.evidence.voices import Evidence
from claims.models import Subject
from claims.reading import Fact


def evidence_across(facts: Collection[Fact], known_at: datetime | None = None) -> Evidence:
    heads = list({fact.subject_id for fact in facts})
    members = Subject.objects.filter(merged_into__in=heads).values_list("id", flat=True)
    return Evidence([*heads, *members], known_at, facts, runs={})


def basis_of(facts: Iterable[Fact], occasion: str = "") -> int:
    """A number that changes when these facts do, and not when a source repeats them. It is made of ids, not values."""
    behind = sorted((min(fact.claims), int(fact.standing)) for fact in facts)
    return int.from_bytes(hashlib.sha256(f"{occasion}{behind}".encode()).digest()[:8], "big", signed=True)
