"""Stores the hints on an import's rows, by which subjects from different sources are matched afterwards."""

from uuid import UUID

from claims.admission import erased_among
from claims.keys import kind_of
from claims.models import PERSON
from claims.statements import Outcome, Verdict
from claims.writing import Write
from gate.database import fetch
from imports.engine.rows import Subject

_STORE = """
    INSERT INTO imports_clue (run_id, subject_id, kind, value)
    SELECT %s, * FROM unnest(%s::bigint[], %s::text[], %s::text[]) ON CONFLICT DO NOTHING
"""


def erased_by_hint(subjects: list[Subject]) -> dict[str, UUID]:
    """The people whose rows carry an erased person's key or address in a column that is only used for matching."""
    hints = [(it.key, hint) for it in subjects if it.hints and kind_of(it.key) == PERSON for hint in it.hints]
    gone = erased_among({hint.value for _, hint in hints})
    return {key: gone[hint.value] for key, hint in hints if hint.value in gone}


def store_clues(import_id: int, write: Write, subjects: list[Subject], outcome: Outcome) -> None:
    hints = [
        (write.by_key[subject.key].id, hint)
        for subject in subjects
        if subject.hints and subject.key in write.by_key
        if Verdict.TOMBSTONED not in outcome.verdicts[subject.first : subject.end]
        for hint in subject.hints
    ]
    gone, screen = erased_among({hint.value for _, hint in hints}), write.screen
    clues = {
        (subject_id, *hint)
        for subject_id, hint in hints
        if hint.value not in gone and subject_id not in screen.subjects and not screen.mentions(hint.value)
    }
    if clues:
        fetch(_STORE, [import_id, *map(list, zip(*sorted(clues), strict=True))])
