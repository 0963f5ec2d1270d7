import logging

from celery import shared_task
from django.conf import settings
from django.core.cache import cache

from gate.errors import Unavailable
from gate.queueing import queue_task
from knowledge.embeddings import OFF, embed_waiting
from knowledge.messages import tasks  # noqa: F401  # so that the worker finds them
from knowledge.retention import delete_expired

# A large upload must not keep an erasure waiting for the worker.
EMBEDDINGS_A_TURN = 256
# Nor must a hub that cannot be reached, which takes long to give up on.
PAUSE_SECONDS = 900
# The download has no time limit of its own, so a hub that never answers would keep the worker for good.
LONGEST_TURN_SECONDS = 600
_PAUSED = "embedding-paused"

logger = logging.getLogger(__name__)


@shared_task(soft_time_limit=LONGEST_TURN_SECONDS)
def embed() -> None:
    if settings.EMBEDDING_MODEL == OFF or cache.get(_PAUSED):
        return
    try:
        if embed_waiting(at_most=EMBEDDINGS_A_TURN) >= EMBEDDINGS_A_TURN:
            queue_task(embed.name)
    except Unavailable:
        cache.set(_PAUSED, True, PAUSE_SECONDS)
        logger.warning("Passages are searched by their words alone. `claimbook embed` says why.")


@shared_task
def expire_conversations() -> None:
    delete_expired()
