"""Reads of stored beliefs, on both time axes and through the gate. Nothing here resolves."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from access.audit import audit
from access.models import User
from claims.built_in import BuiltIn
from claims.keys import kind_of
from claims.known_time import await_known
from claims.models import PERSON
from claims.public_ids import public_ids
from claims.resolution.types import FOREVER, Standing
from claims.subjects import NO_SUCH_SUBJECT, find_subject
from gate.database import fetch
from gate.errors import NotFound
from gate.screen import Screen, current_screen

HOLDING = (Standing.ASSERTED, Standing.CONTESTED)


class Moment(NamedTuple):
    """True at `at`, as known at `known_at`. Without `known_at` it is as known now; without `at`, true as of then."""

    at: datetime | None = None
    known_at: datetime | None = None


NOW = Moment()


class Fact(NamedTuple):
    """A belief as it is read."""

    subject_id: int
    predicate_id: int
    value: str
    fact: str
    standing: int  # a Standing
    valid_from: datetime
    valid_to: datetime  # FOREVER where no end is known
    claims: list[int]
    dated: bool
    ending: int  # an Ending
    known_from: datetime


# Every query of beliefs shares these, under the alias `belief` and with the parameters of a Moment.
FACT_COLUMNS = ", ".join(f"belief.{column}" for column in Fact._fields)
_KNOWN_AT = "coalesce(%(known_at)s::timestamptz, '9998-01-01Z')"
TRUE_AT = "coalesce(%(at)s::timestamptz, %(known_at)s::timestamptz, statement_timestamp())"
KNOWN = f"belief.known_to > {_KNOWN_AT} AND belief.known_from <= {_KNOWN_AT}"
VALID = f"belief.valid_to > {TRUE_AT} AND belief.valid_from <= {TRUE_AT}"

_OF_SUBJECTS = f"""
    SELECT found.* FROM unnest(%(subjects)s::bigint[]) wanted (id), LATERAL (
        SELECT {FACT_COLUMNS} FROM claims_belief belief
        WHERE belief.subject_id = wanted.id AND belief.standing = ANY(%(standings)s::smallint[]) AND {KNOWN} {{more}}
        ORDER BY belief.predicate_id, belief.valid_from, belief.fact) found
"""
_OF_PREDICATES = "AND belief.predicate_id = ANY(%(predicates)s::smallint[])"
_REFERRING = f"""
    SELECT {FACT_COLUMNS} FROM claims_belief belief
    WHERE starts_with(belief.fact, 'REF:') AND belief.fact = 'REF:' || %(subject)s::bigint
      AND belief.standing <= {Standing.CONTESTED} AND {KNOWN} AND {VALID}
"""
_BY_KEY = f"""
    SELECT subject.id, subject.ever_merged, belief.predicate_id, belief.value, belief.fact, belief.standing,
           belief.valid_from, belief.valid_to, belief.claims,
           (SELECT name FROM claims_predicate WHERE id = belief.predicate_id)
    FROM claims_subject subject LEFT JOIN claims_belief belief
      ON belief.subject_id = subject.id AND belief.standing <= {Standing.CONTESTED} AND {KNOWN} AND {VALID}
    WHERE subject.key = %(key)s::text ORDER BY belief.predicate_id, belief.fact
"""


def facts_at(
    subject_ids: Collection[int],
    moment: Moment = NOW,
    *,
    predicates: Collection[int] | None = None,
    standings: Collection[Standing] = HOLDING,
) -> list[Fact]:
    """What holds for these heads at a moment, in one query."""
    return _beliefs(subject_ids, moment, predicates, standings, f"AND {VALID}")


def periods_of(
    subject_id: int, known_at: datetime | None = None, *, predicates: Collection[int] | None = None
) -> list[Fact]:
    """A head's whole history as it was known, in every standing."""
    return _beliefs([subject_id], Moment(known_at=known_at), predicates, list(Standing), "")


def facts_referring_to(subject_id: int, moment: Moment = NOW) -> list[Fact]:
    """Other subjects' facts whose value is this head: an account's people, or the accounts a person champions."""
    return beliefs_shown(_REFERRING, moment, subject=subject_id)


def names_of(subject_ids: Collection[int], moment: Moment = NOW) -> dict[int, str]:
    """A label for each subject that the gate shows: its name then, else its latest name, else its key."""
    names: dict[int, list[str]] = {}
    for fact in facts_at(subject_ids, moment, predicates=[BuiltIn.NAME]):
        names.setdefault(fact.subject_id, []).append(fact.value)
    labels = {subject_id: " or ".join(values) for subject_id, values in names.items()}
    if unnamed := set(subject_ids) - labels.keys() - current_screen().subjects:
        keys = fetch("SELECT id, key FROM claims_subject WHERE id = ANY(%s::bigint[])", [list(unnamed)])
        labels |= {subject_id: key.partition(":")[2] for subject_id, key in keys}
        former = _beliefs(unnamed, Moment(known_at=moment.known_at), [BuiltIn.NAME], HOLDING, "")
        labels |= {fact.subject_id: fact.value for fact in former}
    return labels


def read_subject(key: str, moment: Moment = NOW, *, by: User | None = None) -> list[dict[str, Any]]:
    """One subject's facts as programs get them: an entry for each value that holds. Reading a person is logged."""
    screen = _screen_for(moment)
    rows = fetch(_BY_KEY, {"key": key, **moment._asdict()})
    if not rows or rows[0][0] in screen.subjects:
        raise NotFound(NO_SUCH_SUBJECT)
    if rows[0][1]:
        rows = fetch(_BY_KEY, {"key": find_subject(key, known_at=moment.known_at).key, **moment._asdict()})
    if kind_of(key) == PERSON:
        audit("person.viewed", by=by, subject_id=rows[0][0], **moment._asdict())
    rows = [
        row
        for row in rows
        if row[2] and (screen.is_clear or screen.shows_value(row[0], row[2], row[4], row[3], row[8]))
    ]
    ids = iter(public_ids([claim_id for row in rows for claim_id in row[8]]))
    return [
        {
            "predicate": predicate,
            "value": value,
            "status": "asserted" if standing == Standing.ASSERTED else "contested",
            "valid_from": valid_from,
            "valid_to": None if valid_to == FOREVER else valid_to,
            "claims": [next(ids) for _ in behind],
        }
        for _, _, _, value, _, standing, valid_from, valid_to, behind, predicate in rows
    ]


def through_gate(screen: Screen, facts: Sequence[Fact]) -> list[Fact]:
    if screen.is_clear:
        return list(facts)
    return [it for it in facts if screen.shows_value(it.subject_id, it.predicate_id, it.fact, it.value, it.claims)]


def _beliefs(
    subject_ids: Collection[int],
    moment: Moment,
    predicates: Collection[int] | None,
    standings: Collection[Standing],
    condition: str,
) -> list[Fact]:
    sql = _OF_SUBJECTS.format(more=condition if predicates is None else f"{condition} {_OF_PREDICATES}")
    numbers = {"predicates": list(map(int, predicates or ())), "standings": list(map(int, standings))}
    return beliefs_shown(sql, moment, subjects=list(subject_ids), **numbers)


def beliefs_shown(sql: str, moment: Moment, **params: object) -> list[Fact]:
    screen = _screen_for(moment)
    return through_gate(screen, list(map(Fact._make, fetch(sql, moment._asdict() | params))))


def _screen_for(moment: Moment) -> Screen:
    if moment.known_at:
        await_known(moment.known_at)
    return current_screen()
