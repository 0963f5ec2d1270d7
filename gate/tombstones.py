"""Tombstones keep an erased person out: keyed hashes that every write checks after `admit_write`."""

import json
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum

from gate.database import fetch
from gate.keys import keyed_hash
from gate.ledger import mark_changed
from gate.models import Tombstone
from gate.screen import current_screen
from gate.spelling import fold_email
from gate.terms import cut_out, national_number


class Kind(StrEnum):
    KEY = "key"
    EMAIL = "email"
    PHONE = "phone"
    RECORD = "record"
    FACT = "fact"
    MESSAGE = "message"


_ADDRESS = re.compile(r"(?<![\w.%+-])[\w.%+-]{1,64}(?:'[\w.%+-]{1,64})?@[\w-]+(?:\.[\w-]+)+")
_KEY = re.compile(r"\bperson:[^\s,;<>()\"]*\w")
_NUMBER = re.compile(r"\+?\(?\d(?:[\s()./-]{0,3}\d){6,}")
_DIGITS = re.compile(r"\d+")
_PHONE_LENGTHS = range(7, 19)

Candidate = tuple[tuple[int, int], str]  # Where it stands in a text, and its normal form.


def record_text(source_name: str, record: str) -> str:
    return json.dumps([source_name, record])


def fact_text(subject_key: str, predicate_name: str, fact: str) -> str:
    """For a reference, `fact` is the other subject's key."""
    return json.dumps([subject_key, predicate_name, fact])


def phone_texts(phone: str) -> set[str]:
    """What to bury for a folded number: itself, and its digits as they may be written in running text."""
    country, national, extension = national_number(phone)
    if extension:
        return {phone}
    return {phone, national, f"0{national}", country + national, f"00{country}{national}", f"{country}0{national}"}


def buried(kind: Kind, texts: Iterable[str]) -> set[str]:
    """Those of these normalised texts that are tombstoned."""
    return set(buried_by(kind, texts))


def buried_by(kind: Kind, texts: Iterable[str]) -> dict[str, uuid.UUID]:
    """Each tombstoned text, with the request that buried it."""
    if kind not in current_screen().buried_kinds:
        return {}
    if not (by_digest := {keyed_hash(kind, text): text for text in texts}):
        return {}
    sql = "SELECT digest, request FROM gate_tombstone WHERE digest = ANY(%s::text[])"
    return {by_digest[digest]: request for digest, request in fetch(sql, [list(by_digest)], prepare=False)}


def redact_buried(texts: list[str]) -> list[str]:
    """The same texts without the e-mail addresses, phone numbers and keys of erased people."""
    spans: dict[int, list[tuple[int, int]]] = {}
    buried_kinds = current_screen().buried_kinds
    for kind, find in ((Kind.EMAIL, _addresses), (Kind.PHONE, _numbers), (Kind.KEY, _keys)):
        if kind in buried_kinds:
            candidates = [(index, span, form) for index, text in enumerate(texts) for span, form in find(text)]
            refused = buried(kind, {form for _, _, form in candidates})
            for index, span, form in candidates:
                if form in refused:
                    spans.setdefault(index, []).append(span)
    return [cut_out(text, spans[index]) if index in spans else text for index, text in enumerate(texts)]


def _addresses(text: str) -> Iterator[Candidate]:
    if "@" in text:
        for match in _ADDRESS.finditer(text):
            yield match.span(), fold_email(match[0])


def _keys(text: str) -> Iterator[Candidate]:
    if "person:" in text:
        for match in _KEY.finditer(text):
            yield match.span(), match[0]


def _numbers(text: str) -> Iterator[Candidate]:
    """Every stretch of neighbouring groups of digits, since a date or another number may stand right beside it."""
    for number in _NUMBER.finditer(text):
        groups = list(_DIGITS.finditer(text, *number.span()))
        for first, group in enumerate(groups):
            digits = ""
            for last in groups[first : first + _PHONE_LENGTHS.stop]:
                digits += last[0]
                if len(digits) in _PHONE_LENGTHS:
                    yield (group.start() if first else number.start(), last.end()), digits


def count_refusals(counts: Mapping[str, int], request: uuid.UUID | None = None) -> None:
    """Add to the number of refusals of each named source."""
    for source, count in sorted(counts.items()):
        if count:
            fetch(
                """INSERT INTO gate_refusal (source, request, count, last_at) VALUES (%s, %s::uuid, %s, now())
                   ON CONFLICT (source, request) DO UPDATE
                   SET count = gate_refusal.count + excluded.count, last_at = excluded.last_at""",
                [source, request, count],
            )


def digests(texts: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    """The keyed hashes of texts, by kind."""
    hashed = {str(kind): sorted({keyed_hash(kind, text) for text in texts[kind]}) for kind in texts}
    return {kind: hashes for kind, hashes in hashed.items() if hashes}


def bury(request: uuid.UUID, hashes: Mapping[str, Iterable[str]]) -> None:
    """Store keyed hashes, by kind. They must be in the ledger first."""
    rows = [Tombstone(digest=digest, kind=kind, request=request) for kind in hashes for digest in hashes[kind]]
    Tombstone.objects.bulk_create(rows, ignore_conflicts=True, batch_size=5000)
    mark_changed()
