"""Text on its way in."""

import re

from gate.errors import Refused
from gate.screen import Screen
from gate.tombstones import redact_buried

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def checked(text: str, *, what: str, limit: int, required: bool = True) -> str:
    """The trimmed text, or a refusal that calls it `what`."""
    text = text.strip()
    if required and not text:
        raise Refused(f"The {what} is empty.")
    if len(text) > limit:
        raise Refused(f"The {what} is longer than {limit:,} characters.")
    if _UNSTORABLE.search(text):
        raise Refused(f"The {what} holds a NUL or a broken Unicode character.")
    return text


def without_the_erased(screen: Screen, *texts: str) -> list[str]:
    """The texts with blocked and erased people cut out. To store them, take the screen from `admit_write`."""
    return redact_buried([screen.redact(text) for text in texts])
