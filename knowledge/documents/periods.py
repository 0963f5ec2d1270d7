"""When each version of a document is in force. Pure: no database and no clock."""

from collections.abc import Iterable
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from claims.resolution.types import FOREVER


class Step(NamedTuple):
    recorded_at: datetime
    at: datetime
    revision_id: int | None  # None: the document ends


class Span(NamedTuple):
    revision_id: int
    valid_from: datetime
    valid_to: datetime


def spans_in_force(steps: Iterable[Step]) -> set[Span]:
    """A version holds until the next step, and replaces an earlier one of the same date.

    An ending also cancels the later versions that were known when it was recorded.
    """
    from_then: dict[datetime, int | None] = {}
    for step in sorted(steps):
        if step.revision_id is None:
            from_then = {at: revision_id for at, revision_id in from_then.items() if at < step.at}
        from_then[step.at] = step.revision_id
    bounds = pairwise([*sorted(from_then), FOREVER])
    return {Span(revision_id, start, end) for start, end in bounds if (revision_id := from_then[start])}
