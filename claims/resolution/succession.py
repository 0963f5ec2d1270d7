"""A shortcut for the slots that bulk imports are made of: one source, with one value after another."""

from collections.abc import Sequence
from datetime import datetime

from .types import FOREVER, REMOVED, Claim, Ending, Period, Standing


def plain_periods(claims: Sequence[Claim]) -> list[Period] | None:
    """The periods of a slot without decisions, or None if it takes the full rules to find them."""
    if len(claims) == 1:
        return _period(claims[0], None)
    periods: list[Period] = []
    if claims:
        first, *rest = sorted(claims, key=_start)
        before = first
        for claim in rest:
            if not _follows(claim, before):
                return None
            if claim.fact != first.fact:
                periods += _period(first, claim)
                first = claim
            elif claim.valid_from or claim.valid_to or first.valid_to:
                return None
            before = claim
        periods += _period(first, None)
    return periods


def _start(claim: Claim) -> datetime:
    return claim.valid_from or claim.observed_at


def _follows(claim: Claim, before: Claim) -> bool:
    """Whether the claim is simply the source's next word: not late, scheduled, a replacement or side by side."""
    if claim.source != before.source or not _start(before) < _start(claim) <= claim.observed_at:
        return False
    if claim.observed_at == before.observed_at:
        return bool(claim.valid_from and before.valid_from)
    return claim.observed_at > before.observed_at >= _start(before)


def _period(claim: Claim, successor: Claim | None) -> list[Period]:
    id, _, _, fact, _, observed_at, valid_from, valid_to, _ = claim
    start, end = valid_from or observed_at, valid_to or FOREVER
    if fact is None or end <= start:
        return []
    ending = Ending.ENDED if valid_to and end < FOREVER else Ending.OPEN
    if successor and (change := _start(successor)) <= end:
        end, ending = change, Ending.ENDED if successor.fact is None else Ending.SUPERSEDED
    standing = Standing.REMOVED if fact.startswith(REMOVED) else Standing.ASSERTED
    return [Period(fact, standing, start, end, (id,), valid_from is not None, ending)]
