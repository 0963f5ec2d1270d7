"""Stores the hints on an import's rows, by which subjects from different sources are matched afterwards."""

from uuid import UUID

from claims.feeds import key_hash
from claims.keys import kind_of
from claims.models import PERSON
from claims.statements import Outcome, Verdict
from claims.writing import Write
from gate.database import fetch
from gate.tombstones import Kind, buried_by
from imports.engine.job import Job
from imports.engine.rows import Subject
from imports.mapping import Hint

_STORE = """
    INSERT INTO imports_clue (source_id, run_id, digest, subject_id, kind)
    SELECT %s, %s, * FROM unnest(%s::bigint[], %s::bigint[], %s::text[]) ON CONFLICT DO NOTHING
"""


def clue_digest(hint: Hint, seed: int) -> int:
    """For a key, this is the hash by which feeds know that key."""
    return key_hash(hint.value if hint.kind == "key" else f"{hint.kind} {hint.value}", seed)


def erased_by_hint(subjects: list[Subject]) -> dict[str, UUID]:
    """The people whose rows carry an erased person's key or address in a column that is only used for matching."""
    hints = [(it.key, hint) for it in subjects if it.hints and kind_of(it.key) == PERSON for hint in it.hints]
    if not hints:
        return {}
    gone = buried_by(Kind.EMAIL, {hint.value for _, hint in hints if hint.kind == "email"})
    gone |= buried_by(Kind.KEY, {hint.value for _, hint in hints if hint.kind == "key"})
    return {key: gone[hint.value] for key, hint in hints if hint.value in gone}


def store_clues(job: Job, write: Write, subjects: list[Subject], outcome: Outcome) -> None:
    clues = {
        (clue_digest(hint, job.key_seed), write.by_key[subject.key].id, hint.kind)
        for subject in subjects
        if subject.hints and subject.key in write.by_key
        if Verdict.TOMBSTONED not in outcome.verdicts[subject.first : subject.end]
        for hint in subject.hints
    }
    if clues:
        fetch(_STORE, [job.source.id, job.import_id, *map(list, zip(*sorted(clues), strict=True))])
