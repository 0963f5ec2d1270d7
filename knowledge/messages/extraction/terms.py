"""Rules for an account's terms. Each takes a clause, and gives the value that it states."""

import re
from collections.abc import Collection
from datetime import date
from decimal import Decimal

from claims.amounts import plain_decimal
from knowledge.messages.extraction.days import DATE, day_named
from knowledge.messages.extraction.sentences import stated

COMMON_PLANS = "Free Starter Basic Essentials Standard Plus Team Growth Pro Professional Business Premium Enterprise"

_SMALL = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_NUMBERS = {word: n for n, word in enumerate(_SMALL, 1)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
_WORD = rf"(?:{'|'.join(_NUMBERS)}|hundred)\b"
_DIGITS = r"(?<![\d.,$€£-])(?:\d{1,3}(?:,\d{3}){1,3}|\d{1,9})(?![.,]?\d)"
_COUNT = rf"(?:{_DIGITS}|\b{_WORD}(?:[ -](?:and )?{_WORD}){{0,3}})"
_SEAT = r"(?:seat|licen[cs]e)s?\b"
_SEATS = re.compile(
    rf"(?P<before>{_COUNT})[ -](?:(?:paid|licensed|user|named|total) )?{_SEAT}"
    rf"|\b{_SEAT}(?: count)?(?::| is(?: now)?| are(?: now)?| to| stands at) (?P<after>{_COUNT})(?! ?%)",
    re.IGNORECASE,
)
_CHANGED_TO = re.compile(rf"\bfrom {_COUNT}(?: {_SEAT})? to (?P<count>{_COUNT})", re.IGNORECASE)
_A_DIFFERENCE = re.compile(
    r"\b(?:add(?:ed|ing)?|remov\w+|drop(?:ped)?|cancel\w*|another|extra|by|from|unused|up to a maximum of) $", re.I
)
_FURNITURE = re.compile(r"\b(?:room|table|venue|dinner|event|flight|train|theat(?:re|er)|the board|workshop)\b", re.I)

_RENEWAL = re.compile(
    r"\brenew(?:s|al|ing)?\b|\b(?:contract|subscription|agreement|term)\b[^,]{0,30}?"
    r"\b(?:expires|ends|is up|runs (?:until|through|to|out)|end date)\b",
    re.IGNORECASE,
)
_NOT_THE_RENEWAL = re.compile(
    r"\b(?:certificate|domain|lease|insurance|passport|visa|password)\b"
    r"|\brenewal (?:call|meeting|review|notice|reminder|quote|discussion|paperwork)|\b(?:meet|talk|discuss|send)\b",
    re.IGNORECASE,
)
_DATE = re.compile(DATE)
_MOVED_TO = re.compile(rf"\b(?:moved?|moves|pushed|extended|changed|postponed|forward|is now)\b.*?(?:to |now )({DATE})")

_CURRENCIES = {"dollars": "USD", "euros": "EUR", "pounds": "GBP"}
_CODE = "USD|EUR|GBP|CAD|AUD|CHF|SEK|NOK|DKK|NZD|INR|JPY"
_MONEY = re.compile(
    rf"(?P<before>(?:\b[A-Z]{{1,2}})?[$€£]|\b(?:{_CODE}))? ?(?<![\d.,])"
    r"(?P<amount>(?:\d{1,3}(?:,\d{3}){1,3}|\d{1,10})(?:\.\d{1,2})?)(?![.,]?\d)"
    rf"(?P<scale> ?(?:[kKmM]|thousand|million)\b)?(?: ?(?P<after>(?:{_CODE}|{'|'.join(_CURRENCIES)})\b|€))?"
)
_YEARLY_AFTER = re.compile(r" ?(?:(?:a|per|each|every) (?:year|annum)|annually|yearly|/ ?(?:year|yr)|(?:in )?ARR)\b")
_YEARLY_BEFORE = re.compile(
    r"\b(?:ARR|ACV|(?:annual|yearly) (?:contract|subscription|spend|fee|cost|price|bill|total|amount|value))\b"
    r"[^$€£\d]*$",
    re.IGNORECASE,
)
_NOT_THE_AMOUNT = re.compile(
    r"\b(?:(?:per|a|each) (?:seat|user|licen[cs]e|month)|revenue|salary|sav(?:e|es|ed|ings?)|discount|credit|budget"
    r"|list price|extra|additional)\b",
    re.IGNORECASE,
)
_ON_PLAN = r"(?i:\b(?:on|(?:upgraded|downgraded|moved|switched|changed)(?: \w+){0,3}? to|chose|signed up for|bought))"


def seats(clause: str) -> str | None:
    for found in stated(_SEATS, clause) if not _FURNITURE.search(clause) else ():
        if change := _CHANGED_TO.search(clause):
            return _number(change["count"])
        if not _A_DIFFERENCE.search(clause, 0, found.start()):
            return _number(found["before"] or found["after"])
    return None


def renewal_date(clause: str, said_on: date, sentence: str) -> str | None:
    """The clause that gives a new date may leave the renewal to the one before."""
    if _NOT_THE_RENEWAL.search(clause):
        return None
    if _RENEWAL.search(sentence) and (moved := next(stated(_MOVED_TO, clause), None)):
        text = moved[1]
    elif (cue := _RENEWAL.search(clause)) and (found := next(stated(_DATE, clause), None)):
        text = found[0] if found.start() - cue.end() < 40 else ""
    else:
        return None
    day = day_named(text, said_on) if text else None
    return day.isoformat() if day else None


def yearly_amount(clause: str) -> str | None:
    for found in stated(_MONEY, clause) if not _NOT_THE_AMOUNT.search(clause) else ():
        unit = found["after"] or found["before"]
        yearly = _YEARLY_AFTER.match(clause, found.end()) or _YEARLY_BEFORE.search(clause, 0, found.start())
        if unit and yearly and not _A_DIFFERENCE.search(clause, 0, found.start()):
            scale = {"k": 10**3, "t": 10**3, "m": 10**6}.get((found["scale"] or "").strip()[:1].lower(), 1)
            amount = f"{Decimal(plain_decimal(Decimal(found['amount'].replace(',', '')) * scale)):,f}"
            unit = _CURRENCIES.get(unit, unit)
            return f"{unit} {amount}" if unit.isalpha() else unit + amount
    return None


def plan(clause: str, known: Collection[str]) -> str | None:
    """A known plan needs less around it than a new name does."""
    names = "|".join(map(re.escape, sorted({*known, *COMMON_PLANS.split()}, key=len, reverse=True)))
    pattern = re.compile(
        rf"{_ON_PLAN} (?:the |your |our )?(?:((?i:{names})|[A-Z]\w+(?: [A-Z]\w+)?) (?:plan|tier|edition|package)\b"
        rf"|({names})\b(?! [A-Z]))|(?:^Plan:|\b(?i:our|your|their|current) plan is(?: now)?) ({names}|[A-Z]\w+)\b"
    )
    return next((next(filter(None, found.groups())) for found in stated(pattern, clause)), None)


def _number(text: str) -> str:
    if text[0].isdigit():
        return text.replace(",", "")
    total = 0
    for word in re.findall("[a-z]+", text.lower()):
        total = max(total, 1) * 100 if word == "hundred" else total + _NUMBERS.get(word, 0)
    return str(total)
