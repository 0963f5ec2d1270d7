"""What one source has said so far, laid out by start, so that the end of any span is a binary search away."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Collection
from datetime import datetime
from operator import attrgetter, itemgetter

from .runs import Span
from .types import FOREVER, Claim, Closure, Rule

_START = attrgetter("start")
_FIRST = itemgetter(0)


class Marks:
    """Instants at which a source named the values that hold, and so closed every other."""

    __slots__ = ("_by_fact", "named", "times")

    def __init__(self) -> None:
        self.times: list[datetime] = []
        self.named: dict[datetime, tuple[Collection[str | None], Claim]] = {}
        self._by_fact: dict[str | None, list[datetime]] = {}

    def add(self, at: datetime, facts: Collection[str | None], by: Claim) -> None:
        self.named[at] = facts, by
        insort(self.times, at)
        for fact in facts:
            insort(self._by_fact.setdefault(fact, []), at)

    def discard(self, at: datetime) -> None:
        if at in self.named:
            facts, _ = self.named.pop(at)
            for times in (self.times, *(self._by_fact[fact] for fact in facts)):
                del times[bisect_left(times, at)]

    def first_without(self, fact: str | None, after: datetime) -> datetime:
        times = self.times
        first = bisect_right(times, after)
        if first < len(times) and fact in self.named[times[first]][0]:
            # The fact's own marks match all marks, one for one, up to the first that leaves it out.
            own = self._by_fact[fact]
            skip = bisect_right(own, after)
            first += bisect_left(range(len(own) - skip), True, key=lambda n: own[skip + n] != times[first + n])
        return times[first] if first < len(times) else FOREVER


class Timeline:
    """Spans are added report by report, so `standing` is asked about ever later instants."""

    __slots__ = ("_by_fact", "_by_start", "_changes", "_ends", "_silences")

    def __init__(self) -> None:
        self._changes = Marks()  # each closes whatever started before it, whenever that was observed
        self._silences = Marks()  # each closes only what was also observed before it
        self._by_start: dict[datetime, list[Span]] = {}
        self._by_fact: dict[str | None, list[Span]] = {}
        self._ends: dict[str | None, list[tuple[datetime, Span]]] = {}

    def starting_at(self, start: datetime) -> Collection[Span]:
        return self._by_start.get(start, ())

    def add(self, span: Span) -> None:
        """Call `mark` for its start afterwards."""
        self._by_start.setdefault(span.start, []).append(span)
        insort(self._by_fact.setdefault(span.fact, []), span, key=_START)
        if span.claim.valid_to:
            insort(self._ends.setdefault(span.fact, []), (span.claim.valid_to, span), key=_FIRST)

    def cancel(self, span: Span, rule: Rule, by: Claim) -> None:
        """Makes a span void. Call `mark` for its start afterwards."""
        span.void, span.end, span.closure = True, span.start, Closure(span.start, rule, by.id)
        if span.claim.valid_to:
            ends = self._ends[span.fact]
            del ends[ends.index((span.claim.valid_to, span), bisect_left(ends, span.claim.valid_to, key=_FIRST))]

    def mark(self, start: datetime, beside: Collection[str | None] = ()) -> None:
        """Lets the spans with this start close earlier values, except those reported `beside` them."""
        spans = self._by_start[start] = [span for span in self._by_start[start] if not span.void]
        self._changes.discard(start)
        if closing := [span for span in spans if span.fact is not None or span.claim.valid_from]:
            self._changes.add(start, {*map(attrgetter("fact"), closing), *beside}, closing[0].claim)

    def silence(self, facts: Collection[str | None], by: Claim) -> None:
        """Closes what the source has said so far, except these facts."""
        self._silences.add(by.observed_at, facts, by)

    def closure(self, span: Span) -> Closure | None:
        """What ends a span, of all that the source has said so far."""
        claim, fact = span.claim, span.fact
        end, rule, by = claim.valid_to or FOREVER, Rule.EXPIRED, claim
        if (at := self._changes.first_without(fact, span.start)) < end:
            end, rule, by = at, Rule.MOVED_ON, self._changes.named[at][1]
        if not claim.valid_to and (ends := self._ends.get(fact)):
            for index in range(bisect_right(ends, span.start, key=_FIRST), bisect_left(ends, end, key=_FIRST)):
                at, other = ends[index]
                if other.claim.observed_at > claim.observed_at:
                    end, rule, by = at, Rule.EXPIRED, other.claim
                    break
        if (
            self._silences.times
            and (at := self._silences.first_without(fact, max(span.start, claim.observed_at))) < end
        ):
            end, rule, by = at, Rule.LEFT_OUT, self._silences.named[at][1]
        if end == FOREVER:
            return None
        return Closure(end, Rule.SAID_NOTHING if by.fact is None and rule != Rule.EXPIRED else rule, by.id)

    def silenced(self, span: Span) -> bool:
        """Whether the span ends because the source stopped sending it."""
        if not self._silences.times or not (closure := self.closure(span)):
            return False
        silence = self._silences.named.get(closure.at)
        return silence is not None and silence[1].id == closure.by

    def stands(self, span: Span, at: datetime) -> bool:
        return not span.void and span.start <= at and (not (closure := self.closure(span)) or at < closure.at)

    def standing(self, fact: str | None, at: datetime) -> Span | None:
        """The latest span in which the source gives this value for `at`."""
        if not (spans := self._by_fact.get(fact)):
            return None
        for index in range(bisect_right(spans, at, key=_START) - 1, -1, -1):
            span = spans[index]
            if not span.void and at < span.end:
                return span if self.stands(span, at) else None
            del spans[index]
        return None

    def has_value_besides(self, facts: Collection[str | None], at: datetime) -> bool:
        changes = self._changes
        if index := bisect_right(changes.times, at):
            for fact in changes.named[changes.times[index - 1]][0]:
                if fact is not None and fact not in facts and self.standing(fact, at):
                    return True
        return False
