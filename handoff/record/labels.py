"""Values in the words that pages show: a reference by its name, and an erased value as "removed"."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Protocol

from django.urls import reverse

from claims.keys import referenced_id
from claims.models import Predicate
from claims.reading import NOW, Fact, Moment, names_of
from claims.resolution.types import FOREVER, REMOVED, Standing
from claims.values import display_value
from gate.screen import current_screen
from handoff.moment import moment_query
from ui.dates import day

GONE = "removed"

Gist = frozenset[tuple[str, int]]


class Valued(Protocol):
    """A belief, a claim or a decision."""

    @property
    def predicate_id(self) -> int: ...
    @property
    def value(self) -> str | None: ...
    @property
    def fact(self) -> str | None: ...


class Labels:
    """Give it everything that a page will show, so that names are read once."""

    def __init__(
        self, predicates: dict[int, Predicate], moment: Moment, shown: Iterable[Valued], subjects: Iterable[int] = ()
    ) -> None:
        self.predicates = predicates
        self.moment = moment
        ids = {subject_id for item in shown if (subject_id := referenced_id(item.fact))} | set(subjects)
        self.names = shown_names(ids, moment)

    def text(self, item: Valued) -> str:
        if item.fact is None:
            return "nothing"
        if item.fact.startswith(REMOVED):
            return GONE
        if subject_id := referenced_id(item.fact):
            return self.names.get(subject_id, GONE)
        return display_value(self.predicates[item.predicate_id].type, item.value or item.fact, item.fact)

    def link(self, item: Valued) -> str:
        """The page of the record that a value refers to, if it does."""
        subject_id = referenced_id(item.fact)
        return reverse("handoff:subject", args=[subject_id]) + moment_query(self.moment) if subject_id else ""

    def answer(self, facts: Sequence[Fact]) -> str:
        """All that holds for one field. A contest never reads as one value, even if the gate withholds the rival."""
        texts = [self.text(fact) for fact in facts]
        if is_contested(facts):
            return " or ".join(texts if len(texts) > 1 else [*texts, "another value"])
        return ", ".join(texts)


def shown_names(subject_ids: Collection[int], moment: Moment = NOW) -> dict[int, str]:
    """A subject without a name goes by its key, which may itself name a blocked person."""
    if not subject_ids:
        return {}
    screen = current_screen()
    return {id: screen.redact(name, id) for id, name in names_of(subject_ids, moment).items()}


def gist(facts: Iterable[Fact]) -> Gist:
    """Equal for two readings of a field that give the same answer, whoever says so and since when."""
    return frozenset((fact.fact, fact.standing) for fact in facts)


def extent(start: datetime, end: datetime, *, dated: bool) -> str:
    until = f", until {day(end)}" if end < FOREVER else ""
    return f"{'from' if dated else 'first seen'} {day(start)}{until}"


def is_contested(facts: Iterable[Fact]) -> bool:
    return any(fact.standing == Standing.CONTESTED for fact in facts)


def by_predicate(facts: Iterable[Fact]) -> dict[int, list[Fact]]:
    """In the order of the fields, and each field's values from the oldest."""
    grouped: dict[int, list[Fact]] = {}
    for fact in sorted(facts, key=lambda fact: (fact.predicate_id, fact.valid_from, fact.fact)):
        grouped.setdefault(fact.predicate_id, []).append(fact)
    return grouped


def by_field(facts: Collection[Fact]) -> dict[tuple[int, int], list[Fact]]:
    fields = defaultdict(list)
    for fact in sorted(facts, key=lambda fact: (len(fact.fact), fact.fact)):  # the smaller amount first
        fields[fact.subject_id, fact.predicate_id].append(fact)
    return dict(fields)
