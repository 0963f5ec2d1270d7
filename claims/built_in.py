"""The predicates that every installation has. Their ids are fixed, so that partial indexes can name them."""

from datetime import timedelta
from enum import IntEnum
from typing import Any

from claims.models import ACCOUNT, PERSON, Predicate


class BuiltIn(IntEnum):
    """Ids below 100 are reserved for these."""

    NAME = 1
    PLAN = 2
    ARR = 3
    SEATS = 4
    RENEWAL_DATE = 5
    HEALTH = 6
    OWNER = 7
    CHAMPION = 8
    INDUSTRY = 9
    DOMAIN = 10
    OPEN_TICKETS = 11
    TITLE = 12
    WORKS_AT = 13
    EMAIL = 14
    PHONE = 15
    NOTE = 16
    PROMISE = 17
    GOAL = 18
    RISK = 19


_DEFINITIONS: dict[BuiltIn, dict[str, Any]] = {
    BuiltIn.NAME: {"type": "text"},
    BuiltIn.PLAN: {"type": "text", "applies_to": ACCOUNT},
    BuiltIn.ARR: {"type": "money", "applies_to": ACCOUNT, "label": "ARR"},
    BuiltIn.SEATS: {"type": "number", "applies_to": ACCOUNT, "stale_after": timedelta(days=365)},
    BuiltIn.RENEWAL_DATE: {"type": "date", "applies_to": ACCOUNT},
    BuiltIn.HEALTH: {"type": "text", "applies_to": ACCOUNT, "stale_after": timedelta(days=90)},
    BuiltIn.OWNER: {"type": "text", "applies_to": ACCOUNT},
    BuiltIn.CHAMPION: {"type": "person", "applies_to": ACCOUNT, "stale_after": timedelta(days=365)},
    BuiltIn.INDUSTRY: {"type": "text", "applies_to": ACCOUNT},
    BuiltIn.DOMAIN: {"type": "domain", "applies_to": ACCOUNT, "many": True},
    BuiltIn.OPEN_TICKETS: {"type": "number", "applies_to": ACCOUNT, "stale_after": timedelta(days=30)},
    BuiltIn.TITLE: {"type": "text", "applies_to": PERSON},
    BuiltIn.WORKS_AT: {"type": "account", "applies_to": PERSON},
    BuiltIn.EMAIL: {"type": "email", "many": True, "label": "E-mail"},
    BuiltIn.PHONE: {"type": "phone", "many": True},
    BuiltIn.NOTE: {"type": "text", "many": True},
    BuiltIn.PROMISE: {"type": "text", "applies_to": ACCOUNT, "many": True},
    BuiltIn.GOAL: {"type": "text", "applies_to": ACCOUNT, "many": True},
    BuiltIn.RISK: {"type": "text", "applies_to": ACCOUNT, "many": True},
}


def label_for(name: str) -> str:
    return name.replace("_", " ").capitalize()


def install_built_in(**_signal: object) -> None:
    """Add those that are missing, and leave an admin's changes to the others."""
    predicates = [
        Predicate(id=member.value, name=member.name.lower(), **{"label": label_for(member.name), **definition})
        for member, definition in _DEFINITIONS.items()
    ]
    Predicate.objects.bulk_create(predicates, ignore_conflicts=True)
