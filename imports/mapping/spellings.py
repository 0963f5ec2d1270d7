"""Decides, for a whole column, whether the day or the month comes first, and which mark is the decimal one."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from claims.amounts import DecimalMark, parse_number, split_unit
from claims.instants import possible_orders
from gate.errors import Refused
from imports.mapping.model import Mapping
from imports.tables import Table

_MARKS: tuple[DecimalMark, ...] = (".", ",")
_ISO_OR_WHOLE = re.compile(r"-?\d+|\d{4}-\d\d-\d\d.*")
_CHOICES = {
    "date_order": {"day-first": "Day first (31/01/2026)", "month-first": "Month first (01/31/2026)"},
    "decimal": {".": "Decimal point (1,234.50)", ",": "Decimal comma (1.234,50)"},
}


class Question(Refused):
    """The file can be read in two ways. Set the mapping's `option` to a key of `choices`, and bind again."""

    def __init__(self, option: str, column: str, example: str) -> None:
        self.option, self.column, self.example = option, column, example
        self.choices = _CHOICES[option]
        self.question = (
            f'In the column "{column}", does {example} have the day or the month first?'
            if option == "date_order"
            else f'In the column "{column}", is the decimal mark of {example} a point or a comma?'
        )
        settings = " or ".join(f'{option} = "{choice}"' for choice in self.choices)
        super().__init__(f"{self.question} The file does not settle it. Put {settings} in the mapping.")

    def __reduce__(self) -> tuple[type, tuple[str, str, str]]:
        return Question, (self.option, self.column, self.example)


class Spelled(NamedTuple):
    """Cells that share one spelling: those of a column, or of the rows in it that `applies` picks."""

    option: str
    position: int
    applies: Callable[[list[str]], bool] | None = None


@dataclass
class _Evidence:
    proven: set[str] = field(default_factory=set)
    doubtful: str = ""  # the first cell that can be read both ways
    any_filled: bool = False


def decide_spellings(table: Table, mapping: Mapping, groups: Iterable[Spelled]) -> dict[tuple[str, int], Any]:
    """The choice for each (option, position). None leaves it to each cell, and a cell in doubt is then bad."""
    groups = list(dict.fromkeys(groups))
    stated = {group[:2]: choice for group in groups if (choice := getattr(mapping, group.option))}
    evidence = _gather([group for group in groups if group[:2] not in stated], table.sample)
    if not table.sample_is_whole:
        unsettled = [group for group, found in evidence.items() if _needs_every_row(group, found, table)]
        evidence |= _gather(unsettled, table.good_cells()) if unsettled else {}
    marks = set().union(*(found.proven for group, found in evidence.items() if group.option == "decimal"))
    return stated | {group[:2]: _decide(group, found, marks, table) for group, found in evidence.items()}


def _needs_every_row(group: Spelled, found: _Evidence, table: Table) -> bool:
    """A column that starts out ISO or plain is taken to be so, which spares large files a second pass."""
    if group.option == "date_order":
        return bool(found.proven or found.doubtful) or not found.any_filled
    if found.proven == {"."} or (table.implies_decimal_point and not found.proven and not found.doubtful):
        return False
    return bool(found.proven or found.doubtful) or not found.any_filled or table.format == "csv"


def _decide(group: Spelled, found: _Evidence, marks: set[str], table: Table) -> str | None:
    if len(found.proven) == 1:
        return min(found.proven)
    if group.option == "decimal":
        if not found.proven and len(marks) == 1:
            return min(marks)
        if table.implies_decimal_point:
            return "."
    if found.doubtful:
        raise Question(group.option, table.header[group.position], found.doubtful)
    return None


def _gather(groups: list[Spelled], rows: Iterable[list[str]]) -> dict[Spelled, _Evidence]:
    evidence = {group: _Evidence() for group in groups}
    readings = lru_cache(maxsize=20_000)(_readings)
    for cells in rows:
        for (option, position, applies), found in evidence.items():
            cell = cells[position]
            if cell and len(cell) < 100 and (applies is None or applies(cells)):
                found.any_filled = True
                ways = readings(option, cell)
                if len(ways) == 1:
                    found.proven.add(ways[0])
                elif ways and not found.doubtful:
                    found.doubtful = cell.strip()
    return evidence


def _readings(option: str, cell: str) -> tuple[str, ...]:
    if _ISO_OR_WHOLE.fullmatch(cell):
        return ()
    return possible_orders(cell) if option == "date_order" else possible_marks(cell)


def possible_marks(cell: str) -> tuple[DecimalMark, ...]:
    """The decimal marks under which the cell is a number. Empty where the mark makes no difference."""
    try:
        unit, amount = split_unit(cell)
    except Refused:
        return ()
    numbers = {mark: number for mark in _MARKS if (number := _number_or_none(amount, mark))}
    if len(numbers) == 2 and numbers["."] == numbers[","]:
        return ()
    # Where the dollar or pound sign leads, a comma groups thousands.
    if len(numbers) == 2 and "," in amount and unit in ("$", "£") and cell.lstrip("-( ").startswith(unit):
        return (".",)
    return tuple(numbers)


def _number_or_none(text: str, mark: DecimalMark) -> str | None:
    try:
        return parse_number(text, mark)
    except Refused:
        return None
