"""What a list is narrowed by. Each criterion can both name its subjects from an index and test a single subject."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from access.models import User
from claims.built_in import BuiltIn
from claims.keys import REFERENCE
from claims.reading import TRUE_AT
from gate.spelling import fold_text
from handoff.portfolio.scope import Scope

# The expressions of the indexes belief_listed and belief_arr.
KEY_LENGTH = 100
TEXT_KEY = f'left(belief.fact, {KEY_LENGTH}) COLLATE "C"'
AMOUNT_KEY = "split_part(belief.fact, ' ', 2)::numeric"
# The condition of belief_begun. It only repeats what every scope asks.
_BEGUN = f"belief.id > 0 AND belief.valid_from <= {TRUE_AT}"


@dataclass(frozen=True)
class Criterion:
    """In the SQL that these return, the subject being tested is `candidate.id`."""

    params: dict[str, Any] = field(default_factory=dict, kw_only=True)

    def members(self, scope: Scope) -> str:
        """A query of subject ids, which may repeat."""
        raise NotImplementedError

    def test(self, scope: Scope) -> str:
        raise NotImplementedError


@dataclass(frozen=True)
class OfKind(Criterion):
    def members(self, scope: Scope) -> str:
        return "SELECT id FROM claims_subject WHERE key > %(kind)s::text || ':' AND key < %(kind)s::text || ';'"

    def test(self, scope: Scope) -> str:
        return "(SELECT kind FROM claims_subject WHERE id = candidate.id) = %(kind)s::text"


@dataclass(frozen=True)
class Contested(Criterion):
    def members(self, scope: Scope) -> str:
        return f"SELECT subject_id FROM ({scope.contests()}) contests"

    def test(self, scope: Scope) -> str:
        return f"(candidate.id IN ({self.members(scope)})) IS TRUE"  # IS TRUE keeps it a hashed look-up, not a join


@dataclass(frozen=True)
class OnRecord(Criterion):
    """Something holds of it, or of another about it. That is never so of a merged or a blocked key."""

    def members(self, scope: Scope) -> str:
        referenced = f"CASE WHEN starts_with(fact, '{REFERENCE}') THEN substr(fact, {len(REFERENCE) + 1})::bigint END"
        return f"SELECT unnest(ARRAY[subject_id, coalesce({referenced}, subject_id)]) FROM {scope.across(_BEGUN)}"

    def test(self, scope: Scope) -> str:
        naming = f"starts_with(belief.fact, '{REFERENCE}') AND belief.fact = '{REFERENCE}' || candidate.id"
        return f"""(EXISTS (SELECT FROM {scope.holding("candidate.id")})
            OR EXISTS (SELECT FROM {scope.across(naming)} OFFSET 0))"""


@dataclass(frozen=True)
class Having(Criterion):
    """Of a contested field, any one of the values will do."""

    predicate: BuiltIn
    condition: str

    def members(self, scope: Scope) -> str:
        return f"SELECT subject_id FROM {scope.across(f'belief.predicate_id = {self.predicate} AND {self.condition}')}"

    def test(self, scope: Scope) -> str:
        return f"EXISTS (SELECT FROM {scope.holding('candidate.id', self.predicate)} WHERE {self.condition})"


def of_kind(kind: str) -> OfKind:
    """Every list has this criterion."""
    return OfKind(params={"kind": kind})


def having_fact(predicate: BuiltIn, fact: str) -> Having:
    return _having_any(predicate, [fact], predicate.name.lower())


def owned_by(user: User) -> Having:
    return _having_any(BuiltIn.OWNER, spellings_of(user), "mine")


def spellings_of(user: User) -> list[str]:
    """An owner is text. It is this user where it folds to their display name, username or e-mail address."""
    return [fold_text(text) for text in (user.name, user.username, user.email)]


def renewing(since: date, before: date) -> Having:
    condition = f"{TEXT_KEY} >= %(renews_since)s::text AND {TEXT_KEY} < %(renews_before)s::text"
    params = {"renews_since": since.isoformat(), "renews_before": before.isoformat()}
    return Having(BuiltIn.RENEWAL_DATE, condition, params=params)


def params_of(criteria: Iterable[Criterion]) -> dict[str, Any]:
    return {name: value for criterion in criteria for name, value in criterion.params.items()}


def _having_any(predicate: BuiltIn, facts: list[str], name: str) -> Having:
    params = {f"{name}_{number}": fact[:KEY_LENGTH] for number, fact in enumerate(facts)}
    listed = ", ".join(f"%({param})s::text" for param in params)
    return Having(predicate, f"{TEXT_KEY} IN ({listed})", params=params)
