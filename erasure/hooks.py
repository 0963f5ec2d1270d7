"""Where stores outside the database, and copies that are kept, join an erasure. Register in an app's `ready`."""

from collections.abc import Callable, Iterable
from datetime import date
from typing import NamedTuple

from erasure.models import Request, Result
from gate.personal_data import Target


class Finding(NamedTuple):
    """The outcome of one check. Any result but passed, attested or retained holds the receipt back."""

    name: str  # stable, such as "store:3"
    label: str
    result: Result
    examined: int = 0
    found: int = 0
    detail: str = ""


class RetainedCopy(NamedTuple):
    what: str
    ground: str
    expires_on: date | None = None


# Each runs outside any transaction and again on every retry. The person's identifiers are `target.search.sought`.
OutsideStep = Callable[[Request, Target], Iterable[Finding]]

outside_erasers: list[OutsideStep] = []  # after the rows are purged
outside_verifiers: list[OutsideStep] = []  # in the verification's task
retained_copies: list[Callable[[Request], Iterable[RetainedCopy]]] = []  # asked as the receipt is signed
