"""What each source has said about a field, and what became of it. A history too long for a page is not resolved."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from claims.known_time import TICK
from claims.models import Predicate
from claims.resolution import FOREVER, RunView, explain
from claims.slots import load_slots
from gate.database import fetch

# Each count stops one past the limit.
_SIZES = """
    SELECT wanted.id, said.claims, said.voices, decided.decisions FROM unnest(%(predicates)s::smallint[]) wanted (id),
    LATERAL (
        SELECT count(*) AS claims, min(voice) <> max(voice) AS voices
        FROM unnest(%(group)s::bigint[]) member (id), LATERAL (
            SELECT subject_id << 31 | source_id AS voice FROM claims_claim
            WHERE subject_id = member.id AND predicate_id = wanted.id
              AND (%(fact)s::text IS NULL OR fact = %(fact)s::text) LIMIT %(most)s::int + 1) first) said,
    LATERAL (
        SELECT count(*) AS decisions FROM (
            SELECT FROM claims_decision WHERE subject_id = ANY(%(group)s::bigint[]) AND predicate_id = wanted.id
            LIMIT %(most)s::int + 1) first) decided
"""


class Stories(NamedTuple):
    """Runs are not yet through the gate: show one only as a `Voice`."""

    runs: dict[int, list[RunView]]  # by predicate
    too_long: list[int]


def disputed_stories(
    group: list[int], known_at: datetime | None, predicates: Collection[Predicate], *, most_each: int, most: int
) -> Stories:
    """Of those fields alone in which sources compete or someone decided: elsewhere the beliefs tell it all."""
    by_id = {predicate.id: predicate for predicate in predicates}
    sizes = fetch(_SIZES, {"group": group, "predicates": list(by_id), "fact": None, "most": most_each})
    disputed = sorted(
        (claims + decisions, predicate_id)
        for predicate_id, claims, several_voices, decisions in sizes
        if decisions or (several_voices and not by_id[predicate_id].many)
    )
    wanted, too_long = [], []
    for size, predicate_id in disputed:
        most -= size
        if size <= most_each and most >= 0:
            wanted.append(by_id[predicate_id])
        else:
            too_long.append(predicate_id)
    return Stories(_runs(group, known_at, wanted, None), too_long)


def story_of_field(
    group: list[int], known_at: datetime | None, predicate: Predicate, *, fact: str | None, most: int
) -> Stories:
    """`fact` picks one value of a many-valued field."""
    [(_, claims, _, decisions)] = fetch(
        _SIZES, {"group": group, "predicates": [predicate.id], "fact": fact, "most": most}
    )
    if claims + decisions > most:
        return Stories({}, [predicate.id])
    return Stories(_runs(group, known_at, [predicate], fact), [])


def stands_at(run: RunView, at: datetime) -> bool:
    return run.start <= at < run.end and not any(hidden.valid_from <= at < hidden.valid_to for hidden in run.hidden)


def is_said_at(run: RunView, at: datetime) -> bool:
    """Whether its own source gives this value for that time, whatever became of it."""
    return run.fact is not None and run.start <= at < run.own_end


def _runs(
    group: list[int], known_at: datetime | None, predicates: list[Predicate], fact: str | None
) -> dict[int, list[RunView]]:
    slots = load_slots(
        [(group[0], predicate.id, fact) for predicate in predicates],
        {predicate.id: predicate for predicate in predicates},
        lambda _: group,
        known_at=known_at or FOREVER - TICK,  # a known time spares the loading of beliefs
    )
    runs: dict[int, list[RunView]] = {predicate.id: [] for predicate in predicates}
    for (_, predicate_id, slot_fact), slot in slots.items():
        if fact in (None, slot_fact):
            runs[predicate_id] += explain(slot.claims, slot.decisions, slot.predicate.epsilon)
    return runs
