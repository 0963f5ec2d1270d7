"""The types of value, and how each is checked, normalised and shown.

A refusal never quotes the value: causes are stored and logged, and a value may be personal.
"""

import re
from datetime import date, tzinfo
from decimal import Decimal
from enum import StrEnum
from typing import Any, NamedTuple
from unicodedata import normalize

from claims.amounts import SYMBOLS, currency_code, parse_money, parse_number, plain_decimal
from claims.instants import MONTHS, parse_day
from gate.errors import Refused
from gate.spelling import fold_email, fold_phone, fold_text

MAX_VALUE_LENGTH = 10_000
MAX_KEY_LENGTH = 255


class ValueType(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    MONEY = "money"
    DATE = "date"
    BOOLEAN = "boolean"
    EMAIL = "email"
    PHONE = "phone"
    DOMAIN = "domain"
    ACCOUNT = "account"
    PERSON = "person"


class Value(NamedTuple):
    text: str  # as written, trimmed
    fact: str  # normalised: two values with one fact are the same


RawValue = str | int | float | bool | Decimal | dict[str, Any]

SUBJECT_KINDS = ("account", "person")
_BOOLEANS = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), "true") | dict.fromkeys(
    ("false", "f", "no", "n", "0", "0.0"), "false"
)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_EMAIL = re.compile(r"[^\s@<>,;:()]{1,64}@(?:[^\s@<>,;:()./]{1,63}\.)+[^\s@<>,;:()./]{2,63}")
_PHONE = re.compile(r"(?:tel:)?(?:[-+(). /]*\d){4,20}[). ]*(?:[,; ]*(?:extension|ext|x|#)[ .:=]*\d{1,10})?")
_URL = re.compile(r"(?:https?://|//|@)?(?:www\.(?=[^/]*\.[^/]))?([^/?#:@ ]+?)\.?(?::\d+)?(?:[/?#].*)?")
# An account, a contact or a lead. Without a letter it is more likely some other system's padded number.
_SHORT_SALESFORCE_ID = re.compile(r"(?:[a-z0-9_-]+:)?((?!\d+$)00[13Q][A-Za-z0-9]{12})")
_HOST = re.compile(r"(?:[a-z0-9_-]{1,63}\.){1,10}[a-z][a-z0-9-]{1,62}")


def parse_value(
    kind: ValueType | str, raw: RawValue, *, currency: str = "USD", region: str = "US", zone: tzinfo | None = None
) -> Value:
    """Check and normalise one value. `zone` decides on which day a time with an offset falls."""
    kind = ValueType(kind)
    if kind is ValueType.MONEY and isinstance(raw, dict):
        return _money_from_parts(raw, currency)
    text = checked_text(_as_text(kind, raw))
    match kind:
        case ValueType.NUMBER:
            fact = parse_number(text)
        case ValueType.MONEY:
            fact = " ".join(parse_money(text, currency))
        case ValueType.DATE:
            fact = parse_day(text, zone).isoformat()
        case ValueType.BOOLEAN:
            fact = parse_boolean(text)
        case ValueType.EMAIL:
            fact = parse_email(text)
        case ValueType.PHONE:
            fact = parse_phone(text, region)
        case ValueType.DOMAIN:
            fact = parse_domain(text)
        case ValueType.ACCOUNT | ValueType.PERSON:
            fact = parse_key(text, kind.value)
        case ValueType.TEXT:
            fact = fold_text(text)
    if not fact:
        raise Refused("The value is blank.")
    return Value(text, fact)


def display_value(kind: ValueType | str, text: str, fact: str) -> str:
    """The value as pages show it."""
    match ValueType(kind):
        case ValueType.MONEY:
            currency, amount = money_parts(fact)
            whole, _, fraction = f"{amount.copy_abs():,f}".partition(".")
            cents = f".{fraction:0<2}" if fraction else ""
            return f"{'-' if amount < 0 else ''}{SYMBOLS.get(currency, currency + ' ')}{whole}{cents}"
        case ValueType.NUMBER:
            # Four digits stay together, as they may be a year.
            return f"{Decimal(fact):,f}" if Decimal(fact).adjusted() >= 4 else fact
        case ValueType.DATE:
            day = date.fromisoformat(fact)
            return f"{day.day} {MONTHS[day.month - 1][:3]} {day.year}"
        case ValueType.BOOLEAN:
            return "Yes" if fact == "true" else "No"
        case ValueType.DOMAIN:
            return fact
        case _:
            return text


def money_parts(fact: str) -> tuple[str, Decimal]:
    currency, _, amount = fact.partition(" ")
    return currency, Decimal(amount)


def checked_text(text: str) -> str:
    """The trimmed text, if it can be stored."""
    text = text.strip()
    if not text:
        raise Refused("The value is blank.")
    if len(text) > MAX_VALUE_LENGTH:
        raise Refused(f"The value is longer than {MAX_VALUE_LENGTH:,} characters.")
    if not text.isprintable() and _UNSTORABLE.search(text):
        raise Refused("The value holds a NUL or a broken Unicode character.")
    return text


def parse_key(text: str, kind: str | None = None) -> str:
    """A subject's key. With `kind`, a bare id gets that kind and a key of the other kind is refused.

    A 15-character Salesforce id becomes its 18-character form, as both name one record.
    """
    text = text.strip()
    stated, colon, identifier = text.partition(":")
    if not colon or stated not in SUBJECT_KINDS:
        if kind is None:
            raise Refused("A subject's key starts with account: or person:, as in account:acme.")
        stated, identifier = kind, text
    if kind not in (None, stated):
        raise Refused(f"This must be the key of {'an account' if kind == 'account' else 'a person'}.")
    identifier = normalize("NFC", identifier.replace("\u00a0", " ").strip())
    if not 0 < len(identifier) <= MAX_KEY_LENGTH:
        raise Refused(f"An id must have between 1 and {MAX_KEY_LENGTH} characters.")
    if not identifier.isprintable():
        raise Refused("An id cannot hold line breaks or control characters.")
    if salesforce := _SHORT_SALESFORCE_ID.fullmatch(identifier):
        identifier += _salesforce_suffix(salesforce[1])
    return f"{stated}:{identifier}"


def parse_boolean(text: str) -> str:
    if fact := _BOOLEANS.get(fold_text(text)):
        return fact
    raise Refused("This is neither true nor false.")


def parse_email(text: str) -> str:
    address = fold_email(text)
    if len(address) > 254 or not _EMAIL.fullmatch(address):
        raise Refused("This is not an e-mail address.")
    return address


def parse_phone(text: str, region: str) -> str:
    if len(text) > 60 or not _PHONE.fullmatch(fold_text(text)):
        raise Refused("This is not a phone number.")
    return fold_phone(text, region)


def parse_domain(text: str) -> str:
    """The host of a domain or URL, without www, in its ASCII form."""
    parts = _URL.fullmatch(fold_text(text)[:500])
    try:
        host = parts[1] if parts else ""
        host = host if host.isascii() else host.encode("idna").decode()
    except UnicodeError:
        host = ""
    if not _HOST.fullmatch(host):
        raise Refused("This is not a domain or a web address.")
    return host


def _salesforce_suffix(short_id: str) -> str:
    """The three characters that make the 18-character form. Each records the capitals among five characters."""
    fives = (short_id[start : start + 5] for start in (0, 5, 10))
    capitals = (sum(character.isupper() << place for place, character in enumerate(five)) for five in fives)
    return "".join("ABCDEFGHIJKLMNOPQRSTUVWXYZ012345"[bits] for bits in capitals)


def _as_text(kind: ValueType, raw: object) -> str:
    if isinstance(raw, str):
        return raw
    if isinstance(raw, bool):
        if kind in (ValueType.BOOLEAN, ValueType.TEXT):
            return "true" if raw else "false"
    elif isinstance(raw, int | float | Decimal) and kind is not ValueType.DATE:
        return plain_decimal(Decimal(repr(raw) if isinstance(raw, float) else raw))
    raise Refused(f"The value is of the wrong type: it must be of type {kind}.")


def _money_from_parts(raw: dict[str, Any], currency: str) -> Value:
    if "amount" not in raw or raw.keys() - {"amount", "currency"}:
        raise Refused('Money is written as {"amount": 1200, "currency": "USD"}.')
    amount = parse_number(_as_text(ValueType.MONEY, raw["amount"]))
    fact = f"{currency_code(str(raw.get('currency') or currency))} {amount}"
    return Value(fact, fact)
