"""The files that every contender reads: a CRM's full export of accounts, and the next night's."""

import csv
import random
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

_SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]
Draw = Callable[[random.Random], str]


def _word(chance: random.Random) -> str:
    return "".join(chance.choices(_SYLLABLES, k=chance.randint(2, 4))).capitalize()


def _one_of(*choices: str) -> Draw:
    return lambda chance: chance.choice(choices)


COLUMNS: dict[str, Draw] = {
    "name": lambda chance: f"{_word(chance)} {_word(chance)} {chance.choice(['Ltd', 'Inc', 'GmbH', 'Group'])}",
    "plan": _one_of("Free", "Team", "Pro", "Business", "Enterprise"),
    "arr": lambda chance: str(chance.randrange(1_000, 900_000)),
    "seats": lambda chance: str(chance.randrange(1, 3_000)),
    "renewal_date": lambda chance: str(date(2026, 1, 1) + timedelta(chance.randrange(730))),
    "health": _one_of("Green", "Amber", "Red"),
    "owner": _one_of(*(f"Owner {number}" for number in range(40))),
    "industry": _one_of("Retail", "Energy", "Software", "Health care", "Logistics", "Finance", "Media"),
    "open_tickets": lambda chance: str(chance.randrange(30)),
    "city": _word,
}
MAPPING = "\n".join(
    [
        'kind = "account"\nkey = "id"\nsnapshot = true\n[columns]',
        *(f'{name} = "{name}"' for name in COLUMNS),
        '[predicates]\ncity = "text"',
    ]
)


def write_exports(first: Path, second: Path, *, facts: int, changed: float = 0.02, seed: int = 1) -> int:
    """Write both nights, and return how many facts differ. They are spread evenly over rows and columns."""
    chance, differing = random.Random(seed), 0
    with first.open("w", newline="") as one, second.open("w", newline="") as two:
        nights = csv.writer(one), csv.writer(two)
        for night in nights:
            night.writerow(["id", *COLUMNS])
        for number in range(facts // len(COLUMNS)):
            row = [draw(chance) for draw in COLUMNS.values()]
            nights[0].writerow([account_id(number), *row])
            for position, draw in enumerate(COLUMNS.values()):
                if chance.random() < changed:
                    before, differing = row[position], differing + 1
                    while row[position] == before:
                        row[position] = draw(chance)
            nights[1].writerow([account_id(number), *row])
    return differing


def account_id(number: int) -> str:
    return f"A{number * 7919 % 10_000_019:08}"
