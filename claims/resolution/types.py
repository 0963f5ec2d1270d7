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


class Repeat(NamedTuple):
    """A claim that only confirms another."""

    of: int  # the run's first claim, or the dated claim or renewal that it restates
    needed: bool  # leaving it out could change the answer


class Rule(StrEnum):
    """Why a run stops."""

    EXPIRED = "expired"  # the end that its source, or the person correcting, gave it
    MOVED_ON = "moved_on"  # its source gave another value with a later start
    SAID_NOTHING = "said_nothing"  # its source made a claim of nothing
    LEFT_OUT = "left_out"  # it stood beside another value, and its source reported without it
    REPLACED = "replaced"  # its source gave something else for the same start; it never stands
    SCHEDULE_DROPPED = "schedule_dropped"  # its record was restated without it; it never stands
    MORE_CONFIDENT = "more_confident"  # another source's value is clearly more credible
    NEWER_DATED = "newer_dated"  # another source dated a later change
    CAUGHT_UP = "caught_up"  # a source came to agree with this correction, then moved on


class Closure(NamedTuple):
    """When a run stops, by which rule, and through which claim or correction."""

    at: datetime
    rule: Rule
    by: int


class Hidden(NamedTuple):
    """A stretch over which a decision hides a run."""

    valid_from: datetime
    valid_to: datetime
    decision: int
    action: Action


class RunView(NamedTuple):
    """One run, and everything that happened to it."""

    source: int | None  # None for a correction
    fact: str | None  # None where the source said nothing
    claims: tuple[int, ...]  # the first claim (or the correction), then its renewals
    repeats: tuple[int, ...]
    confidence: int
    dated: bool
    start: datetime
    own_end: datetime  # where its source's own story ends it; FOREVER while the source still says it
    end: datetime  # own_end, or earlier where another source closed it
    closure: Closure | None  # why it stops at `end`
    hidden: tuple[Hidden, ...]
    suppressed_by: int | None  # the suppression that hides all or part of it
    last_seen: datetime | None  # None for a correction
