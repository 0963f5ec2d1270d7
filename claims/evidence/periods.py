"""Bounded reads of one record's beliefs: so many for each predicate, however long its history is."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

from claims.evidence.screening import read_shown
from claims.keys import reference_to
from claims.reading import FACT_COLUMNS, HOLDING, KNOWN, NOW, VALID, Fact, Moment, through_gate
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

_IS_OPEN, _IS_CLOSED = (f"belief.known_to {sign} '{FOREVER.isoformat()}'" for sign in "=<")
_WITHIN = f"""
    SELECT {{branch}} AS branch, row_number() OVER () AS place, * FROM (
        SELECT {FACT_COLUMNS} FROM claims_belief belief
        WHERE belief.subject_id = %(subject)s::bigint AND belief.predicate_id = predicate.id AND {KNOWN} AND {{which}}
          AND belief.valid_to > %(ends_after)s::timestamptz AND belief.valid_to <= %(ends_by)s::timestamptz
          AND belief.valid_from > %(starts_after)s::timestamptz AND belief.valid_from <= %(starts_by)s::timestamptz
          AND belief.standing = ANY(%(standings)s::smallint[])
          AND (%(erased_items)s::bool OR NOT predicate.many OR belief.standing <> {Standing.REMOVED})
          AND (%(fact)s::text IS NULL OR belief.fact = %(fact)s::text)
        ORDER BY belief.valid_to {{direction}} LIMIT %(most)s::int + %(skip)s::int) ordered
"""
# For open beliefs the index itself gives the order, so a probe stops at its limit. Only those closed since are sorted.
_EACH_PREDICATE = f"""
    SELECT {FACT_COLUMNS} FROM claims_predicate predicate, LATERAL (
        {{branches}} ORDER BY valid_to {{direction}}, branch, place LIMIT %(most)s::int OFFSET %(skip)s::int) belief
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
_CLOSED = f"{_IS_CLOSED} AND belief.known_from < %(since)s::timestamptz"
_ADDED = f"{_IS_OPEN} AND belief.known_from >= %(since)s::timestamptz"
_REVISIONS = f"""
    SELECT belief.known_to, {FACT_COLUMNS} FROM claims_belief belief
    WHERE belief.subject_id = %(subject)s::bigint AND belief.predicate_id = %(predicate)s::smallint
      AND {{which}} AND (%(fact)s::text IS NULL OR belief.fact = %(fact)s::text)
    ORDER BY belief.known_to DESC, belief.valid_to DESC LIMIT %(most)s::int
"""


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
    erased_items: bool = True,
) -> list[Fact]:
    """For each predicate the `most` periods that end last, or with `earliest` first.

    Without `erased_items`, a many-valued field leaves out what was erased: that is one note fewer, not a gap.
    """
    direction = "ASC" if earliest else "DESC"
    kinds = [_IS_OPEN, _IS_CLOSED] if known_at else [_IS_OPEN]
    branches = (_WITHIN.format(branch=number, which=which, direction=direction) for number, which in enumerate(kinds))
    return _beliefs(
        _EACH_PREDICATE.format(branches="UNION ALL".join(branches), direction=direction),
        Moment(known_at=known_at),
        subject=subject_id,
        predicates=None if predicates is None else list(map(int, predicates)),
        standings=list(map(int, standings)),
        fact=fact,
        erased_items=erased_items,
        most=most,
        skip=skip,
        by_predicate=True,
        **bounds._asdict(),
    )


def references_to(subject_id: int, moment: Moment, *, most: int, skip: int = 0) -> list[Fact]:
    """A stretch of the other records' facts whose value is this one."""
    return _beliefs(_REFERRING, moment, reference=reference_to(subject_id), most=most, skip=skip)


def rewritten_since(subject_id: int, predicate_id: int, since: datetime, *, most: int) -> tuple[list[Fact], list[Fact]]:
    """The beliefs that writes from that known time on have closed, and those that they added. It waits for no one."""
    params: dict[str, Any] = {"subject": subject_id, "predicate": predicate_id, "since": since}
    closed, added = (
        _beliefs(_REPLACED.format(condition=which), NOW, most=most, **params) for which in (_CLOSED, _ADDED)
    )
    return closed, added


def revisions(
    subject_id: int, predicate_id: int, fact: str | None, *, still_believed: bool, most: int
) -> list[tuple[Fact, datetime]]:
    """The latest of a field's open beliefs, or of its closed ones, each with the time until which it was known."""
    screen, params = current_screen(), {"subject": subject_id, "predicate": predicate_id, "fact": fact, "most": most}
    rows = fetch(_REVISIONS.format(which=_IS_OPEN if still_believed else _IS_CLOSED), params)
    return [(shown, row[0]) for row in rows for shown in through_gate(screen, [Fact._make(row[1:])])]


def _beliefs(
    sql: str, moment: Moment, *, most: int, skip: int = 0, by_predicate: bool = False, **params: object
) -> list[Fact]:
    def read(most: int, skip: int) -> list[Fact]:
        return list(map(Fact._make, fetch(sql, {**moment._asdict(), **params, "most": most, "skip": skip})))

    def each(fact: Fact) -> int | None:
        return fact.predicate_id if by_predicate else None

    return read_shown(read, through_gate, moment.known_at, most=most, skip=skip, each=each)
