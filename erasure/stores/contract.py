"""What every outside store does. Texts that come out of a store may reach a receipt, so none names the person."""

import uuid
from typing import NamedTuple, Protocol

from gate.terms import Term


class Person(NamedTuple):
    request: uuid.UUID
    identifiers: tuple[Term, ...]  # only those that no other record shares


class Outcome(NamedTuple):
    examined: int
    detail: str


class ErasureNotSupported(Exception):
    """The store cannot erase this person. Both calls raise it, with the reason."""


class IncompleteErasure(Exception):
    """Something of the person is still there."""

    def __init__(self, detail: str, *, remaining: int) -> None:
        super().__init__(detail)
        self.remaining = remaining


class StoreFailed(Exception):
    """No usable answer came, so nothing is known."""


class Connector(Protocol):
    def erase(self, person: Person) -> Outcome:
        """Safe to repeat."""

    def verify(self, person: Person) -> Outcome:
        """Looks again and changes nothing."""

    def test(self) -> str:
        """Tries the connection without any person's data, and says what it found."""
