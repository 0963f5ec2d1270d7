"""Times that a person or a program names, read in the installation's zone."""

from datetime import datetime

from access.installation import installation
from claims.instants import parse_instant
from gate.errors import Refused


def named_instant(text: str | None, name: str) -> datetime | None:
    """A refusal names the field or option that the time was given in."""
    try:
        return None if text is None else parse_instant(text, installation().zone)
    except Refused as error:
        raise Refused(f"{name}: {error}") from None
