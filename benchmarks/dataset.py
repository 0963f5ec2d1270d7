"""Fill the scratch installation at CLAIMBOOK_HOME with made-up claims, through the real store.

    CLAIMBOOK_HOME=/tmp/scratch python -m benchmarks.dataset 1000000

One account holds a tenth of the claims, up to 100,000. Every other has about 35: its fields, a year of changes and
three people. One in twenty has a contest. The claims are learnt over a year, so both time axes have a past.
"""

import argparse
import os
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count, islice
from typing import Any, NamedTuple

import django

LARGE_ACCOUNT = "account:large"
OWNERS = ["Dana Whitlock", *(f"Agent {letter}{number}" for letter in "ABCD" for number in range(10))]
PLANS = {"Starter": 50, "Pro": 35, "Business": 12, "Enterprise": 3}
HEALTH = {"Green": 70, "Yellow": 22, "Red": 8}
CURRENCIES = {"USD": 85, "EUR": 10, "GBP": 5}
TRADES = ["Logistics", "Health", "Labs", "Foods", "Capital", "Systems", "Energy", "Media", "Robotics", "Group"]
TITLES = ["CTO", "Head of Operations", "Buyer", "Engineer", "Finance Director", "Product Manager"]
_SYLLABLES = [start + vowel for start in [*"bdfghklmnprstvz", "br", "st"] for vowel in "aeiou"]
_QUARTER = timedelta(days=91)
_BATCH = 5_000


class Told(NamedTuple):
    quarter: int  # 0 is a year ago
    subject: str
    field: str
    value: str
    source: str = "CRM"
    valid_from: datetime | None = None


@contextmanager
def scratch_installation() -> Iterator[None]:
    """Set Django up on CLAIMBOOK_HOME, with its servers running and its tables migrated."""
    if not os.environ.get("CLAIMBOOK_HOME") or os.environ.get("DATABASE_URL"):
        sys.exit("Set CLAIMBOOK_HOME to a scratch folder, and leave DATABASE_URL unset.")
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "claimbook.settings")
    django.setup()
    from django.conf import settings

    from claimbook import schema
    from claimbook.home import Home
    from claimbook.stack.embedded import EmbeddedServers

    with EmbeddedServers(Home(settings.CLAIMBOOK_HOME)):
        schema.migrate()
        yield


def fill(claims: int) -> None:
    from django.db import connection

    from access.installation import change_installation
    from claims.known_time import pretend_known_at
    from claims.models import Subject
    from claims.predicates import all_predicates, value_reader
    from claims.recording import record_claims
    from claims.sources import source_named
    from claims.statements import Statement

    if Subject.objects.exists():
        sys.exit("This installation already holds data. Use an empty CLAIMBOOK_HOME.")
    began = datetime.now(UTC) - 4 * _QUARTER
    change_installation(by=None, started_at=began)
    fields, reader, source = all_predicates(), cache(value_reader), cache(source_named)

    def statement(told: Told) -> Any:
        field = fields[told.field]
        observed_at = began + told.quarter * _QUARTER
        value = reader(field)(told.value)
        return Statement(told.subject, field, value, source(told.source), observed_at, valid_from=told.valid_from)

    large = min(claims // 10, 100_000)
    for quarter in range(4):  # each pass makes the same story again, so that memory stays flat
        story = (told for told in islice(_story(large, began), claims) if told.quarter == quarter)
        with pretend_known_at(began + quarter * _QUARTER):
            while batch := list(map(statement, islice(story, _BATCH))):
                if errors := record_claims(batch, by=None).errors:
                    sys.exit(f"The store refused a claim: {next(iter(errors.values()))}")
        print(f"Quarter {quarter + 1} of 4 is stored.", file=sys.stderr)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


def _story(large: int, began: datetime) -> Iterator[Told]:
    dice = random.Random(1)
    yield from _account(LARGE_ACCOUNT, dice, began)
    busy = ["seats", "open_tickets", "arr", "health", "plan"]
    for number in range(large):
        field, step = busy[number % len(busy)], number // len(busy)
        value = {"health": list(HEALTH)[step % 3], "plan": list(PLANS)[step % 4]}.get(field, str(100 + step))
        since = began + 3 * _QUARTER * (number + 1) / (large + 1)
        yield Told(1 + 3 * number // large, LARGE_ACCOUNT, field, value, valid_from=since)
    for number in count():
        yield from _account(f"account:A{number:07}", dice, began)


def _account(key: str, dice: random.Random, began: datetime) -> Iterator[Told]:
    def pick(weights: dict[str, int]) -> str:
        return dice.choices(list(weights), list(weights.values()))[0]

    def word(syllables: int) -> str:
        return "".join(dice.choices(_SYLLABLES, k=syllables))

    brand, trade, currency = word(3), dice.choice(TRADES), pick(CURRENCIES)
    arr = round(dice.lognormvariate(5, 1.2) + 5) * 100
    renewal = (began + timedelta(days=dice.randrange(350, 730))).date()
    people = [f"person:{key.removeprefix('account:')}-{number}" for number in range(3)]
    first = {
        "name": f"{brand.title()} {trade}",
        "plan": pick(PLANS),
        "arr": f"{currency} {arr}",
        "seats": str(dice.randrange(5, 900)),
        "renewal_date": str(renewal - timedelta(days=365)),
        "health": pick(HEALTH),
        "owner": dice.choice(OWNERS),
        "champion": people[0],
        "industry": trade,
        "domain": f"{brand}.example",
    }
    yield from (Told(0, key, field, value) for field, value in first.items())
    for person in people:
        given, family, quarter = word(2), word(dice.choice([2, 3])), dice.choice([0, 0, 0, 2])
        yield Told(quarter, person, "name", f"{given} {family}".title())
        yield Told(quarter, person, "email", f"{given}.{family}@{brand}.example")
        yield Told(quarter, person, "title", dice.choice(TITLES))
        yield Told(quarter, person, "works_at", key)
        yield Told(quarter, person, "phone", f"+1 415 555 {dice.randrange(10_000):04}")
    health = first["health"]
    for quarter in (1, 2, 3):
        yield Told(quarter, key, "open_tickets", str(dice.randrange(4) * 3 + quarter), "Helpdesk")
        if (now := pick(HEALTH)) != health:
            yield Told(quarter, key, "health", health := now)
    yield Told(1, key, "note", f"Asked about {word(3)} at the quarterly review.", "Team")
    yield Told(2, key, "seats", str(dice.randrange(900, 1200)))
    yield Told(3, key, "arr", f"{currency} {arr * 11 // 10}")
    yield Told(3, key, "renewal_date", str(renewal))
    if dice.random() < 0.02:
        yield Told(2, key, "name", f"{word(3).title()} {trade}")
    if dice.random() < 0.05:
        rivals = {"arr": f"{currency} {arr * 2}", "renewal_date": str(renewal + timedelta(days=30)), "plan": "Legacy"}
        yield Told(3, key, *dice.choice(list(rivals.items())), "Billing")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("claims", type=int)
    wanted = parser.parse_args().claims
    with scratch_installation():
        fill(wanted)
