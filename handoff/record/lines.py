"""A value ready for a page: its words, since when, who says so, and the addresses of its why and its operations."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.urls import reverse

from claims.evidence.voices import Evidence, Voice
from claims.models import Predicate, Subject
from claims.public_ids import public_id
from claims.reading import Fact, Moment
from claims.resolution import FOREVER, Standing
from handoff.moment import moment_query
from handoff.record.labels import Labels
from ui.dates import short_day

_MOST_NAMED = 3


@dataclass(frozen=True)
class Line:
    predicate: Predicate
    fact: Fact
    text: str
    link: str  # the page of the record that it refers to
    voices: list[Voice]
    why: str
    target: str  # the query that aims an operation at it

    @property
    def since(self) -> str:
        """A period also begins where only the standing changed, so an unbroken run behind it may reach further back."""
        runs = [(voice.run.start, voice.run.dated) for voice in self.voices if voice.run and not voice.run.hidden]
        start, dated = min([(self.fact.valid_from, self.fact.dated), *runs], key=lambda begun: begun[0])
        return f"{'since' if dated else 'first seen'} {short_day(start)}"

    @property
    def until(self) -> datetime | None:
        return self.fact.valid_to if self.fact.valid_to < FOREVER else None

    @property
    def sources(self) -> str:
        return listed(voice.entry.speaker for voice in self.voices)

    @property
    def last_seen(self) -> datetime | None:
        return max((voice.last_seen for voice in self.voices), default=None)

    @property
    def is_removed(self) -> bool:
        return self.fact.standing == Standing.REMOVED


class Addresses:
    """Addresses name a value by the public id of a claim behind it, which reveals nothing."""

    def __init__(self, subject: Subject, moment: Moment) -> None:
        self.moment = moment
        self._seen_at = subject.stamped_at
        self._fields = reverse("handoff:why", args=[subject.id, 0]).removesuffix("0/")

    def why(self, predicate: Predicate, entry_id: int | None = None, at: datetime | None = None) -> str:
        entry = public_id(entry_id) if entry_id and predicate.many else None
        moment = self.moment._replace(at=at) if at else self.moment
        return f"{self._fields}{predicate.id}/{moment_query(moment, entry=entry)}"

    def target(self, predicate: Predicate, *entry_ids: int) -> str:
        entries = [public_id(entry_id) for entry_id in entry_ids]
        return moment_query(self.moment, field=predicate.id, entry=entries or None, seen_at=self._seen_at)


class Lines:
    def __init__(self, labels: Labels, evidence: Evidence, addresses: Addresses) -> None:
        self.labels = labels
        self.evidence = evidence
        self.addresses = addresses

    def of(self, fact: Fact, at: datetime) -> Line:
        """Seen at that time if it holds then, and else at its start."""
        holds = fact.valid_from <= at < fact.valid_to
        predicate = self.labels.predicates[fact.predicate_id]
        voices = self.evidence.behind(fact, at if holds else fact.valid_from)
        entry_id = voices[0].entry.id if voices else fact.claims[0]
        why = self.addresses.why(predicate, entry_id, None if holds else fact.valid_from)
        target = self.addresses.target(predicate, entry_id)
        return Line(predicate, fact, self.labels.text(fact), self.labels.link(fact), voices, why, target)


def listed(names: Iterable[str]) -> str:
    """CRM; CRM and Billing; CRM, Billing and 48 others"""
    unique: Sequence[str] = list(dict.fromkeys(names))
    if len(unique) > _MOST_NAMED:
        unique = [*unique[: _MOST_NAMED - 1], f"{len(unique) - _MOST_NAMED + 1} others"]
    return " and ".join(filter(None, [", ".join(unique[:-1]), *unique[-1:]]))
