"""Entered by mistake: from now on, a claim or a decision counts as if it had never been made."""

from datetime import datetime
from itertools import groupby
from typing import TypeVar

from access.models import User
from claims.beliefs import save_beliefs
from claims.feeds import reread_rows
from claims.judging import Decided, Judgement, judging
from claims.models import Claim, Decision, Predicate
from claims.resolution import repeats
from claims.resolution.types import Claim as ResolvedClaim
from claims.slots import Slot, load_slots, story_of, subject_and_source
from claims.writing import open_write
from gate.errors import Conflict, NotFound, Refused
from gate.screen import current_screen

Entry = TypeVar("Entry", Claim, Decision)
_UNDONE = "Its import was undone."


def retract_claim(*, claim_id: int, by: User | None, reason: str = "", seen_at: datetime | None = None) -> Decided:
    claim = _visible(Claim.objects.select_related("subject", "predicate").filter(id=claim_id).first())
    with judging(claim.subject.key, claim.predicate, [None], by=by, reason=reason, seen_at=seen_at) as judgement:
        slot = judgement.slots.of(judgement.party.head, claim.predicate_id, claim.fact)
        if all(live.id != claim_id for live in slot.claims):
            raise Conflict("That claim is already retracted.")
        decided = judgement.take_back(slot, Decision.Action.RETRACT, with_repeats(slot, {claim_id}))
        if claim.predicate.many and claim.value is None and not (claim.fact and claim.import_id):
            _retract_in_every_slot(judgement, claim)
        return decided


def _retract_in_every_slot(judgement: Judgement, nothing: Claim) -> None:
    """One null for a many-valued predicate is stored as a claim for each value that it ended."""
    same = (story_of(nothing.subject_id, nothing.source_id), None, nothing.observed_at, nothing.valid_from)
    for slot in judgement.slots.values():
        if parts := {it.id for it in slot.claims if (it.source, it.fact, it.observed_at, it.valid_from) == same}:
            judgement.take_back(slot, Decision.Action.RETRACT, with_repeats(slot, parts))


def retract_decision(
    *, decision_id: int, by: User | None, reason: str = "", seen_at: datetime | None = None
) -> Decided:
    decision = _visible(Decision.objects.select_related("subject", "predicate").filter(id=decision_id).first())
    if decision.targets:
        raise Refused("A retraction or a lift cannot be retracted. Send the claim, or make the decision, again.")
    with judging(decision.subject.key, decision.predicate, [None], by=by, reason=reason, seen_at=seen_at) as judgement:
        # One correction of a many-valued predicate is a decision for each value that it touched.
        parts = Decision.objects.filter(
            subject=decision.subject,
            predicate=decision.predicate,
            recorded_at=decision.recorded_at,
            action=decision.action,
        )
        ids = set(parts.values_list("id", flat=True))
        decided = [
            judgement.take_back(slot, Decision.Action.RETRACT, live)
            for slot in judgement.slots.values()
            if (live := ids.intersection(made.id for made in slot.decisions))
        ]
        if not decided:
            raise Conflict("That decision is already retracted.")
        return decided[-1]


def retract_imported(*, import_id: int, subject_ids: list[int], by: User | None) -> None:
    """Retract what one import said of these subjects, in one write."""
    with open_write() as write:
        write.lock(ids=subject_ids)
        rows = Claim.objects.filter(subject_id__in=subject_ids, import_id=import_id)
        imported = {claim_id: pair for claim_id, *pair in rows.values_list("id", "subject_id", "predicate_id")}
        wanted = {(write.by_id[subject_id].head, predicate_id, None) for subject_id, predicate_id in imported.values()}
        made = {"action": Decision.Action.RETRACT, "user": by, "recorded_at": write.known_at, "reason": _UNDONE}
        decisions, changed = [], []
        for slot in load_slots(wanted, Predicate.objects.in_bulk(), write.group).values():
            for subject_id, claims in groupby(sorted(slot.claims, key=_subject_of), _subject_of):
                if ids := imported.keys() & {claim.id for claim in claims}:
                    targets = sorted(with_repeats(slot, ids))
                    about = {"subject_id": subject_id, "predicate": slot.predicate, **slot.said[targets[0]]._asdict()}
                    decisions.append(Decision(id=next(write.ids), targets=targets, **about, **made))
                    slot.take_back(targets)
                    changed.append(slot)
        Decision.objects.bulk_create(decisions, batch_size=5_000)
        save_beliefs(write, set(changed))
        reread_rows(write, {slot.head for slot in changed}, {slot.predicate.id for slot in changed})


def with_repeats(slot: Slot, claim_ids: set[int]) -> set[int]:
    """A claim takes its repeats with it."""
    now = {repeat_id for repeat_id, repeat in repeats(slot.claims).items() if repeat.of in claim_ids}
    return claim_ids | now | {claim.id for claim in slot.claims if claim.repeats in claim_ids}


def _subject_of(claim: ResolvedClaim) -> int:
    return subject_and_source(claim.source)[0]


def _visible(entry: Entry | None) -> Entry:
    if entry is None or not current_screen().shows_value(
        entry.subject_id, entry.predicate_id, entry.fact or "", entry.value or "", [entry.id]
    ):
        raise NotFound("There is nothing with that id.")
    return entry
