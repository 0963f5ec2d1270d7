"""What goes into resolution and what comes out. Every time is in UTC."""

from datetime import UTC, datetime
from enum import IntEnum, StrEnum
from typing import NamedTuple

# Open ends are real instants, so that periods compare without special cases, here and in SQL.
ALWAYS = datetime(2, 1, 1, tzinfo=UTC)
FOREVER = datetime(9999, 1, 1, tzinfo=UTC)

# Confidence and epsilon are whole ten-thousandths: in floats, 0.8 - 0.7 is more than 0.1.
CERTAIN = 10_000
DEFAULT_CONFIDENCE = 8_000
DEFAULT_EPSILON = 1_000

# Starts the fact of a claim whose value was erased. Normalised text is lower case, so none can look like it.
REMOVED = "REMOVED:"


class Claim(NamedTuple):
    """A source stating a fact. Claims and decisions share one series of ids, rising in the order they were stored."""

    id: int
    source: int
    record: str  # empty where the source gave none
    fact: str | None  # the normalised value; None is a claim of nothing
    confidence: int
    observed_at: datetime
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    repeats: int | None = None  # the claim that this one first only confirmed; decisions on that one cover this one


class Action(StrEnum):
    END = "end"
    SUPPRESS = "suppress"
    CORRECT = "correct"
    SETTLE = "settle"


class Decision(NamedTuple):
    """What a person did about a slot. Retracted and lifted decisions are left out by the caller."""

    id: int
    action: Action
    fact: str | None  # None only in a correction to nothing
    valid_from: datetime  # the end date, "since" (or ALWAYS), the period's start, or the settled instant
    valid_to: datetime = FOREVER  # only a correction has an end


class Standing(IntEnum):
    """How a value stands during a period. The numbers are stored."""

    ASSERTED = 1
    CONTESTED = 2
    OUTRANKED = 3  # dissent: it stands, but a more credible value does too
    SUPPRESSED = 4  # a source says it, and a suppression keeps it down
    REMOVED = 5  # the placeholder of an erased value


class Ending(IntEnum):
    """What happened to a value at the end of its period. The numbers are stored."""

    OPEN = 0  # no end is known
    CONTINUES = 1  # it still holds, with another standing
    SUPERSEDED = 2
    ENDED = 3


class Period(NamedTuple):
    """A longest stretch in which one value keeps one standing."""

    fact: str
    standing: Standing
    valid_from: datetime
    valid_to: datetime
    claims: tuple[int, ...]  # the claims and corrections behind it, ascending, without repeats
    dated: bool  # False where the start is only when the value was first seen
    ending: Ending
