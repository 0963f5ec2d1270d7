"""Subjects' keys, and the facts that refer to subjects."""

import secrets

# A reference's fact holds the other subject's id, not its key, so that merges and blocks can follow it.
REFERENCE = "REF:"


def kind_of(key: str) -> str:
    return key.partition(":")[0]


def new_key(kind: str) -> str:
    """A key for a subject that no other system has named."""
    return f"{kind}:cb-{secrets.token_hex(6)}"


def reference_to(subject_id: int) -> str:
    return f"{REFERENCE}{subject_id}"


def referenced_id(fact: str | None) -> int | None:
    return int(fact.removeprefix(REFERENCE)) if fact and fact.startswith(REFERENCE) else None
