"""Claimbook's steps that are not `claimbook import` itself."""

import uuid

import django
from django.db import transaction

from benchmarks.peers import print_read_time, run_step

django.setup()

from claims.known_time import pin_known_time  # noqa: E402
from claims.reading import Moment, read_subject  # noqa: E402
from gate.keys import keyed_hash  # noqa: E402
from gate.screen import admit_write  # noqa: E402
from gate.tombstones import Kind, bury  # noqa: E402


@transaction.atomic
def create() -> None:
    """Tombstones of every kind, as after some hundred erasures, so that the import has to check for them."""
    admit_write()
    bury(uuid.uuid4(), {kind: [keyed_hash(kind, str(number)) for number in range(500)] for kind in Kind})


def read(path: str) -> None:
    now = pin_known_time()
    print_read_time(path, lambda subject: read_subject(f"account:{subject}", Moment(now, now)))


run_step(globals())
