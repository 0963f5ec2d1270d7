"""The ids of claims and decisions that programs see: the stored number, encrypted, so that it reveals nothing."""

from collections.abc import Sequence
from functools import lru_cache

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from gate.errors import NotFound
from gate.keys import derived_key

_BLOCK = 16


@lru_cache(maxsize=1)
def _cipher(key: bytes) -> Cipher[modes.ECB]:
    # Each id is a single block that never repeats, which is the one use that ECB is right for.
    return Cipher(algorithms.AES(key), modes.ECB())


def public_ids(numbers: Sequence[int]) -> list[str]:
    plain = b"".join([number.to_bytes(_BLOCK) for number in numbers])
    return _cipher(derived_key("public ids")).encryptor().update(plain).hex(" ", _BLOCK).split()


def public_id(number: int) -> str:
    return public_ids([number])[0]


def stored_id(public: str) -> int:
    try:
        block = bytes.fromhex(public)
    except ValueError:
        block = b""
    number = int.from_bytes(_cipher(derived_key("public ids")).decryptor().update(block))
    if len(block) != _BLOCK or number >> 63:
        raise NotFound("There is nothing with that id.")
    return number
