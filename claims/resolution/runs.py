"""The working records of resolution: a span for each claim that says something new, and runs made of spans."""

from collections.abc import Iterator
from datetime import datetime

from .types import FOREVER, Claim, Closure, Hidden


class Span:
    """A claim that is not a repeat, with the repeats that confirm it."""

    __slots__ = ("claim", "closure", "confidence", "end", "extends", "fact", "hidden", "repeats", "start", "void")

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.fact = claim.fact
        self.confidence = claim.confidence
        self.start = claim.valid_from or claim.observed_at
        self.end = claim.valid_to or FOREVER  # final once the source's story is told
        self.closure: Closure | None = None
        self.void = False  # replaced, or dropped before it started
        self.extends: Span | None = None  # the standing span to which this undated claim only gave an end
        self.repeats: list[Claim] = []
        self.hidden: list[Hidden] = []

    def claims(self) -> list[Claim]:
        return [self.claim, *self.repeats]


class Run:
    """A stretch in which one source, or one correction, says one value."""

    __slots__ = ("closure", "confidence", "dated", "end", "fact", "id", "own_end", "source", "spans", "start")

    def __init__(self, first: Span, source: int | None) -> None:
        self.id = first.claim.id
        self.source = source  # None for a correction
        self.fact = first.fact
        self.dated = first.claim.valid_from is not None
        self.confidence = first.confidence
        self.start = first.start
        self.end = self.own_end = first.end
        self.closure = first.closure
        self.spans = [first]

    def add(self, span: Span) -> None:
        self.spans.append(span)
        self.confidence = max(self.confidence, span.confidence)
        if span.end >= self.own_end:
            self.end = self.own_end = span.end
            self.closure = span.closure

    def close(self, closure: Closure) -> None:
        if closure.at < self.end:
            self.end, self.closure = closure.at, closure

    def claims(self) -> list[Claim]:
        return [claim for span in self.spans for claim in span.claims()]

    def hide(self, hidden: Hidden) -> None:
        for span in self.spans:
            if span.start < hidden.valid_to and hidden.valid_from < span.end:
                span.hidden.append(hidden)

    def visible(self) -> Iterator[tuple[datetime, datetime, Span]]:
        """The stretches in which the run stands and no decision hides it."""
        for span in self.spans:
            start, end = span.start, min(span.end, self.end)
            for hidden in sorted(span.hidden):
                if start < (until := min(hidden.valid_from, end)):
                    yield start, until, span
                start = max(start, hidden.valid_to)
            if start < end:
                yield start, end, span
