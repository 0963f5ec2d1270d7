"""The installation's keys. They live with the ledger, never in the database or in a backup."""

import hmac
import json
import secrets
import uuid
from dataclasses import dataclass, field
from functools import cache

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.core.signals import setting_changed
from django.dispatch import receiver

from gate.database import fetch
from gate.errors import Unavailable
from gate.shelf import current_shelf

MASTER = "keys/master"
_NONCE_BYTES = 12


@dataclass(frozen=True)
class Master:
    ledger_id: uuid.UUID
    secret: bytes = field(repr=False)

    @property
    def fingerprint(self) -> str:
        return hmac.digest(self.secret, b"fingerprint", "sha256").hex()[:32]


@cache
def master() -> Master:
    shelf = current_shelf()
    if not shelf.exists(MASTER):
        if bound := fetch("SELECT ledger_id FROM gate_state"):
            raise missing_ledger(bound[0][0])
        shelf.create(MASTER, json.dumps({"ledger": str(uuid.uuid4()), "secret": secrets.token_hex(32)}).encode())
    try:
        stored = json.loads(shelf.read(MASTER) or b"")
        return Master(uuid.UUID(stored["ledger"]), bytes.fromhex(stored["secret"]))
    except (ValueError, KeyError) as error:
        raise Unavailable(f"The key in {shelf.location} is damaged. Bring {MASTER} from the ledger's copy.") from error


def missing_ledger(ledger_id: uuid.UUID) -> Unavailable:
    return Unavailable(
        f"Knowledge is unavailable for now: this database needs its erasure ledger ({ledger_id}) and the ledger's "
        f"keys. Bring the ledger folder of the original installation, or its mirror, to {current_shelf().location}."
    )


@cache
def derived_key(purpose: str) -> bytes:
    """32 bytes that serve this purpose alone."""
    return hmac.digest(master().secret, f"purpose:{purpose}".encode(), "sha256")


@receiver(setting_changed)
def reload_keys(**_signal: object) -> None:
    master.cache_clear()
    derived_key.cache_clear()


def keyed_hash(kind: str, text: str) -> str:
    """Recognises a text without holding it. Without the key, guesses cannot be tried against it."""
    return hmac.digest(derived_key("hashes"), f"{kind}:{text}".encode(), "sha256")[:16].hex()


def seal(request: uuid.UUID, content: bytes) -> bytes:
    """Encrypt under the request's own key, which is made on first use."""
    shelf, name = current_shelf(), _request_key_name(request)
    while (key := shelf.read(name)) is None:
        shelf.create(name, secrets.token_bytes(32))
    nonce = secrets.token_bytes(_NONCE_BYTES)
    return nonce + AESGCM(key).encrypt(nonce, content, request.bytes)


def unseal(request: uuid.UUID, sealed: bytes) -> bytes | None:
    """None once the key that sealed it is gone."""
    if (key := current_shelf().read(_request_key_name(request))) is None:
        return None
    try:
        return AESGCM(key).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], request.bytes)
    except InvalidTag:
        return None


def destroy_request_key(request: uuid.UUID) -> None:
    current_shelf().destroy(_request_key_name(request))


def _request_key_name(request: uuid.UUID) -> str:
    return f"request-keys/{request}"
