"""Which contests are open today, with the most at stake first."""

from collections.abc import Sequence
from typing import NamedTuple

from access.models import User
from claims.built_in import BuiltIn
from claims.resolution.types import Standing
from handoff.portfolio.criteria import AMOUNT_KEY, Criterion, owned_by, params_of
from handoff.portfolio.scope import Scope
from ui.paging import Window

# The stake is the account's ARR, times the field's weight, times up to 4 as the renewal comes within 120 days.
_WEIGHT = f"""
    CASE WHEN predicate_id IN ({BuiltIn.ARR}, {BuiltIn.RENEWAL_DATE}) THEN 3
         WHEN predicate_id IN ({BuiltIn.PLAN}, {BuiltIn.HEALTH}, {BuiltIn.OWNER}, {BuiltIn.CHAMPION}) THEN 2 ELSE 1 END
"""
_BY_STAKE = f"""
    SELECT id, predicate_id FROM ({{contests}}) contest, LATERAL (
        SELECT max({AMOUNT_KEY}) FILTER (WHERE predicate_id = {BuiltIn.ARR}) AS arr,
               min(fact::date - %(today)s::date) FILTER (
                   WHERE CASE WHEN predicate_id = {BuiltIn.RENEWAL_DATE} THEN fact::date >= %(today)s::date - 30 END
               ) AS days
        FROM {{holding}}) account
    ORDER BY greatest(arr, 1) * {_WEIGHT} * (4 - least(greatest(coalesce(days, 120), 0), 120) / 40.0) DESC, 1, 2
    OFFSET %(offset)s::bigint LIMIT %(limit)s::bigint
"""
_ONE_SIDE_BACKED = f"""(
    SELECT count(*) = 1 FROM claims_belief belief
    WHERE belief.subject_id = candidate.id AND belief.predicate_id = candidate.predicate_id AND {{shown}}
      AND belief.standing + 0 = {Standing.CONTESTED} AND EXISTS (
        SELECT FROM (SELECT candidate.id UNION ALL SELECT id FROM claims_subject WHERE merged_into_id = candidate.id)
            member, LATERAL (
            SELECT FROM claims_claim claim
            WHERE claim.subject_id = member.id AND claim.predicate_id = belief.predicate_id
              AND claim.id + 0 = ANY(belief.claims) AND claim.source_id = %(source)s::integer LIMIT 1) said))
"""

Slot = tuple[int, int]  # a head and a predicate


class Selection(NamedTuple):
    owner: User | None = None
    predicate_id: int | None = None
    source_id: int | None = None  # only contests in which this source gives exactly one of the values


def by_stake(scope: Scope, selection: Selection, window: Window | None = None) -> list[Slot]:
    contests, params = _selected(scope, selection)
    holding = scope.holding("contest.id", BuiltIn.ARR, BuiltIn.RENEWAL_DATE)
    offset, limit = (window.offset, window.limit) if window else (0, None)
    sql = _BY_STAKE.format(contests=contests, holding=holding)
    return scope.fetch(sql, today=scope.day, offset=offset, limit=limit, **params)


def counts_by_field(scope: Scope, selection: Selection) -> dict[int, int]:
    contests, params = _selected(scope, selection)
    return dict(scope.fetch(f"SELECT predicate_id, count(*) FROM ({contests}) contest GROUP BY 1", **params))


def _selected(scope: Scope, selection: Selection) -> tuple[str, dict[str, object]]:
    criteria: Sequence[Criterion] = [owned_by(selection.owner)] if selection.owner else []
    tests = ["predicate_id = coalesce(%(field)s::integer, predicate_id)", *(it.test(scope) for it in criteria)]
    if selection.source_id:  # "+ 0" keeps each look-up on the subject's own index
        tests.append(_ONE_SIDE_BACKED.format(shown=scope.shown))
    sql = f"""
        SELECT * FROM ({scope.contests()} OFFSET 0) candidate (id, predicate_id) WHERE {" AND ".join(tests)} OFFSET 0
    """
    return sql, {"field": selection.predicate_id, "source": selection.source_id, **params_of(criteria)}
