"""The first claims of subjects that a write has just created, a column at a time: how a first load keeps up with COPY.

Each is alone in its slot and differs from its neighbours only in subject and value. So a column is resolved once, and
its rows are packed straight into COPY's binary form. Whatever does not fit goes through `claims.recording`.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import chain
from struct import Struct, pack
from typing import NamedTuple

from access.models import User
from claims.keys import reference_to
from claims.known_time import TICK
from claims.models import Predicate, Source
from claims.resolution import resolve
from claims.resolution.types import FOREVER, Claim
from claims.sources import default_confidence
from claims.values import Value
from claims.writing import Write
from gate.database import copy_packed

# Both tables' rows start with the columns that differ, so that those are packed once for the two.
_VARYING = ("id", "subject_id", "value", "fact")
_CLAIM = [*_VARYING, "predicate_id", "source_id", "confidence", "observed_at", "recorded_at"]
_CLAIM += ["submitted_by_id", "import_id", "record", "reason"]
_BELIEF = [*_VARYING, "predicate_id", "standing", "ending", "dated", "valid_from", "valid_to"]
_BELIEF += ["known_from", "known_to", "claims"]
assert len(_CLAIM) == len(_BELIEF)  # each row starts with the number of its fields

_ROW_START, _LENGTH = Struct("!hiqiq").pack, Struct("!i").pack
_ID = slice(6, 14)  # where a row's start has its id
_ARRAY_OF_ONE_ID = pack("!iiiiiii", 32, 1, 0, 20, 1, 1, 8)  # its size; one dimension, no nulls, int8; from 1 to 1
_COPY_EPOCH = datetime(2000, 1, 1, tzinfo=UTC)


class Column(NamedTuple):
    predicate: Predicate
    values: Sequence[Value | None]  # by subject


def store_first_claims(
    write: Write,
    subject_ids: Sequence[int],
    columns: Sequence[Column],
    *,
    source: Source,
    observed_at: datetime,
    by: User | None,
    import_id: int,
) -> None:
    """The columns are of different predicates, have passed `is_unremarkable`, and their references are held."""
    claims: list[list[bytes]] = []
    beliefs: list[list[bytes]] = []
    for predicate, values in columns:
        if predicate.is_reference:
            values = [value and Value(value.fact, reference_to(write.by_key[value.fact].id)) for value in values]
        confidence = default_confidence(source, predicate)
        [period] = resolve([Claim(1, source.id, "", "any value", confidence, observed_at)], [], predicate.epsilon)
        claim_end = _packed("hihqq", predicate.id, source.id, confidence, *_times(observed_at, write.known_at))
        claim_end += (_packed("q", by.id) if by else _LENGTH(-1)) + _packed("i", import_id) + _LENGTH(0) * 2
        times = _times(period.valid_from, period.valid_to, write.known_at, FOREVER)
        belief_end = _packed("hhh?qqqq", predicate.id, period.standing, period.ending, period.dated, *times)
        belief_end += _ARRAY_OF_ONE_ID
        starts = _row_starts(write, subject_ids, values)
        claims += [starts, [start and claim_end for start in starts]]
        # A belief has its claim's id, which it also cites. The two tables' ids are never compared.
        beliefs += [starts, [start and belief_end + start[_ID] for start in starts]]
    # A subject's rows lie together, so that a read touches few pages.
    copy_packed("claims_claim", _CLAIM, b"".join(chain.from_iterable(zip(*claims, strict=True))))
    copy_packed("claims_belief", _BELIEF, b"".join(chain.from_iterable(zip(*beliefs, strict=True))))


def _row_starts(write: Write, subject_ids: Sequence[int], values: Sequence[Value | None]) -> list[bytes]:
    """The number of fields and the varying ones, or nothing for a blank."""
    fields, packed = len(_CLAIM), {}
    for value in set(values):
        if value:
            text, fact = value.text.encode(), value.fact.encode()
            packed[value] = b"".join((_LENGTH(len(text)), text, _LENGTH(len(fact)), fact))
    return [
        _ROW_START(fields, 8, claim_id, 8, subject_id) + packed[value] if value else b""
        for subject_id, value, claim_id in zip(subject_ids, values, write.ids, strict=False)
    ]


def _packed(formats: str, *values: int) -> bytes:
    fields = (pack(f"!{code}", value) for code, value in zip(formats, values, strict=True))
    return b"".join(_LENGTH(len(field)) + field for field in fields)


def _times(*times: datetime) -> list[int]:
    return [(time - _COPY_EPOCH) // TICK for time in times]
