"""Claims and decisions as the rows of a history: who, what and why."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from claims.evidence.entries import Entry
from claims.models import Predicate
from claims.resolution import REMOVED
from handoff.moment import day_or_time
from handoff.record.labels import Labels
from handoff.record.lines import Addresses
from handoff.record.reasons import percent, what_was_done
from knowledge.messages.showing import origin_of
from ui.dates import local_date, moment


class Event(NamedTuple):
    entry: Entry
    predicate: Predicate
    what: str
    why: str
    target: str

    @property
    def month(self) -> date:
        return local_date(self.entry.listed_at).replace(day=1)

    @property
    def provenance(self) -> str:
        entry = self.entry
        by = f" by {entry.user}" if entry.user and entry.user != entry.speaker else ""
        return f"{'Imported' if entry.import_id else 'Recorded'} {moment(entry.recorded_at)}{by}"

    @property
    def origin(self) -> str:
        """The address of the message that it was accepted from, if it was."""
        return "" if (self.entry.fact or "").startswith(REMOVED) else origin_of(self.entry.source, self.entry.record)

    @property
    def particulars(self) -> str:
        entry = self.entry
        if entry.confidence is None:
            return ""
        record = f" · record {entry.record}" if entry.record and not origin_of(entry.source, entry.record) else ""
        return f" · said on {day_or_time(entry.observed_at)}{record} · credibility {percent(entry.confidence)}"

    @property
    def way_back(self) -> str:
        """The operation that takes it back, if any does."""
        entry = self.entry
        if entry.taken_back_at or entry.targets or (entry.fact or "").startswith(REMOVED):
            return ""
        return "lift" if entry.action == "suppress" else "retract"


def events(entries: Iterable[Entry], labels: Labels, addresses: Addresses) -> list[Event]:
    def event(entry: Entry) -> Event:
        predicate = labels.predicates[entry.predicate_id]
        at = entry.listed_at if entry.is_claim else entry.valid_from
        why = addresses.why(predicate, entry.id if entry.fact else None, at)
        return Event(
            entry, predicate, what_was_done(entry, labels.text(entry)), why, addresses.target(predicate, entry.id)
        )

    return list(map(event, entries))
