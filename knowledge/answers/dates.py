"""The date that a question asks about. A day, month, quarter or year stands for its last instant."""

import re
from datetime import date, datetime, time
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from claims.instants import MONTHS, parse_day
from claims.known_time import TICK
from gate.errors import Refused

_MONTH = "(?:{})\\.?".format("|".join([*MONTHS, "Sept", *(name[:3] for name in MONTHS)]))
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?", r"(?:19|20)\d\d"
_LEAD = r"(?:back )?(?:in|on|during|as of|as at|at the (?:end|start|beginning) of|before)(?: the)?"
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_QUARTERS = ("first", "second", "third", "fourth")
_PHRASE = re.compile(
    rf"""(?u:\b)(?:(?P<lead>{_LEAD}) )?(?:
    (?P<day>{_YEAR}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]{_YEAR}
    |{_DAY}[ -](?:of )?{_MONTH},?[ -]{_YEAR}|{_MONTH} {_DAY},? {_YEAR})(?:T[\d:]+Z?)?
    |(?P<month>{_MONTH},? (?:of )?{_YEAR})
    |(?:q(?P<quarter>[1-4])|(?P<nth_quarter>{"|".join(_QUARTERS)}) quarter) (?:of )?(?P<quarter_year>{_YEAR})
    |(?P<today>today|right now)|(?P<yesterday>yesterday)|last (?P<last>month|year)
    |(?P<count>\d\d?\d?|{"|".join(_COUNTS)}) (?P<unit>day|week|month|year)s? ago
    |(?:last (?P<last_month>{_MONTH})|(?P<of_last_year>{_MONTH}) (?:of )?last year)
    |(?(lead)(?:(?P<month_in_digits>{_YEAR}[-/](?:0[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])/{_YEAR})
    |(?P<year>{_YEAR})(?! (?:days|seats|users|hours|q[1-4])|[-/.]\d)
    |(?P<yearless_day>{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY})
    |(?P<yearless_month>{_MONTH}))|(?!)))(?u:(?!\w))""".replace("\n    ", ""),
    re.IGNORECASE | re.ASCII,  # or a long s would pass for an s
)
_STRAY_YEAR = re.compile(rf"(?<![$€£#])\b{_YEAR}\b(?! (?:days|seats|users|hours))")
# "I paid last month: can I get a refund?" is about today's policy. "What was the policy last month?" is not.
_ABOUT_THE_PAST = re.compile(
    r"^(?:and|what about|how about|was|were|did)\b|\b(?:what|who|which|how|when)\b.*\b(?:was|were|did|had|said)\b", re.I
)
# Nor is "Can we cancel in March?" about last March.
_ABOUT_NOW = re.compile(r"\b(?:is|are|do|does|can|will|shall|should|must)\b|^may\b", re.I)
_RELATIVE = ("yesterday", "last", "count")
_YEARLESS = ("yearless_day", "yearless_month", "last_month")


class Dated(NamedTuple):
    rest: str  # the question without the phrase
    phrase: str = ""
    first: datetime | None = None  # where the named stretch begins
    at: datetime | None = None  # None: now


def read_date(question: str, now: datetime) -> Dated:
    """The first date named. `now` is in the installation's zone. A stretch that is still running means now."""
    question = " ".join(question.split())
    for match in _PHRASE.finditer(question):
        if not _dates_the_question(match):
            continue
        try:
            start, length = _stretch(match, now.date())
        except Refused as error:
            raise Refused(f"“{match[0]}”: {error}") from None
        first, end = (datetime.combine(day, time.min, now.tzinfo) for day in (start, start + length))
        rest, lead = f"{question[: match.start()]} {question[match.end() :]}", (match["lead"] or "").lower()
        if lead.startswith(("before", "at the start", "at the beginning")):
            return Dated(rest, match[0], None, first - TICK if lead.startswith("before") else first)
        return Dated(rest, match[0], first, None if first <= now < end else end - TICK)
    return Dated(question)


def unread_date(dated: Dated) -> str:
    """A second date, or a year that was not understood as one. The answer must not seem to be for it."""
    found = next(filter(_dates_the_question, _PHRASE.finditer(dated.rest)), None) or _STRAY_YEAR.search(dated.rest)
    return found[0] if found else ""


def _dates_the_question(match: re.Match[str]) -> bool:
    if _ABOUT_THE_PAST.search(match.string) or (match["lead"] or "").lower().startswith(("as ", "back ")):
        return True
    if any(map(match.group, _YEARLESS)):
        return not _ABOUT_NOW.search(match.string)
    return bool(match["lead"]) or not any(map(match.group, _RELATIVE))


def _stretch(match: re.Match[str], today: date) -> tuple[date, relativedelta]:
    day, month, year = relativedelta(days=1), relativedelta(months=1), relativedelta(years=1)
    if match["day"]:
        return _day(match["day"]), day
    if match["month"]:
        return _day(f"1 {match['month']}"), month
    if match["month_in_digits"]:
        number, its_year = sorted(map(int, re.findall(r"\d+", match["month_in_digits"])))
        return date(its_year, number, 1), month
    if match["of_last_year"]:
        return _day(f"1 {match['of_last_year']} {today.year - 1}"), month
    if match["quarter_year"]:
        quarter = int(match["quarter"] or _QUARTERS.index(match["nth_quarter"].lower()) + 1)
        return date(int(match["quarter_year"]), quarter * 3 - 2, 1), month * 3
    if match["year"]:
        return date(int(match["year"]), 1, 1), year
    if match["last"]:
        length = month if match["last"].lower() == "month" else year
        return today.replace(day=1, month=today.month if length is month else 1) - length, length
    if match["count"]:
        count = _COUNTS.get(match["count"].lower()) or int(match["count"])
        units = {"day": day, "week": day * 7, "month": month, "year": year}
        return today - units[match["unit"].lower()] * count, day
    if match["today"] or match["yesterday"]:
        return (today if match["today"] else today - day), day
    # Without a year it is the latest such day or month.
    written = match["yearless_day"] or f"1 {match['yearless_month'] or match['last_month']}"
    start = _day(f"{written} 2024") + relativedelta(year=today.year)
    too_late = start > today or (match["last_month"] and start.month == today.month)
    return (start - year if too_late else start), (day if match["yearless_day"] else month)


def _day(text: str) -> date:
    return parse_day(re.sub(r"(?i)\bof ", "", text))
