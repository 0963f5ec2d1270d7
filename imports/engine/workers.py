"""Spreads an import's batches over this machine's cores. Forked workers share the spool, not the connection."""

import gc
import multiprocessing
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from threading import Thread
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections

from imports.engine.spool import Spool

Work = Callable[[Spool, range], Any]
Mapper = Callable[[Work, list[range]], Iterator[Any]]

_inherited: dict[str, Any] = {}


@contextmanager
def workers(spool: Spool, processes: int) -> Iterator[Mapper]:
    """Gives a function that does a piece of work for each batch, and yields the results in order."""
    if processes < 2:
        yield lambda work, batches: (work(spool, bins) for bins in batches)
        return
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _start_worker, (spool,))
    try:
        yield lambda work, batches: pool.map(_do, [work] * len(batches), batches)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def without_collector() -> Iterator[None]:
    """A batch makes a great many small objects, and looking for cycles among them would take a third of its time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _start_worker(spool: Spool) -> None:
    # Closing the parent's connection here would close it for the parent too, so it is only put aside.
    _inherited.update(spool=spool, connection=connections[DEFAULT_DB_ALIAS])
    del connections[DEFAULT_DB_ALIAS]
    gc.freeze()
    Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _do(work: Work, bins: range) -> Any:
    return work(_inherited["spool"], bins)
