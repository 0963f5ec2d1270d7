from celery import shared_task
from django.core.cache import cache

from gate.database import fetch
from imports.matching.pairs import suggest_duplicates

_LAST_LOOKED = "duplicates-last-write"


@shared_task
def suggest() -> None:
    """It reads every name and address, so it waits for a write."""
    [(last_write,)] = fetch("SELECT last_value FROM claims_id_block")
    if cache.get(_LAST_LOOKED) != last_write:
        suggest_duplicates()
        cache.set(_LAST_LOOKED, last_write, timeout=24 * 3600)
