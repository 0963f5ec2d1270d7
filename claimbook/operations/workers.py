"""Whether any worker is alive. Each says so from a thread of its own, so a long task does not look like a death."""

import time
from contextlib import suppress
from threading import Thread

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest
from redis import RedisError

_KEY = "worker-alive"
_EVERY, _MISSED_AFTER = 2, 20  # seconds


def start_heartbeat() -> None:
    def beat() -> None:
        while True:
            with suppress(RedisError):
                cache.set(_KEY, True, _MISSED_AFTER)
            time.sleep(_EVERY)

    Thread(target=beat, daemon=True).start()


def is_worker_alive() -> bool:
    try:
        return bool(cache.get(_KEY))
    except RedisError:  # without the broker, no worker gets any work
        return False


def worker_warning(request: HttpRequest) -> dict[str, object]:
    return {"no_worker": lambda: settings.WARN_WITHOUT_WORKER and not is_worker_alive()}
