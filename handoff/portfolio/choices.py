"""The values that a list can be filtered by. URLs and the cache name each by a keyed hash, never by its text."""

from typing import NamedTuple

from claims.built_in import BuiltIn
from claims.reading import KNOWN
from gate.screen import fact_id
from handoff.portfolio.criteria import KEY_LENGTH, TEXT_KEY
from handoff.portfolio.scope import Scope

MOST_CHOICES = 300
FILTERED_FIELDS = {"plan": BuiltIn.PLAN, "health": BuiltIn.HEALTH, "owner": BuiltIn.OWNER}

# Steps from one value to the next along the index, so the cost does not grow with the number of accounts.
_DISTINCT = f"""
    WITH RECURSIVE step (predicate_id, key, value, subject_id, number) AS (
        SELECT id, '' COLLATE "C", '', 0::bigint, 0 FROM unnest(%(fields)s::smallint[]) id
        UNION ALL
        SELECT step.predicate_id, next.*, step.number + 1 FROM step, LATERAL (
            SELECT {TEXT_KEY}, belief.value, belief.subject_id FROM claims_belief belief
            WHERE belief.predicate_id IN ({", ".join(map(str, FILTERED_FIELDS.values()))}) AND belief.standing <= 2
              AND belief.predicate_id = step.predicate_id AND {TEXT_KEY} > step.key AND {KNOWN} {{unblocked}}
            ORDER BY 1 LIMIT 1) next
        WHERE step.number < {MOST_CHOICES})
    SELECT predicate_id, key, value, subject_id FROM step WHERE number > 0
"""


class Choice(NamedTuple):
    fact: str
    label: str


Choices = dict[int, dict[str, Choice]]  # by predicate, then by token


def choices_of(scope: Scope, *fields: BuiltIn) -> Choices:
    """Every value that these fields have at any date, as known at the scope's moment."""
    choices: Choices = {field: {} for field in fields}
    sql = _DISTINCT.format(unblocked=scope.unblocked)
    for predicate_id, fact, value, subject_id in scope.fetch(sql, fields=list(map(int, fields))):
        if not scope.screen.mentions(value, subject_id):
            choices[predicate_id][token_of(fact)] = Choice(fact, value[:KEY_LENGTH])
    return choices


def token_of(fact: str) -> str:
    return fact_id(fact[:KEY_LENGTH])[:12]
