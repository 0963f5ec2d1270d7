"""From a store's settings to the code that talks to it."""

from typing import NoReturn

from erasure.stores.contract import Connector, ErasureNotSupported, Person
from erasure.stores.models import Kind, Store


class Unconnected:
    """A store that only a person can deal with."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def erase(self, person: Person) -> NoReturn:
        raise ErasureNotSupported(self._reason)

    def verify(self, person: Person) -> NoReturn:
        raise ErasureNotSupported(self._reason)

    def test(self) -> str:
        return self._reason


def connector_of(store: Store) -> Connector:
    # Each is imported when needed, since boto3 and httpx would slow the start of every command.
    if store.removed_at:
        return Unconnected("An admin removed it while this erasure was under way.")
    if store.kind == Kind.BUCKET:
        from erasure.stores.bucket import Bucket

        return Bucket(store)
    if store.kind == Kind.WEBHOOK:
        from erasure.stores.webhook import Webhook

        return Webhook(store)
    return Unconnected("It is a manual store.")
