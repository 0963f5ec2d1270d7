"""The lines with which mail programs introduce a quotation: "On 3 April, Bob wrote:", or a block of headers."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import NamedTuple

import quotequail

from claims.instants import parse_instant
from gate.errors import Refused
from gate.spelling import fold_email
from knowledge.messages.reading.drafts import Voice

_LONGEST_LINE = 400
_MOST_WRAPPED, _MOST_HEADERS = 3, 40
_HEADER = re.compile(r"\s*\*?([^\W\d][\w() -]{0,20}?) ?:\*?(?:\s|$)")
_KNOWN_AS = {"от": "from", "отправлено": "date", "envoyé": "date"}  # labels that quotequail lacks
_ADDRESS = re.compile(r"(?<![\w.%+'-])\w[\w.%+'-]*@[\w-]+(?:\.[\w-]+)+")
_STARTS_WITH_DATE = re.compile(r"(?:\w{2,3},? )?\d.*\d:\d\d.*:")
_UP_TO_CLOCK = re.compile(r"(.*\d:\d\d(?: ?[AP]\.?M\b\.?)?(?: [-+]\d{4})?),?(.*)", re.IGNORECASE)
_FILLER = re.compile(r"^\s*(?:от|пользователь)\s|\s(?:написал\S*|wrote):?$")


class Introduction(NamedTuple):
    voice: Voice
    lines: int


def introduction_at(lines: list[str], start: int) -> Introduction | None:
    return _headers(lines[start : start + _MOST_HEADERS]) or _attribution(lines[start : start + _MOST_WRAPPED])


def _headers(lines: list[str]) -> Introduction | None:
    """From a known label to the last line that has one, or that lists addresses."""
    found: dict[str, str] = {}
    meaning, length = "", 0
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        if label := _HEADER.match(line):
            if (meaning := _meaning(label[1].lower())) in found or not (meaning or found):
                break
            found |= {meaning: line[label.end() :].strip()} if meaning else {}
        elif not (found and "@" in line and (lines[number - 2].endswith((",", ";", "<")) or _HEADER.match(following))):
            break
        elif meaning:
            found[meaning] += line
        length = number if meaning or "@" in line else length
    # "From: 100 seats" and "To: 150 seats" introduce nobody.
    if "from" in found and len(found) > 1 and ("@" in found["from"] or found.keys() & {"date", "subject"}):
        return Introduction(_voice(found["from"][:_LONGEST_LINE], found.get("date", "")[:_LONGEST_LINE]), length)
    return None


@lru_cache(maxsize=256)
def _meaning(label: str) -> str:
    """Such as "from" for "von". The library is asked only this: given a whole thread, it drops text between quotes."""
    found = quotequail.unwrap(f"{label}: ?\nReply-To: -") or {}
    return _KNOWN_AS.get(label) or next((name for name, value in found.items() if value == "?"), "")


def _attribution(lines: list[str]) -> Introduction | None:
    for length, last in enumerate(lines, 1):
        if not last.strip() or last.startswith(">") or (length > 1 and _attributed(last.strip())):
            break
        if voice := _attributed(" ".join(line.strip() for line in lines[:length])):
            return Introduction(voice, length)
    return None


def _attributed(line: str) -> Voice | None:
    if not line.endswith(":") or len(line) > _LONGEST_LINE or not re.search(r"\d", line):
        return None
    found = quotequail.unwrap(f"{line}\n> -") or {}
    if found.get("type") == "reply":
        line = f"{found.get('date', '')}, {found.get('from', '')}"
    elif not (_STARTS_WITH_DATE.fullmatch(line) and "@" in line):
        return None
    if parts := _UP_TO_CLOCK.fullmatch(line):
        return _voice(parts[2], parts[1])
    return _voice(found.get("from", ""), found.get("date", ""))


def _voice(who: str, when: str) -> Voice:
    address = _ADDRESS.search(who)
    name = _FILLER.sub("", who[: address.start()] if address else who).replace("mailto:", "")
    return Voice(name.strip(" \t\"'«»<[(*,:"), fold_email(address[0]) if address else "", True, _instant(when))


def _instant(text: str) -> datetime | None:
    """None where it is not clearly one day. Few programs write the zone, so the hour may be off."""
    with suppress(Refused):
        return parse_instant(re.sub(r",? at |(?<=\d{4}), ", " ", text), UTC)
    with suppress(ValueError, OverflowError):
        if (instant := parsedate_to_datetime(text)).tzinfo:
            return instant
    return None
