"""A list's filters, from its address to criteria."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from django.http import QueryDict

from access.models import User
from claims.instants import MONTHS
from claims.models import ACCOUNT
from gate.errors import Refused
from handoff.portfolio.choices import FILTERED_FIELDS, Choices, choices_of
from handoff.portfolio.criteria import Contested, Criterion, having_fact, of_kind, owned_by, renewing
from handoff.portfolio.scope import Scope
from handoff.portfolio.totals import days_after

_RENEWALS = {"30": "In 30 days", "90": "In 90 days", "365": "In a year", "past": "Date has passed"}
_MONTH = re.compile(r"\d{4}-\d\d", re.ASCII)


class Select(NamedTuple):
    name: str
    label: str
    options: dict[str, str]
    chosen: str


class Filters(NamedTuple):
    criteria: list[Criterion]
    selects: list[Select]
    choices: Choices
    mine: bool
    contested: bool

    @property
    def are_set(self) -> bool:
        return self.contested or any(select.chosen for select in self.selects)


def filters_of(query: QueryDict, *, kind: str, scope: Scope, user: User) -> Filters:
    criteria: list[Criterion] = [of_kind(kind)]
    if contested := bool(query.get("contested")):
        criteria.append(Contested())
    if kind != ACCOUNT:
        return Filters(criteria, [], {}, False, contested)
    if mine := bool(query.get("mine")):
        criteria.append(owned_by(user))
    choices, selects = choices_of(scope, *FILTERED_FIELDS.values()), []
    for name, field in FILTERED_FIELDS.items():
        options = {token: choice.label for token, choice in choices[field].items()}
        if chosen := query.get(name, ""):
            # A link may outlive its value. It then matches nothing, as no fact is empty.
            criteria.append(having_fact(field, choices[field][chosen].fact if chosen in options else ""))
            options.setdefault(chosen, "No longer in use")
        if chosen or not (mine and name == "owner"):
            selects.append(Select(name, name.capitalize(), options, chosen))
    options = dict(_RENEWALS)
    if chosen := query.get("renews", ""):
        since, before = _renewal_span(chosen, scope.day)
        criteria.append(renewing(since, before))
        options.setdefault(chosen, f"In {MONTHS[since.month - 1]} {since.year}")
    return Filters(criteria, [*selects, Select("renews", "Renewal", options, chosen)], choices, mine, contested)


def _renewal_span(chosen: str, today: date) -> tuple[date, date]:
    if chosen == "past":
        return date.min, today
    if chosen in _RENEWALS:
        return today, days_after(today, timedelta(days=int(chosen)))
    if _MONTH.fullmatch(chosen):
        with suppress(ValueError):
            first = date.fromisoformat(f"{chosen}-01")
            return first, days_after(first, timedelta(days=31)).replace(day=1)
    raise Refused(f"The renewal filter is a month such as 2026-03, or one of: {', '.join(_RENEWALS)}.")
