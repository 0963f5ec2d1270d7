"""What the rules need to know of some accounts today, read in a fixed number of queries."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from django.utils import timezone

from claims.built_in import BuiltIn
from claims.evidence.sightings import last_sightings
from claims.keys import reference_to, referenced_id
from claims.models import Predicate
from claims.reading import FACT_COLUMNS, NOW, Fact, facts_at, through_gate
from claims.resolution import FOREVER, Standing
from gate.database import fetch
from gate.screen import current_screen
from handoff.record.labels import Labels

NEAR = timedelta(days=90)

_OF_EVERY_ACCOUNT = (BuiltIn.RENEWAL_DATE, BuiltIn.HEALTH, BuiltIn.CHAMPION, BuiltIn.PROMISE)
_OF_RENEWING_ACCOUNTS = (BuiltIn.PLAN, BuiltIn.ARR, BuiltIn.SEATS, BuiltIn.RISK)
_OVER = f"""
    SELECT found.* FROM unnest(%s::bigint[], %s::smallint[]) wanted (id, predicate), LATERAL (
        SELECT {FACT_COLUMNS} FROM claims_belief belief
        WHERE belief.subject_id = wanted.id AND belief.predicate_id = wanted.predicate
          AND belief.known_to = '{FOREVER.isoformat()}'
          AND belief.valid_to <= statement_timestamp() AND belief.standing <= {Standing.CONTESTED}
        ORDER BY belief.valid_to DESC LIMIT 3) found
"""


@dataclass
class Situation:
    id: int
    today: date
    holding: dict[int, list[Fact]] = field(default_factory=dict)  # by predicate
    before: dict[int, list[Fact]] = field(default_factory=dict)  # the latest periods that are over, newest first
    renews: date | None = None  # the first of the renewal dates that stand and are near
    departure: Fact | None = None  # the champion's time at this account, if it is over
    stale: list[tuple[Fact, datetime]] = field(default_factory=list)  # each with when it was last seen

    def facts(self, predicate: BuiltIn) -> list[Fact]:
        return self.holding.get(predicate, [])

    def sure(self, predicate: BuiltIn) -> Fact | None:
        """The value of a single-valued field, unless it is contested."""
        facts = self.holding.get(predicate)
        return facts[0] if facts and facts[0].standing == Standing.ASSERTED else None


def read_situations(account_ids: Collection[int]) -> tuple[list[Situation], Labels]:
    today, predicates = timezone.localdate(), Predicate.objects.in_bulk(list(BuiltIn))
    accounts = {account_id: Situation(account_id, today) for account_id in account_ids}

    def read(ids: Collection[int], wanted: Collection[int]) -> None:
        for fact in facts_at(ids, predicates=wanted):
            accounts[fact.subject_id].holding.setdefault(fact.predicate_id, []).append(fact)

    read(accounts, _OF_EVERY_ACCOUNT)
    for account in accounts.values():
        dates = (date.fromisoformat(fact.fact) for fact in account.facts(BuiltIn.RENEWAL_DATE))
        account.renews = min((day for day in dates if today <= day <= today + NEAR), default=None)
    renewing = [account for account in accounts.values() if account.renews]
    read([account.id for account in renewing], _OF_RENEWING_ACCOUNTS)
    _find_stale(renewing, predicates)
    _look_back(accounts)
    named = [account.facts(BuiltIn.CHAMPION) for account in accounts.values() if account.departure]
    named += [account.before.get(BuiltIn.CHAMPION, []) for account in accounts.values()]
    return list(accounts.values()), Labels(predicates, NOW, [fact for facts in named for fact in facts])


def _find_stale(accounts: list[Situation], predicates: dict[int, Predicate]) -> None:
    now = timezone.now()
    limits = {id: now - predicate.stale_after for id, predicate in predicates.items() if predicate.stale_after}
    aging = [
        (account, fact)
        for account in accounts
        for field_id, limit in limits.items()
        if not predicates[field_id].many and (fact := account.sure(BuiltIn(field_id))) and fact.valid_from < limit
    ]
    for (account, fact), seen in zip(aging, last_sightings([fact for _, fact in aging]), strict=True):
        if seen < limits[fact.predicate_id]:
            account.stale.append((fact, seen))


def _look_back(accounts: dict[int, Situation]) -> None:
    """At what came before a new health, before no champion, and before a champion's work elsewhere."""
    champions = {
        account.id: person
        for account in accounts.values()
        if (champion := account.sure(BuiltIn.CHAMPION)) and (person := referenced_id(champion.fact))
    }
    jobs = {(job.subject_id, job.fact) for job in facts_at(set(champions.values()), predicates=[BuiltIn.WORKS_AT])}
    away = {id: person for id, person in champions.items() if (person, reference_to(id)) not in jobs}
    slots = {(person, BuiltIn.WORKS_AT) for person in away.values()}
    lately = timezone.now() - NEAR
    for account in accounts.values():
        if (health := account.sure(BuiltIn.HEALTH)) and health.valid_from >= lately:
            slots.add((account.id, BuiltIn.HEALTH))
        if not account.facts(BuiltIn.CHAMPION):
            slots.add((account.id, BuiltIn.CHAMPION))

    former_jobs: dict[tuple[int, str], Fact] = {}
    for fact in _over(slots):
        if fact.predicate_id == BuiltIn.WORKS_AT:
            former_jobs.setdefault((fact.subject_id, fact.fact), fact)
        else:
            accounts[fact.subject_id].before.setdefault(fact.predicate_id, []).append(fact)
    for id, person in away.items():
        accounts[id].departure = former_jobs.get((person, reference_to(id)))


def _over(slots: Collection[tuple[int, BuiltIn]]) -> list[Fact]:
    columns = [[subject_id for subject_id, _ in slots], [int(predicate) for _, predicate in slots]]
    return through_gate(current_screen(), list(map(Fact._make, fetch(_OVER, columns))))
