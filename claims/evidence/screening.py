"""Reads a limited stretch through the gate, so that what is withheld leaves no hole in a page and ends no list."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from datetime import datetime
from typing import Any, TypeVar

from claims.known_time import await_known
from gate.screen import Screen, current_screen

Row = TypeVar("Row")


def read_shown(
    read: Callable[[int, int], list[Row]],
    show: Callable[[Screen, list[Row]], Iterable[Row]],
    known_at: datetime | None,
    *,
    most: int,
    skip: int,
    each: Callable[[Any], Hashable] = lambda _: None,
) -> list[Row]:
    """`read` takes a limit and an offset. Where it applies them to several lists at once, `each` names a row's list."""
    if known_at:
        await_known(known_at)
    screen = current_screen()
    if screen.is_clear:
        return read(most, skip)
    limit = wanted = skip + most
    while True:
        rows = read(limit, 0)
        lists: dict[Hashable, list[Row]] = {}
        for row in show(screen, rows):
            lists.setdefault(each(row), []).append(row)
        cut_off = [name for name, count in Counter(map(each, rows)).items() if count == limit]
        if all(len(lists.get(name, ())) >= wanted for name in cut_off):
            return [row for shown in lists.values() for row in shown[skip:wanted]]
        limit *= 2
