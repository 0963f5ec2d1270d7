"""Signed heads of the audit chain, kept with the ledger, so that a log whose tail was cut off shows."""

import json

from access.audit import Head, chain_head
from access.models import AuditEntry
from gate.screen import current_screen
from gate.shelf import current_shelf
from gate.signing import check_signature, public_key, signed

FOLDER = "anchors"
KEPT_IN_A_SEGMENT = 50


def anchor_head() -> None:
    current_screen()  # Only the ledger's own database may write to it.
    head, shelf = chain_head(), current_shelf()
    prefix = f"{FOLDER}/{head.segment:06d}-"
    document = signed({"type": "audit head", **head._asdict(), "digest": head.digest.hex()})
    if head.position and shelf.create(f"{prefix}{head.position:012d}", json.dumps(document).encode()):
        # A head vouches for all before it, but only while the chain is whole: a rewritten log must keep failing.
        names = [name for name in shelf.names(FOLDER) if name.startswith(prefix)]
        if len(names) > KEPT_IN_A_SEGMENT and _in_chain(oldest := names[0]):
            shelf.destroy(oldest)


def anchored_heads() -> list[Head]:
    """The heads to hold the log to, once it is certain that the ledger is this database's."""
    current_screen()
    return stored_heads()


def stored_heads() -> list[Head]:
    """Oldest first."""
    return [_head_in(name) for name in current_shelf().names(FOLDER)]


def _head_in(name: str) -> Head:
    document = check_signature(current_shelf().read(name) or b"", public_key(), what=f"The ledger's file {name}")
    return Head(document["segment"], document["position"], bytes.fromhex(document["digest"]))


def _in_chain(name: str) -> bool:
    head = _head_in(name)
    return AuditEntry.objects.filter(position=head.position, digest=head.digest).exists()
