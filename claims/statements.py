"""What a source says, on its way into the store, and what became of it."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from claims.models import Predicate, Source
from claims.values import Value


class Statement(NamedTuple):
    subject: str  # a checked key
    predicate: Predicate
    value: Value | None  # None: nothing; of a many-valued predicate, nothing but the values stated with it
    source: Source
    observed_at: datetime | None = None
    record: str = ""
    confidence: int | None = None
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    implied: bool = False  # a blank cell or a missing row, which is stored only where it ends something


class Verdict(StrEnum):
    ADDED = "added"
    CONFIRMED = "confirmed"
    SUPPRESSED = "suppressed"
    TOMBSTONED = "tombstoned"
    REJECTED = "rejected"
    IDLE = "idle"  # nothing was said, and nothing was there to end


COUNTED = (Verdict.ADDED, Verdict.CONFIRMED, Verdict.SUPPRESSED, Verdict.TOMBSTONED)


@dataclass
class Outcome:
    """`verdicts` and `ids` follow the order of the statements. A repeat has the id of the claim that it confirms."""

    verdicts: list[Verdict]
    ids: list[int | None]
    errors: dict[int, str] = field(default_factory=dict)
    recorded_at: datetime | None = None
    changed_slots: int = 0
    contested_slots: int = 0
    endings: int = 0  # the claims of nothing among those added
    # Subjects of which the source has said something for a later time, so that the same words may be news by then.
    overtaken: set[int] = field(default_factory=set)

    def counts(self) -> Counter[Verdict]:
        return Counter(self.verdicts)

    def reject(self, index: int, error: str) -> None:
        self.verdicts[index] = Verdict.REJECTED
        self.errors[index] = error
