"""A message as it was read, before it is screened and stored."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

EMAIL, TRANSCRIPT, NOTE = "email", "transcript", "note"
MAX_CHARACTERS = 200_000
MAX_LABEL_LENGTH = 254


@dataclass(eq=False)
class Voice:
    """Someone as the message names them. Each quotation has its own, so two unnamed ones stay two."""

    name: str = ""
    address: str = ""
    quoted: bool = False
    said_at: datetime | None = None  # of a quotation that gives its date

    def __post_init__(self) -> None:
        self.name, self.address = " ".join(self.name.split())[:MAX_LABEL_LENGTH], self.address[:MAX_LABEL_LENGTH]


class Words(NamedTuple):
    voice: Voice
    text: str


@dataclass
class Draft:
    kind: str
    title: str
    words: list[Words]
    sender: Voice | None = None  # a transcript has none
    recipients: list[Voice] = field(default_factory=list)
    sent_at: datetime | None = None

    @property
    def voices(self) -> list[Voice]:
        everyone = [self.sender, *self.recipients, *(words.voice for words in self.words)]
        return list(dict.fromkeys(filter(None, everyone)))
