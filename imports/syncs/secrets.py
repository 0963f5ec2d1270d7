"""A sync's secret key, encrypted under a key that is kept with the ledger and never in the database."""

import secrets

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from gate.errors import Refused
from gate.keys import derived_key

_NONCE_BYTES = 12


def seal_secret(secret: str) -> bytes:
    nonce = secrets.token_bytes(_NONCE_BYTES)
    return nonce + _cipher().encrypt(nonce, secret.encode(), None)


def open_secret(sealed: bytes) -> str:
    try:
        return _cipher().decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None).decode()
    except (InvalidTag, ValueError):
        raise Refused("The secret key cannot be decrypted. Enter it again.") from None


def _cipher() -> AESGCM:
    return AESGCM(derived_key("sync secrets"))
