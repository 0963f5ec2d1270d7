"""Keeps the hosts of one database in agreement. With files of its own, say, one would sign receipts it cannot back."""

import hashlib
import uuid
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings

from access.audit import audit
from claimbook.home import Home
from claimbook.models import SharedSettings
from gate.errors import Conflict

_VARIABLES = {
    "secret_key": "CLAIMBOOK_SECRET_KEY",
    "ledger": "CLAIMBOOK_LEDGER_URL",
    "files": "CLAIMBOOK_FILES_URL",
    "broker": "CELERY_BROKER_URL",
    "cache": "CACHE_URL",
}


def require_shared_settings() -> None:
    """The first host to use a database sets them. The embedded database has only one host."""
    if settings.EMBEDDED_DATABASE:
        return
    own = _digests()
    shared, _ = SharedSettings.objects.get_or_create(id=True, defaults=own)
    if differing := [variable for name, variable in _VARIABLES.items() if getattr(shared, name) != own[name]]:
        raise Conflict(
            f"This host differs from the one that set up this database in {', '.join(differing)}. "
            "Give every host the same values: one that is unset falls back on the host's own home.\n"
            "If the change is meant, stop Claimbook on every host and run `claimbook adopt-settings` on this one."
        )


def adopt_settings() -> None:
    SharedSettings.objects.all().delete()
    require_shared_settings()
    audit("settings.adopted", by=None)


def _digests() -> dict[str, uuid.UUID]:
    values = {
        "secret_key": settings.SECRET_KEY,
        "ledger": settings.LEDGER_URL.rstrip("/") or _folder(settings.LEDGER_DIR),
        "files": settings.FILES_URL.rstrip("/") or _folder(settings.MEDIA_ROOT),
        "broker": _server(settings.CELERY_BROKER_URL),
        "cache": _server(settings.CACHES["default"]["LOCATION"]),
    }
    return {name: uuid.UUID(bytes=hashlib.sha256(value.encode()).digest()[:16]) for name, value in values.items()}


def _folder(path: Path) -> str:
    """Two machines have two homes, even at one path. A folder outside the home is taken to be a shared mount."""
    home, path = Home(settings.CLAIMBOOK_HOME), path.resolve()
    return f"{home.id()}/{path.relative_to(home.path)}" if path.is_relative_to(home.path) else str(path)


def _server(url: str) -> str:
    """Without its password and options, which may differ."""
    home, parts = Home(settings.CLAIMBOOK_HOME), urlsplit(url)
    return home.id() if parts.path == str(home.broker_socket) else parts.netloc.rpartition("@")[2] + parts.path
