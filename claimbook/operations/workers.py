"""Whether any worker, or beat, is alive. Each says so from a thread, so a long task does not look like a death."""

import time
from contextlib import suppress
from threading import Thread

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest
from redis import RedisError

_EVERY, _MISSED_AFTER = 2, 20  # seconds


def start_heartbeat(process: str) -> None:
    def beat() -> None:
        while True:
            with suppress(RedisError):
                cache.set(f"{process}-alive", True, _MISSED_AFTER)
            time.sleep(_EVERY)

    Thread(target=beat, daemon=True).start()


def is_alive(process: str) -> bool:
    try:
        return bool(cache.get(f"{process}-alive"))
    except RedisError:  # without the broker, no worker gets any work
        return False


def worker_warning(request: HttpRequest) -> dict[str, object]:
    return {"no_worker": lambda: settings.WARN_WITHOUT_WORKER and not is_alive("worker")}
