"""What a list of accounts adds up to. A sum is a range: what is certain, and what it is if every contest goes its way.

Currencies are never added together.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal

from django.core.cache import cache
from django.utils import timezone
from redis import RedisError

from claims.built_in import BuiltIn
from claims.models import ACCOUNT
from claims.reading import NOW
from claims.values import ValueType, display_value, money_parts
from handoff.portfolio.choices import token_of
from handoff.portfolio.criteria import AMOUNT_KEY, Criterion, of_kind, params_of
from handoff.portfolio.listing import FEW, meeting, narrowest
from handoff.portfolio.scope import Scope

SOON = timedelta(days=90)
CACHE_SECONDS = 60

# Accounts that agree on everything but the amount come back as one row. A contested amount keeps its own.
_GROUPS = f"""
    SELECT CASE WHEN cardinality(amounts) > 1 THEN amounts ELSE ARRAY[split_part(amounts[1], ' ', 1)] END,
           coalesce(healths, '{{{{}}}}'), coalesce(months, '{{{{}}}}'), coalesce(soon, '{{{{}}}}'),
           count(*), sum(amount)
    FROM (SELECT id FROM {{candidates}} OFFSET 0) candidate, LATERAL (
        SELECT array_agg(fact) FILTER (WHERE predicate_id = {BuiltIn.ARR}) AS amounts,
               min({AMOUNT_KEY}) FILTER (WHERE predicate_id = {BuiltIn.ARR}) AS amount,
               array_agg(fact) FILTER (WHERE predicate_id = {BuiltIn.HEALTH}) AS healths,
               array_agg(left(fact, 7)) FILTER (WHERE predicate_id = {BuiltIn.RENEWAL_DATE}) AS months,
               array_agg(fact >= %(today)s::text AND fact < %(soon)s::text)
                   FILTER (WHERE predicate_id = {BuiltIn.RENEWAL_DATE}) AS soon
        FROM {{holding}}) account
    WHERE amounts IS NOT NULL GROUP BY 1, 2, 3, 4
"""


@dataclass
class Range:
    currency: str
    low: Decimal = Decimal(0)
    high: Decimal = Decimal(0)
    accounts: int = 0  # that may count towards it

    def __str__(self) -> str:
        ends = dict.fromkeys([self.low, self.high])
        return " – ".join(display_value(ValueType.MONEY, "", f"{self.currency} {end.normalize():f}") for end in ends)

    def add(self, amounts: Sequence[Decimal], accounts: int, *, certain: bool) -> None:
        possible = [*amounts] if certain else [*amounts, Decimal(0)]
        self.low += min(possible)
        self.high += max(possible)
        self.accounts += accounts


@dataclass
class Sums:
    """Of one currency."""

    total: Range
    renewing_soon: Range
    by_month: dict[str, Range] = field(default_factory=dict)  # "2026-03"
    by_health: dict[str, Range] = field(default_factory=dict)  # a choice's token, or "" where health is not known


@dataclass
class Totals:
    """Holds no text of anyone's, so it may be cached."""

    currencies: dict[str, Sums]  # the one with most accounts first
    accounts_with_arr: int
    contests: int
    cached_at: datetime | None = None


def totals_of(*, scope: Scope, criteria: Sequence[Criterion]) -> Totals:
    """A long list's totals are kept for a minute, and dropped at once by any block or erasure."""
    start, size = narrowest(scope, criteria)
    if size < FEW:
        return _add_up(scope, criteria, start)
    with suppress(RedisError):  # the list does not need the broker, so neither should its totals
        if cached := cache.get(_key(scope, criteria)):
            return cached
    return _add_up_and_keep(scope, criteria, start)


def add_up_ahead() -> None:
    """For a worker: the totals that every agent lands on are then never waited for."""
    scope, criteria = Scope(NOW), [of_kind(ACCOUNT)]
    start, size = narrowest(scope, criteria)
    if size >= FEW:
        _add_up_and_keep(scope, criteria, start)


def _key(scope: Scope, criteria: Sequence[Criterion]) -> str:
    identity = repr((list(criteria), scope.moment, scope.day, scope.screen.version))
    return f"totals:{hashlib.sha256(identity.encode()).hexdigest()}"


def _add_up_and_keep(scope: Scope, criteria: Sequence[Criterion], start: Criterion) -> Totals:
    totals = _add_up(scope, criteria, start)
    totals.cached_at = timezone.now()
    with suppress(RedisError):
        cache.set(_key(scope, criteria), totals, CACHE_SECONDS)
    return totals


def _add_up(scope: Scope, criteria: Sequence[Criterion], start: Criterion) -> Totals:
    holding = scope.holding("candidate.id", BuiltIn.ARR, BuiltIn.HEALTH, BuiltIn.RENEWAL_DATE)
    sql = _GROUPS.format(candidates=meeting(scope, criteria, start), holding=holding)
    days = {"today": scope.day.isoformat(), "soon": days_after(scope.day, SOON).isoformat()}
    currencies: dict[str, Sums] = {}
    with_arr = 0
    for facts, healths, months, soon, accounts, amount in scope.fetch(sql, **days, **params_of(criteria)):
        with_arr += accounts
        rivals = _by_currency(map(money_parts, facts), accounts) if len(facts) > 1 else {facts[0]: [amount]}
        for currency, amounts in rivals.items():
            sums = currencies.setdefault(currency, Sums(Range(currency), Range(currency)))
            sure = len(rivals) == 1
            sums.total.add(amounts, accounts, certain=sure)
            if any(soon):
                sums.renewing_soon.add(amounts, accounts, certain=sure and all(soon))
            for ranges, places in ((sums.by_month, {*months}), (sums.by_health, {*map(token_of, healths)} or {""})):
                for place in places:
                    ranges.setdefault(place, Range(currency)).add(amounts, accounts, certain=sure and len(places) == 1)
    tests = " AND ".join(criterion.test(scope) for criterion in criteria)
    counting = f"SELECT count(*) FROM ({scope.contests()} OFFSET 0) candidate (id) WHERE {tests}"
    [(contests,)] = scope.fetch(counting, **params_of(criteria))
    return Totals(dict(sorted(currencies.items(), key=lambda it: (-it[1].total.accounts, it[0]))), with_arr, contests)


def days_after(day: date, span: timedelta) -> date:
    return day + min(span, date.max - day)


def _by_currency(amounts: Iterable[tuple[str, Decimal]], accounts: int) -> dict[str, list[Decimal]]:
    grouped = defaultdict(list)
    for currency, amount in amounts:
        grouped[currency].append(amount * accounts)
    return grouped
