"""A promise is one text that may end in its owner and due date: "Send the report (owner: Dana, due 12 Mar 2027)".

So it reads well wherever a value is shown, and any other text is a promise that has neither.
"""

import re
from datetime import date
from typing import NamedTuple

from claims.instants import parse_day
from gate.errors import Refused
from ui.dates import day

MAX_OWNER_LENGTH = 150

_DETAILS = re.compile(
    rf"(?P<what>.*\S)\s\((?:owner:\s(?P<owner>.{{1,{MAX_OWNER_LENGTH}}}?)(?:,\s|(?=\))))?"
    r"(?:due\s(?P<due>[^()]{1,40}))?(?<!\()\)",
    re.IGNORECASE | re.DOTALL,
)


class Promise(NamedTuple):
    what: str
    owner: str = ""
    due: date | None = None

    @property
    def text(self) -> str:
        """The value to store."""
        parts = [self.owner and f"owner: {self.owner}", f"due {day(self.due)}" if self.due else ""]
        details = ", ".join(filter(None, parts))
        return f"{self.what} ({details})" if details else self.what


def read_promise(text: str) -> Promise:
    """A due date that is not clearly one day, such as "soon" or 03/04/2027, stays a part of the words."""
    if not (parts := _DETAILS.fullmatch(text)):
        return Promise(text)
    try:
        return Promise(parts["what"], parts["owner"] or "", parse_day(parts["due"]) if parts["due"] else None)
    except Refused:
        return Promise(text)
