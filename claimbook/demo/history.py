"""Two ordinary years for every account: the CRM syncs, Billing dates its changes, and Support reports health."""

from dataclasses import dataclass, field
from random import Random
from typing import Any

from django.utils.text import slugify

from claimbook.demo import cast
from claimbook.demo.cast import BILLING, CRM, SUPPORT
from claimbook.demo.script import Script

SYNC_DAYS = range(-729, 0, 28)  # the last one is yesterday's
_PLANS = list(cast.YEARLY_PRICE_OF_A_SEAT)


@dataclass
class Account:
    name: str
    industry: str
    plan: str
    seats: int
    owner: str
    renews: int
    currency: str
    health: str = "Green"
    people: list[str] = field(default_factory=list)
    billed: dict[str, Any] = field(default_factory=dict)

    @property
    def slug(self) -> str:
        return slugify(self.name)

    @property
    def key(self) -> str:
        return f"account:{self.slug}"


def write_history(script: Script) -> None:
    chance = Random(7)
    names = [f"{first} {last}" for first in cast.FIRST_NAMES for last in cast.LAST_NAMES]
    chance.shuffle(names)
    companies = [(name, industry) for industry, group in cast.COMPANIES.items() for name in group]
    for number, (name, industry) in enumerate(companies):
        days = SYNC_DAYS[chance.choice([0, 0, 0, 3, 7, 12]) :]
        account = Account(
            name,
            industry,
            plan=chance.choice(_PLANS),
            seats=chance.randrange(20, 400, 5),
            owner=cast.OWNERS[number % 3 == 2],
            renews=days[0] + chance.randrange(20, 365),
            currency="EUR" if number % 9 == 4 else "USD",
            people=[names.pop() for _ in range(chance.randint(2, 4))],
        )
        _introduce(script, account, days[0], chance)
        for day in days:
            _live_a_month(script, account, day, chance, quiet=number % 13 == 5 and day > -140)
        if number % 6 == 1:
            _disagree(script, account, number // 6)


def add_person(script: Script, day: int, name: str, *, title: str, account: str, domain: str) -> str:
    key = f"person:{slugify(name)}"
    script.say(
        day, CRM, key, name=name, title=title, works_at=account, email=f"{slugify(name).replace('-', '.')}@{domain}"
    )
    return key


def _introduce(script: Script, account: Account, day: int, chance: Random) -> None:
    domain = f"{account.slug.replace('-', '')}.example"
    script.say(day, CRM, account.key, name=account.name, industry=account.industry, domain=domain)
    for name, title in zip(account.people, chance.sample(cast.TITLES, 4), strict=False):
        add_person(script, day, name, title=title, account=account.key, domain=domain)
    _bill(script, account, day, since=day - chance.randrange(2, 25))


def _bill(script: Script, account: Account, day: int, *, since: int) -> None:
    arr = f"{account.currency} {account.seats * cast.YEARLY_PRICE_OF_A_SEAT[account.plan]}"
    terms: dict[str, Any] = {
        "plan": account.plan,
        "seats": account.seats,
        "arr": arr,
        "renewal_date": script.date(account.renews),
    }
    said = account.billed
    script.say(
        day,
        BILLING,
        account.key,
        since=since,
        **{name: value for name, value in terms.items() if said.get(name) != value},
    )
    account.billed = terms


def _live_a_month(script: Script, account: Account, day: int, chance: Random, *, quiet: bool) -> None:
    # Billing learns of a change days after it took effect, which is what sets the two time axes apart.
    if account.renews <= day:
        renewed, account.renews = account.renews, account.renews + 365
        account.seats += chance.choice([-10, 0, 10, 25, 60])
        _bill(script, account, day, since=renewed)
    elif chance.random() < 0.05 and account.plan != _PLANS[-1]:
        account.plan = _PLANS[_PLANS.index(account.plan) + 1]
        _bill(script, account, day, since=day - chance.randrange(3, 20))
    if chance.random() < 0.14:
        account.health = chance.choices(["Green", "Amber", "Red"], [6, 3, 1])[0]
    if chance.random() < 0.03:
        account.people.append(account.people.pop(0))
    champion = f"person:{slugify(account.people[0])}"
    script.say(day, CRM, account.key, owner=account.owner, plan=account.plan, champion=champion)
    script.say(day, BILLING, account.key, seats=account.seats)
    if not quiet:
        script.say(day, SUPPORT, account.key, health=account.health, open_tickets=chance.choice([0, 0, 1, 2, 3, 5]))


def _disagree(script: Script, account: Account, turn: int) -> None:
    """One source has lately begun to say something else."""
    predicate, value = [
        ("renewal_date", script.date(account.renews + 30)),
        ("seats", account.seats + 40),
        ("health", "Red" if account.health != "Red" else "Amber"),
        ("arr", f"{account.currency} {(account.seats - 10) * cast.YEARLY_PRICE_OF_A_SEAT[account.plan]}"),
    ][turn % 4]
    script.say(-1, CRM, account.key, **{predicate: value})  # type: ignore[arg-type]
