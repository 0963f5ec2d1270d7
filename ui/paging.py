"""Paging and sorting, kept in the URL. Nothing is counted: a page reads one row more than it shows."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet
from django.http import HttpRequest

from gate.errors import Refused

Row = TypeVar("Row")

PAGE_SIZE = 50
LAST_PAGE = 100_000


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    number: int
    first: int
    has_next: bool

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def has_previous(self) -> bool:
        return self.number > 1

    @property
    def last(self) -> int:
        return self.first + len(self.rows) - 1


@dataclass(frozen=True)
class Window:
    """For SQL written by hand: query with `offset` and `limit`, then pass the rows to `page`."""

    number: int = 1
    size: int = PAGE_SIZE

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    @property
    def limit(self) -> int:
        return self.size + 1

    def page(self, rows: Iterable[Row]) -> Page[Row]:
        fetched = list(rows)
        return Page(fetched[: self.size], self.number, first=self.offset + 1, has_next=len(fetched) > self.size)


def window_of(request: HttpRequest, size: int = PAGE_SIZE) -> Window:
    number = request.GET.get("page") or "1"
    if not (number.isdecimal() and len(number) < 10 and 1 <= int(number) <= LAST_PAGE):
        raise Refused(f"The page must be a number from 1 to {LAST_PAGE:,}.")
    return Window(int(number), size)


def paginate(request: HttpRequest, rows: QuerySet[Any, Row] | Sequence[Row], size: int = PAGE_SIZE) -> Page[Row]:
    window = window_of(request, size)
    return window.page(rows[window.offset : window.offset + window.limit])


@dataclass(frozen=True)
class Sort:
    key: str
    descending: bool = False

    def __str__(self) -> str:
        """As in the URL, and as `order_by` takes it."""
        return f"-{self.key}" if self.descending else self.key


def sort_of(request: HttpRequest, keys: Collection[str], default: str) -> Sort:
    """Read `?sort=name` or `?sort=-name`. The key that comes back is one of `keys`."""
    asked = request.GET.get("sort") or default
    sort = Sort(asked.removeprefix("-"), descending=asked.startswith("-"))
    if sort.key not in keys:
        raise Refused(f"This list sorts by: {', '.join(keys)}.")
    return sort
