"""When an account calls for action. Each rule says what to do and why, and names the facts that it rests on."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from enum import IntEnum
from typing import NamedTuple

from claims.built_in import BuiltIn
from claims.promises import read_promise
from claims.reading import Fact
from claims.resolution import Ending
from handoff.actions.situations import NEAR, Situation
from handoff.health import tone_of
from handoff.record.labels import Labels, is_contested
from handoff.record.reasons import quoted
from ui.dates import day, local_date, relative

_PROMISE_NOTICE = timedelta(days=7)
_IMMINENT = timedelta(days=30)
_RENEWAL_NOTICE = timedelta(days=60)
_TERMS = (BuiltIn.PLAN, BuiltIn.ARR, BuiltIn.SEATS, BuiltIn.HEALTH, BuiltIn.CHAMPION)
_HEALTH_RANKS = {"failed": 1, "warning": 2, "ok": 3}


class Urgency(IntEnum):
    URGENT = 1
    SOON = 2
    ROUTINE = 3


class Advice(NamedTuple):
    title: str
    reason: str
    facts: list[Fact]
    urgency: Urgency
    day: date  # orders those of one urgency
    occasion: str = ""  # where the same facts can call for it again


def _promises(account: Situation, labels: Labels) -> Iterator[Advice]:
    for fact in account.facts(BuiltIn.PROMISE):
        what, owner, due = read_promise(fact.value)
        if due and due <= account.today + _PROMISE_NOTICE:
            late = due < account.today
            whose = f" {owner} owns it." if owner else ""
            reason = f"{quoted(what)} {'was' if late else 'is'} due {relative(due, account.today)}.{whose}"
            title = "Keep or move an overdue promise" if late else "Keep a promise that is nearly due"
            yield Advice(title, reason, [fact], Urgency.URGENT if late else Urgency.SOON, due, "late" if late else "")


def _renewal(account: Situation, labels: Labels) -> Iterator[Advice]:
    dates, renews, today = account.facts(BuiltIn.RENEWAL_DATE), account.renews, account.today
    lapsed = [due for fact in dates if today - _RENEWAL_NOTICE <= (due := date.fromisoformat(fact.fact)) < today]
    if is_contested(dates):
        if first := min(lapsed, default=renews):
            when = f"{'have been due' if lapsed else 'be due'} {relative(first, today)}"
            reason = f"The renewal may {when}, and sources disagree: {labels.answer(dates)}."
            yield Advice("Settle the renewal date", reason, dates, Urgency.URGENT, first)
    elif lapsed:
        reason = f"The renewal was due {relative(lapsed[0], today)}, and no later date is on record."
        yield Advice("Find out whether they renewed", reason, dates, Urgency.URGENT, lapsed[0], "lapsed")
    elif renews and renews <= today + _RENEWAL_NOTICE:
        risks, said = account.facts(BuiltIn.RISK), [f"It is due {relative(renews, today)}."]
        if risks:
            others = f" and {len(risks) - 1} more" if risks[1:] else ""
            said.append(f"Still open as a risk: {quoted(risks[-1].value)}{others}.")
        if not account.facts(BuiltIn.CHAMPION):
            said.append("No champion is on record.")
        urgency = Urgency.SOON if risks or renews <= today + _IMMINENT else Urgency.ROUTINE
        yield Advice("Prepare the renewal", " ".join(said), [*dates, *risks], urgency, renews)


def _contested_terms(account: Situation, labels: Labels) -> Iterator[Advice]:
    fields = [term for term in _TERMS if is_contested(account.facts(term))] if account.renews else []
    if account.renews and fields:
        names = ", ".join(labels.predicates[term].label for term in fields)
        facts = [fact for term in fields for fact in account.facts(term)]
        reason = f"Sources disagree on {names}{_ahead(account)}."
        yield Advice("Settle what is contested before the renewal", reason, facts, Urgency.SOON, account.renews)


def _champion(account: Situation, labels: Labels) -> Iterator[Advice]:
    champion, former = account.sure(BuiltIn.CHAMPION), account.before.get(BuiltIn.CHAMPION, [])[:1]
    if champion and account.departure:
        facts, since = [champion, account.departure], local_date(account.departure.valid_to)
        reason = f"{labels.text(champion)}, the champion, has not worked there since {day(since)}"
    elif former and former[0].ending == Ending.ENDED and local_date(former[0].valid_to) >= account.today - NEAR:
        facts, since = former, local_date(former[0].valid_to)
        reason = f"Nobody has taken over as champion since {day(since)}"
    else:
        return
    urgency = Urgency.URGENT if account.renews else Urgency.SOON
    yield Advice("Find a new champion", f"{reason}{_ahead(account)}.", facts, urgency, account.renews or since)


def _health(account: Situation, labels: Labels) -> Iterator[Advice]:
    """A fall matters before a renewal; a fall to the worst always does, for a month."""
    health, before = account.sure(BuiltIn.HEALTH), account.before.get(BuiltIn.HEALTH, [])
    if not health or not (before or account.renews) or (rank := _rank(health)) in (0, _HEALTH_RANKS["ok"]):
        return
    since, is_worst = local_date(health.valid_from), rank == _HEALTH_RANKS["failed"]
    better = [fact for fact in before if fact.valid_to == health.valid_from and _rank(fact) > rank]
    if better and (account.renews or (is_worst and since >= account.today - _IMMINENT)):
        title = "Find out why health fell"
        reason = f"Health fell from {labels.answer(better)} to {labels.text(health)} on {day(since)}"
    elif is_worst and account.renews:
        title, reason = "Agree a recovery plan", f"Health is {labels.text(health)}"
    else:
        return
    urgency = Urgency.URGENT if is_worst and account.renews else Urgency.SOON
    yield Advice(title, f"{reason}{_ahead(account)}.", [health], urgency, account.renews or since)


def _stale(account: Situation, labels: Labels) -> Iterator[Advice]:
    if account.renews and account.stale:
        sightings = ", ".join(
            f"{labels.predicates[fact.predicate_id].label} was last seen {relative(seen, account.today)}"
            for fact, seen in account.stale
        )
        facts, latest = [fact for fact, _ in account.stale], max(seen for _, seen in account.stale)
        reason = f"{sightings}{_ahead(account)}."
        yield Advice("Check what may be out of date", reason, facts, Urgency.ROUTINE, account.renews, str(latest))


def _ahead(account: Situation) -> str:
    if not account.renews:
        return ""
    verb = "is" if account.sure(BuiltIn.RENEWAL_DATE) else "may be"
    return f", and the renewal {verb} due {relative(account.renews, account.today)}"


def _rank(health: Fact) -> int:
    """0 for a word that says neither good nor bad."""
    return _HEALTH_RANKS.get(tone_of(health.fact), 0)


# A rule's name is a part of its actions' basis, so renaming one brings back those that were marked.
RULES: dict[str, Callable[[Situation, Labels], Iterator[Advice]]] = {
    "promise": _promises,
    "renewal": _renewal,
    "terms": _contested_terms,
    "champion": _champion,
    "health": _health,
    "stale": _stale,
}
