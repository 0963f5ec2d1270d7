"""Claims on their way into their slots, and which slots a claim of nothing reaches.

Each value of a many-valued predicate has its own slot, so "nothing" becomes a claim in each. The nothing itself is kept
in a slot without a value, to end older values that arrive after it.
"""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from claims.resolution.types import FOREVER, Claim
from claims.slots import Said, Slot, SlotKey, Slots, subject_and_source


class Arrival(NamedTuple):
    position: int  # of its statement
    claim: Claim
    said: Said
    implied: bool


def spread_nothings(arrivals: dict[SlotKey, list[Arrival]], slots: Slots) -> None:
    """Turn "nothing" for a many-valued predicate into a nothing for each value that the source has given."""
    nothings: dict[tuple[int, int], dict[int, _Nothings]] = {}
    for key in [key for key in arrivals if not key[2] and slots.predicates[key[1]].many]:
        arrived = arrivals.pop(key)
        for nothing in sorted(arrived, key=_observed_at):
            nothings.setdefault(key[:2], {}).setdefault(nothing.claim.source, _Nothings()).add(nothing)
        if stated := [nothing for nothing in arrived if not nothing.implied]:  # a feed remembers the implied ones
            arrivals[key] = stated
    for key in [key for key in {*slots, *arrivals} if key[2] and key[:2] in nothings] if nothings else []:
        slot, arrived = slots[key], arrivals.setdefault(key, [])
        told = [(claim, slot.said[claim.id]) for claim in slot.claims + slot.sightings]
        told += [(arrival.claim, arrival.said) for arrival in arrived]
        for story, fact in {claim.source: said.fact for claim, said in told}.items():
            if own := nothings[key[:2]].get(story):
                reaching = own.that_may_end([claim for claim, _ in told if claim.source == story])
                arrived += [nothing._replace(said=Said(None, fact)) for nothing in reaching]


class _Nothings:
    """One story's, in the order observed. Giving each to every value would take their product in time and memory."""

    def __init__(self) -> None:
        self._dated: list[Arrival] = []
        self._undated: list[Arrival] = []

    def add(self, nothing: Arrival) -> None:
        (self._dated if nothing.claim.valid_from else self._undated).append(nothing)

    def that_may_end(self, claims: list[Claim]) -> list[Arrival]:
        """Of the undated ones, the first after each claim, and the last for its sighting."""
        undated = self._undated
        times = {time for claim in claims for time in (claim.observed_at, _start(claim))}
        places = {bisect_right(undated, time, key=_observed_at) for time in times} | {len(undated) - 1}
        return self._dated + [undated[place] for place in sorted(places) if 0 <= place < len(undated)]


def missed_nothings(valueless: Slot, slot: Slot, arrived: list[Claim]) -> Iterator[Claim]:
    """The stored nothings that would have ended these values, had they been there. Each has the id 0."""
    for story in {claim.source for claim in arrived}:
        known_since = min((claim.observed_at for claim in slot.claims if claim.source == story), default=FOREVER)
        own = [claim for claim in arrived if claim.source == story]
        stated_at, start = {claim.observed_at for claim in own}, min(map(_start, own))
        for nothing in valueless.claims + valueless.sightings:
            missed = nothing.source == story and nothing.observed_at < known_since
            if missed and _start(nothing) > start and nothing.observed_at not in stated_at:
                yield nothing._replace(id=0, repeats=None)


def without_idle_nothings(slot: Slot, arrivals: list[Arrival]) -> list[Arrival]:
    """A nothing beside a value of the same report says nothing, nor does an implied one that follows no value."""
    if all(arrival.claim.fact for arrival in arrivals):
        return arrivals
    values = [arrival.claim for arrival in arrivals if arrival.claim.fact]
    reports = {(claim.source, claim.observed_at) for claim in values}
    first: dict[int, datetime] = {}
    for claim in slot.claims + values:
        first[claim.source] = min(claim.observed_at, first.get(claim.source, FOREVER))

    def matters(claim: Claim, implied: bool) -> bool:
        undated_beside_value = not claim.valid_from and (claim.source, claim.observed_at) in reports
        return not undated_beside_value and (not implied or first.get(claim.source, FOREVER) < claim.observed_at)

    return [arrival for arrival in arrivals if arrival.claim.fact or matters(arrival.claim, arrival.implied)]


def overtaken(slot: Slot, arrivals: list[Arrival]) -> Iterator[int]:
    """The subjects whose story goes on after these claims: by a later report, or by a date that is still to come."""
    arrived = {arrival.claim.source: arrival.claim for arrival in arrivals}
    for told in slot.claims:
        if new := arrived.get(told.source):
            dates = () if new.valid_from else filter(None, (told.valid_from, told.valid_to))
            if max([told.observed_at, *dates]) > new.observed_at:
                yield subject_and_source(told.source)[0]


def _observed_at(arrival: Arrival) -> datetime:
    return arrival.claim.observed_at


def _start(claim: Claim) -> datetime:
    return claim.valid_from or claim.observed_at
