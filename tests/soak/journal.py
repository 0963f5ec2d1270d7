"""What the soak's clients were told. The checks hold the installation to it."""

import re
import string
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

# Every person's key, name and address hold one such word, and nothing else does.
_MARK, _LETTERS = "zqxj", 8
_SURNAME = re.compile(f"{_MARK}[a-z]{{{_LETTERS}}}".encode())
SURNAME_PATTERN = _SURNAME.pattern.decode()


def new_surname(random):
    return _MARK + "".join(random.choices(string.ascii_lowercase, k=_LETTERS))


def surnames_in(content):
    return {found.decode() for found in _SURNAME.findall(content.lower())}


class Said(NamedTuple):
    subject: str
    predicate: str
    value: str
    source: str


@dataclass
class Journal:
    claims: list = field(default_factory=list)  # each Said that was acknowledged
    claim_ids: list = field(default_factory=list)
    known_times: list = field(default_factory=list)  # of the writes that added a claim
    decisions: list = field(default_factory=list)  # their ids
    posted: dict = field(default_factory=dict)  # an import's id -> its rows, and whether it names anyone
    reads: list = field(default_factory=list)  # a body with a known time, and the facts that it returned
    filed: dict = field(default_factory=dict)  # surname -> the request's id
    approved: list = field(default_factory=list)  # surnames
    receipts: dict = field(default_factory=dict)  # surname -> the receipt as it was first served
    left_at_receipt: list = field(default_factory=list)  # surname, table
    shown: list = field(default_factory=list)  # surname, and the path that showed it after its approval
    answers: list = field(default_factory=list)  # route, and status or None
    kills: Counter = field(default_factory=Counter)
    imports_by_command: int = 0
    crashes: list = field(default_factory=list)  # tracebacks of the import command
