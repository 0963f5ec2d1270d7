"""Other ways to keep the history of facts, each with a row a fact, an index on the subject, and its bulk path.

Each module is run as `python -m benchmarks.peers.NAME STEP [FILE]`, where the step is one of its functions.
"""

import csv
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sized
from pathlib import Path
from random import Random
from typing import Any

READS = 2_000


def facts_in(path: str) -> Iterator[tuple[str, str, str]]:
    with Path(path).open(newline="") as file:
        rows = csv.reader(file)
        _, *predicates = next(rows)
        for subject, *values in rows:
            for predicate, value in zip(predicates, values, strict=True):
                yield subject, predicate, value


def print_read_time(path: str, read: Callable[[str], Sized]) -> None:
    """The median of reads of random subjects, in seconds, after as many to warm up."""
    subjects = [subject for subject, predicate, _ in facts_in(path) if predicate == "name"]
    times = []
    for subject in Random(2).choices(subjects, k=2 * READS):
        began = time.perf_counter()
        facts = read(subject)
        times.append(time.perf_counter() - began)
        assert len(facts) == 10, "every contender must return the subject's ten facts"
    print(statistics.median(times[READS:]))


def run_step(steps: dict[str, Any]) -> None:
    steps[sys.argv[1]](*sys.argv[2:])
