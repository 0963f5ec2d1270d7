"""Storing and deleting the passages of versions and messages. Call these inside a write that the gate has admitted."""

import json
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from gate.database import fetch
from gate.keys import keyed_hash
from gate.locks import Lock, hold
from gate.queueing import queue_task
from knowledge.chunking import Piece, cut_into_pieces
from knowledge.models import Passage, Wording

_STORE = """
    INSERT INTO knowledge_wording (digest, context, text)
    SELECT * FROM unnest(%s::text[], %s::text[], %s::text[]) new (digest)
    WHERE NOT EXISTS (SELECT FROM knowledge_wording WHERE digest = new.digest COLLATE "C")
    ORDER BY 1 ON CONFLICT (digest) DO NOTHING RETURNING id
"""


def index_message(
    *,
    message_id: int,
    title: str,
    text: str,
    account_id: int | None,
    author_id: int | None,
    said_at: datetime,
    recorded_at: datetime,
) -> list[int]:
    """Make one author's words searchable from `said_at` on, and return their passages' ids. Citations show `title`."""
    place = {"account_id": account_id, "author_id": author_id, "said_at": said_at, "recorded_at": recorded_at}
    first = Passage.objects.filter(message_id=message_id).count()
    stored = store_passages(cut_into_pieces(title, text), first=first, message_id=message_id, **place)
    return [passage.id for passage in stored]


def store_passages(pieces: Sequence[Piece], *, first: int = 0, **owner: Any) -> list[Passage]:
    return Passage.objects.bulk_create(
        Passage(wording_id=wording_id, position=position, joint=piece.joint, **owner)
        for position, (piece, wording_id) in enumerate(zip(pieces, store_wordings(pieces), strict=True), first)
    )


def store_wordings(pieces: Sequence[Piece]) -> list[int]:
    """The id of each piece's wording. New ones are embedded after the commit."""
    keep_wordings()
    digests = [keyed_hash("wording", json.dumps([piece.context, piece.text])) for piece in pieces]
    if fetch(_STORE, [digests, [piece.context for piece in pieces], [piece.text for piece in pieces]]):
        queue_task("knowledge.tasks.embed")
    ids = dict(Wording.objects.filter(digest__in=digests).values_list("digest", "id"))
    return [ids[digest] for digest in digests]


def keep_wordings() -> None:
    """No wording is deleted until this transaction ends. Take it before any document's lock."""
    hold(Lock.WORDINGS, shared=True)


def own_wordings() -> None:
    """No other transaction uses a wording until this one ends."""
    hold(Lock.WORDINGS)


def delete_passages(passages: QuerySet[Passage]) -> None:
    """Their wordings and embeddings go too, unless another passage has the same words."""
    own_wordings()
    wording_ids = set(passages.values_list("wording_id", flat=True))
    passages.delete()
    delete_unused_wordings(wording_ids)


def delete_unused_wordings(wording_ids: Collection[int]) -> None:
    Wording.objects.filter(id__in=wording_ids, passages=None).delete()


def joined(pieces: Iterable[tuple[str, str]]) -> str:
    return "".join(text + joint for text, joint in pieces).rstrip()
