"""What an admin does: adding, changing, testing and removing stores."""

import ipaddress
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from access.audit import audit
from access.models import User
from access.policy import require_role
from access.roles import Role
from erasure.requests import typed_text
from erasure.stores.connectors import connector_of
from erasure.stores.contract import StoreFailed
from erasure.stores.models import Kind, Store
from erasure.stores.prefixes import check_templates
from gate.errors import Conflict, NotFound, Refused

MOST_STORES = 50
SHORTEST_WEBHOOK_SECRET = 32


def current_stores() -> QuerySet[Store]:
    return Store.objects.filter(removed_at=None)


def current_store(store_id: int) -> Store:
    if store := current_stores().filter(id=store_id).first():
        return store
    raise NotFound("There is no such store.")


@transaction.atomic
def save_store(*, store: Store, by: User, secret: str = "", **settings: Any) -> Store:
    """Add or change a store. Without `secret`, the one it has stays, unless it would go to a new address."""
    require_role(by, Role.ADMIN)
    is_new, old_url = store.id is None, store.url
    for name, value in settings.items():
        setattr(store, name, value)
    store.name, store.instructions = typed_text(store.name, required_as="a name"), typed_text(store.instructions)
    others = current_stores().exclude(id=store.id or 0)
    if others.filter(name=store.name).exists():
        raise Conflict("Another store has that name.")
    if others.count() >= MOST_STORES:
        raise Refused(f"There can be at most {MOST_STORES} stores.")
    if store.kind != Kind.MANUAL:
        _check_address(store.url)
        if not secret and (is_new or store.url != old_url):
            raise Refused("Give the secret. It is needed again whenever the address changes.")
    if store.kind == Kind.WEBHOOK and 0 < len(secret) < SHORTEST_WEBHOOK_SECRET:
        raise Refused(f"The secret must have at least {SHORTEST_WEBHOOK_SECRET} characters.")
    if store.kind == Kind.BUCKET:
        same_bucket = others.filter(url=store.url, bucket=store.bucket)
        check_templates(store.prefixes, beside=[text for other in same_bucket for text in other.prefixes])
    if secret:
        store.secret = secret
    store.save()
    audit("store.added" if is_new else "store.changed", by=by, store=store.id, new_secret=bool(secret))
    return store


@transaction.atomic
def remove_store(*, store_id: int, by: User) -> None:
    require_role(by, Role.ADMIN)
    store = current_store(store_id)
    store.removed_at, store.sealed_secret = timezone.now(), b""
    store.save()
    audit("store.removed", by=by, store=store_id)


def try_store(*, store_id: int, by: User) -> tuple[bool, str]:
    """Whether the connection works, and what was found."""
    require_role(by, Role.ADMIN)
    store = current_store(store_id)
    audit("store.tested", by=by, store=store_id)
    try:
        return True, connector_of(store).test()
    except StoreFailed as failure:
        return False, str(failure)
    except ValueError:  # boto3 and httpx are stricter about addresses than the form is
        return False, "Its address or region cannot be used."


def _check_address(url: str) -> None:
    parts = urlsplit(url)
    if not url.startswith("https://") and not (url.startswith("http://") and _is_loopback(parts.hostname or "")):
        raise Refused("The address must start with https://. Only this machine's own addresses may use http://.")
    if "@" in parts.netloc or parts.query:
        raise Refused("The address cannot hold a password or a query, since it is stored and shown as it is.")


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
