"""Ed25519 signatures over JSON in the canonical form of RFC 8785. Checking one needs only the public key."""

import json
from typing import Any

import rfc8785
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, load_pem_public_key

from gate.errors import Refused
from gate.keys import MASTER, derived_key
from gate.shelf import current_shelf


def signed(content: dict[str, Any]) -> dict[str, Any]:
    """The content with `public_key` and `signature`. The signature covers every other field.

    Give the content a `type`, so that one kind of document cannot pass for another.
    """
    content = content | {"public_key": public_key().public_bytes_raw().hex()}
    return content | {"signature": _private_key().sign(rfc8785.dumps(content)).hex()}


def check_signature(file: bytes, key: Ed25519PublicKey, *, what: str = "The file") -> dict[str, Any]:
    """The content, if this key signed it. The key that the file itself names proves nothing, and is not used."""
    try:
        content = json.loads(file.decode(), object_pairs_hook=_without_repeats)
        signature = content.pop("signature")
        if bytes.fromhex(signature).hex() != signature:
            raise InvalidSignature
        key.verify(bytes.fromhex(signature), rfc8785.dumps(content))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise Refused(f"{what} is not valid: it is not a signed JSON document.") from error
    except InvalidSignature as error:
        raise Refused(f"{what} is not valid: it was changed, or signed with another key.") from error
    return content


def check_document(file: bytes, *, key_pem: bytes | None) -> dict[str, Any]:
    """The contents of a receipt or another signed document, if the given key signed it, or else this installation's."""
    if key_pem is None and not current_shelf().exists(MASTER):
        raise Refused("There is no ledger here to take the key from. Give the signer's public key with --key.")
    return check_signature(file, public_key() if key_pem is None else read_public_key(key_pem))


def public_key() -> Ed25519PublicKey:
    return _private_key().public_key()


def public_key_pem() -> str:
    return public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()


def read_public_key(pem: bytes) -> Ed25519PublicKey:
    try:
        if isinstance(key := load_pem_public_key(pem), Ed25519PublicKey):
            return key
    except (ValueError, UnsupportedAlgorithm):
        pass
    raise Refused("The key file is not an Ed25519 public key in PEM form, as `claimbook receipt-key` prints it.")


def _private_key() -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(derived_key("signing"))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated field would show a reader one value while the other is checked."""
    if len(fields := dict(pairs)) != len(pairs):
        raise ValueError
    return fields
