"""Bounded reads of one record's beliefs: so many for each predicate, however long its history is."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from claims.keys import reference_to
from claims.reading import FACT_COLUMNS, HOLDING, KNOWN, NOW, VALID, Fact, Moment, _shown, through_gate
from claims.resolution.types import ALWAYS, FOREVER, Standing
from gate.database import fetch
from gate.screen import current_screen


class Bounds(NamedTuple):
    """Periods that start in (starts_after, starts_by] and end in (ends_after, ends_by]."""

    starts_after: datetime = datetime.min.replace(tzinfo=ALWAYS.tzinfo)
    starts_by: datetime = FOREVER
    ends_after: datetime = ALWAYS
    ends_by: datetime = FOREVER

    @classmethod
    def holding(cls, at: datetime) -> "Bounds":
        return cls(starts_by=at, ends_after=at)


EVER = Bounds()

# One probe for each predicate. As known now, the index itself gives the order, so a probe stops at its limit.
_EACH_PREDICATE = f"""
    SELECT found.* FROM claims_predicate predicate, LATERAL (
        SELECT {FACT_COLUMNS} FROM claims_belief belief
        WHERE belief.subject_id = %(subject)s::bigint AND belief.predicate_id = predicate.id AND {{known}}
          AND belief.valid_to > %(ends_after)s::timestamptz AND belief.valid_to <= %(ends_by)s::timestamptz
          AND belief.valid_from > %(starts_after)s::timestamptz AND belief.valid_from <= %(starts_by)s::timestamptz
          AND belief.standing = ANY(%(standings)s::smallint[])
          AND (%(fact)s::text IS NULL OR belief.fact = %(fact)s::text)
        ORDER BY {{order}} LIMIT %(most)s::int OFFSET %(skip)s::int) found
    WHERE %(predicates)s::smallint[] IS NULL OR predicate.id = ANY(%(predicates)s::smallint[])
"""
_REFERRING = f"""
    SELECT {FACT_COLUMNS} FROM claims_belief belief
    WHERE starts_with(belief.fact, 'REF:') AND belief.fact = %(reference)s::text
      AND belief.standing <= {Standing.CONTESTED} AND {KNOWN} AND {VALID}
    LIMIT %(most)s::int OFFSET %(skip)s::int
"""
_REPLACED = f"""
    SELECT {FACT_COLUMNS} FROM claims_belief belief
    WHERE belief.subject_id = %(subject)s::bigint AND belief.predicate_id = %(predicate)s::smallint
      AND belief.known_to >= %(since)s::timestamptz AND {{condition}} LIMIT %(most)s::int
"""
_CLOSED = f"belief.known_to < '{FOREVER.isoformat()}' AND belief.known_from < %(since)s::timestamptz"
_ADDED = f"belief.known_to = '{FOREVER.isoformat()}' AND belief.known_from >= %(since)s::timestamptz"
_REVISIONS = f"""
    SELECT belief.known_to, {FACT_COLUMNS} FROM claims_belief belief
    WHERE belief.subject_id = %(subject)s::bigint AND belief.predicate_id = %(predicate)s::smallint
      AND belief.known_to {{is_open}} '{FOREVER.isoformat()}'
      AND (%(fact)s::text IS NULL OR belief.fact = %(fact)s::text)
    ORDER BY belief.known_to DESC, belief.valid_to DESC LIMIT %(most)s::int
"""


def known_condition(known_at: datetime | None) -> str:
    return KNOWN if known_at else f"belief.known_to = '{FOREVER.isoformat()}'"


def periods_within(
    subject_id: int,
    known_at: datetime | None,
    bounds: Bounds,
    *,
    most: int,
    skip: int = 0,
    predicates: Collection[int] | None = None,
    standings: Collection[Standing] = HOLDING,
    fact: str | None = None,
    earliest: bool = False,
) -> list[Fact]:
    """For each predicate the `most` periods that end last, or with `earliest` first."""
    direction = "ASC" if earliest else "DESC"
    order = f"belief.valid_to {direction}" + (f", belief.id {direction}" if known_at else "")
    return _shown(
        _EACH_PREDICATE.format(known=known_condition(known_at), order=order),
        Moment(known_at=known_at),
        subject=subject_id,
        predicates=None if predicates is None else list(map(int, predicates)),
        standings=list(map(int, standings)),
        fact=fact,
        most=most,
        skip=skip,
        **bounds._asdict(),
    )


def references_to(subject_id: int, moment: Moment, *, most: int, skip: int = 0) -> list[Fact]:
    """A stretch of the other records' facts whose value is this one."""
    return _shown(_REFERRING, moment, reference=reference_to(subject_id), most=most, skip=skip)


def rewritten_since(subject_id: int, predicate_id: int, since: datetime, *, most: int) -> tuple[list[Fact], list[Fact]]:
    """The beliefs that writes from that known time on have closed, and those that they added. It waits for no one."""
    params = {"subject": subject_id, "predicate": predicate_id, "since": since, "most": most}
    closed, added = (_shown(_REPLACED.format(condition=which), NOW, **params) for which in (_CLOSED, _ADDED))
    return closed, added


def revisions(
    subject_id: int, predicate_id: int, fact: str | None, *, still_believed: bool, most: int
) -> list[tuple[Fact, datetime]]:
    """The latest of a field's open beliefs, or of its closed ones, each with the time until which it was known."""
    screen, params = current_screen(), {"subject": subject_id, "predicate": predicate_id, "fact": fact, "most": most}
    rows = fetch(_REVISIONS.format(is_open="=" if still_believed else "<"), params)
    return [(shown, row[0]) for row in rows for shown in through_gate(screen, [Fact._make(row[1:])])]
