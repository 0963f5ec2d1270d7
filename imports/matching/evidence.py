"""Finds the heads that share an address, a company's domain or a name."""

from collections.abc import Iterator
from typing import NamedTuple

from claims.built_in import BuiltIn
from claims.reading import KNOWN, NOW, VALID
from claims.resolution.types import Standing
from gate.database import fetch
from imports.mapping.hints import company_domain

# A value that more share than this, such as a reseller's domain, is no sign of anything.
_MOST_SHARING = 5
_LEGAL_FORMS = "inc|incorporated|corp|corporation|co|company|ltd|limited|llc|plc|gmbh|ag|sa|sas|bv|pty"
_HOLDS = f"belief.standing <= {Standing.CONTESTED} AND {KNOWN} AND {VALID}"
_SHARED = f"""
    SELECT held.kind, held.value, array_agg(DISTINCT coalesce(merged_into_id, id))
    FROM ({{held}}) held (subject_id, kind, value) JOIN claims_subject subject ON subject.id = held.subject_id
    GROUP BY held.kind, held.value, subject.kind
    HAVING min(coalesce(merged_into_id, id)) <> max(coalesce(merged_into_id, id))
       AND count(DISTINCT coalesce(merged_into_id, id)) <= {_MOST_SHARING}
"""
_ADDRESSES = f"""
    SELECT subject_id, kind, value FROM imports_clue WHERE kind <> 'key'
    UNION ALL
    SELECT subject_id, CASE predicate_id WHEN {BuiltIn.EMAIL} THEN 'email' ELSE 'domain' END, fact
    FROM claims_belief belief WHERE predicate_id IN ({BuiltIn.EMAIL}, {BuiltIn.DOMAIN}) AND {_HOLDS}
"""
_NAMES = f"""
    SELECT subject_id, 'name', regexp_replace(fact, '[ ,]+({_LEGAL_FORMS})\\.?$|[^[:alnum:]]', '', 'g')
    FROM claims_belief belief WHERE predicate_id = {BuiltIn.NAME} AND {_HOLDS}
"""


class Shared(NamedTuple):
    kind: str  # email, domain or name
    value: str
    heads: list[int]  # ascending, and all accounts or all people


def shared_addresses() -> Iterator[Shared]:
    for shared in _shared(_ADDRESSES):
        if shared.kind == "email" or company_domain(shared.value):
            yield shared


def shared_names() -> Iterator[Shared]:
    return (shared for shared in _shared(_NAMES) if shared.value)


def _shared(held: str) -> Iterator[Shared]:
    return map(Shared._make, fetch(_SHARED.format(held=held), NOW._asdict(), prepare=False))
