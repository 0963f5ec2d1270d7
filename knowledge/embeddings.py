"""Embeddings from a small local model. Only workers and `claimbook embed` ever download it; no text is sent out."""

import os
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

from django.conf import settings
from django.db import transaction

from gate.database import fetch
from gate.errors import Unavailable
from gate.locks import Lock, held
from gate.screen import admit_write, current_screen
from knowledge.chunking import without_headings
from knowledge.models import Wording
from knowledge.passages import keep_wordings
from knowledge.sources import DOCUMENT, MESSAGE
from knowledge.vectors import DIMENSIONS, enable_vectors

MODEL = "Xenova/all-MiniLM-L6-v2"
OFF = "off"
BATCH = 32

_WAITING = """
    SELECT wording.id, wording.context, wording.text FROM knowledge_wording wording
    WHERE wording.id > %(after)s::bigint
      AND NOT EXISTS (SELECT FROM knowledge_embedding WHERE wording_id = wording.id)
      AND EXISTS (
        SELECT FROM knowledge_passage passage LEFT JOIN knowledge_revision revision ON revision.id = revision_id
        WHERE wording_id = wording.id AND coalesce(revision.document_id, 0) <> ALL(%(documents)s::bigint[])
          AND coalesce(passage.message_id, 0) <> ALL(%(messages)s::bigint[]))
    ORDER BY wording.id LIMIT %(limit)s::int
"""
_STORE = """
    INSERT INTO knowledge_embedding (wording_id, vector)
    SELECT id, %s::real[] FROM knowledge_wording WHERE id = %s::bigint ON CONFLICT DO NOTHING
"""

_loaded: dict[str, Any] = {}
_loading = threading.Lock()  # A web server's first questions can come together.


def embed_question(question: str) -> list[float] | None:
    """None where this host does not have the model."""
    try:
        return embed([question], download=False)[0]
    except Unavailable:
        return None


def embed(texts: Sequence[str], *, download: bool) -> list[list[float]]:
    # One at a time: a batch is padded to its longest text, which is slower on a CPU.
    return [vector.tolist() for vector in load_model(download=download).embed(texts, batch_size=1)]


def embed_waiting(*, at_most: int | None = None) -> int:
    """Embed the wordings that have no embedding yet, and count them. A second caller meanwhile does nothing."""
    if not Wording.objects.filter(embedding=None).exists():
        return 0
    if not enable_vectors():
        raise Unavailable("This PostgreSQL server has no pgvector, or Claimbook may not create that extension.")
    done = after = 0
    with held(Lock.EMBEDDER, wait=False) as alone:
        while alone and (at_most is None or done < at_most):
            screen = current_screen()
            hidden = {"documents": screen.hidden(DOCUMENT), "messages": screen.hidden(MESSAGE)}
            if not (rows := fetch(_WAITING, {"after": after, "limit": BATCH, **hidden}, prepare=False)):
                break
            after = rows[-1][0]
            rows = [row for row in rows if not any(map(screen.mentions, row[1:]))]
            vectors = embed([f"{context}\n{without_headings(text)}" for _, context, text in rows], download=True)
            store_vectors([row[0] for row in rows], vectors)
            done += len(rows)
    return done


@transaction.atomic
def store_vectors(wording_ids: list[int], vectors: list[list[float]]) -> None:
    """A wording that was purged meanwhile gets none."""
    admit_write()
    keep_wordings()
    for wording_id, vector in zip(wording_ids, vectors, strict=True):
        fetch(_STORE, [vector, wording_id])


def load_model(*, download: bool) -> Any:
    folder = settings.EMBEDDING_MODEL
    if folder == OFF:
        raise Unavailable("Search by meaning is switched off by CLAIMBOOK_EMBEDDING_MODEL.")
    with _loading:
        if folder not in _loaded:
            _loaded[folder] = _open_model(folder, download=download)
    return _loaded[folder]


def _open_model(folder: str, *, download: bool) -> Any:
    try:
        return _text_embedding()(
            MODEL,
            cache_dir=str(settings.MODEL_CACHE_DIR),
            specific_model_path=folder or None,
            local_files_only=not download,
            threads=1,
        )
    except Exception as error:  # The hub's, the tokenizer's and the runtime's errors share no base class.
        raise Unavailable(
            f"Could not load the embedding model from {folder or 'huggingface.co'} ({type(error).__name__}). "
            f"Set CLAIMBOOK_EMBEDDING_MODEL to a folder with a copy of {MODEL}, or to “{OFF}”."
        ) from error


@cache
def _text_embedding() -> Any:
    # Both are read on import.
    os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    TextEmbedding.add_custom_model(
        MODEL, pooling=PoolingType.MEAN, normalization=True, sources=ModelSource(hf=MODEL), dim=DIMENSIONS
    )
    return TextEmbedding
