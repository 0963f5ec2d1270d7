"""The sums, counts and latest values that roll-ups keep while they read one subject's rows."""

from collections import Counter
from collections.abc import Callable
from decimal import Context, Decimal
from typing import Any

from claims.amounts import plain_decimal
from claims.values import Value, ValueType, money_parts
from gate.errors import Refused
from gate.spelling import fold_text
from imports.mapping.cells import Problem
from imports.mapping.columns import Columns
from imports.mapping.model import PERIODS_A_YEAR, Rollup

_EXACT = Context(prec=200)
_PERIODS = (
    PERIODS_A_YEAR
    | {"daily": 365, "weekly": 52, "monthly": 12, "quarterly": 4}
    | dict.fromkeys(("yearly", "annual", "annually"), 1)
)


class Total:
    """Takes in rows, and gives the text of one value. Raises Refused, so that no partial sum passes for the whole."""

    def __init__(self, rollup: Rollup, columns: Columns) -> None:
        self.rollup, self._columns = rollup, columns
        self.kind = columns.type_of(rollup.predicate)
        self.passes = columns.row_test(rollup.filters)

    def start(self) -> None:
        raise NotImplementedError

    def add(self, row: list[str]) -> None:
        raise NotImplementedError

    def leave_out(self, row: list[str]) -> None:
        """Take note of a row that a filter kept out."""

    def result(self) -> str:
        raise NotImplementedError

    def _require_type(self, *kinds: ValueType) -> None:
        if self.kind not in kinds:
            raise Refused(
                f"A roll-up that takes {self.rollup.take} gives {' or '.join(kinds)}, "
                f'but "{self.rollup.predicate}" is {self.kind}.'
            )

    def _cell(self, header: str, kind: ValueType | None = None, read: Any = None) -> Callable[[list[str]], Any]:
        """A function that gives a row's converted cell, or None for a blank or a column that is not named."""
        if not header:
            return lambda row: None
        at = self._columns.position(header)
        convert = self._columns.converter(self._columns.type_reader(kind, at) if kind else read, at)
        get = self._columns.amount_getter(at) if kind is ValueType.MONEY else lambda row: row[at]

        def cell(row: list[str]) -> Any:
            if type(value := convert(get(row))) is Problem:
                raise Refused(f'"{value.column}": {value.cause}')
            return value

        return cell


class Count(Total):
    def __init__(self, rollup: Rollup, columns: Columns) -> None:
        super().__init__(rollup, columns)
        self._require_type(ValueType.NUMBER)

    def start(self) -> None:
        self._count = 0

    def add(self, row: list[str]) -> None:
        self._count += 1

    def result(self) -> str:
        return str(self._count)


class Sum(Total):
    """Amount times quantity; for ARR, times the billing periods in a year too."""

    def __init__(self, rollup: Rollup, columns: Columns) -> None:
        super().__init__(rollup, columns)
        self._require_type(*((ValueType.MONEY,) if rollup.take == "arr" else (ValueType.NUMBER, ValueType.MONEY)))
        self._amount = self._cell(rollup.column, self.kind)
        self._quantity = self._cell(rollup.quantity, ValueType.NUMBER)
        self._interval = self._cell(rollup.interval, read=_read_interval)
        self._interval_count = self._cell(rollup.interval_count, ValueType.NUMBER)

    def start(self) -> None:
        self._sums: dict[str, Decimal] = {}
        self._any_row = False
        self._other_currencies: set[str] = set()

    def add(self, row: list[str]) -> None:
        self._any_row = True
        if (value := self._amount(row)) is None:
            return
        currency, amount = money_parts(value.fact) if self.kind is ValueType.MONEY else ("", Decimal(value.fact))
        amount = _EXACT.multiply(amount, _number(self._quantity(row)))
        if self.rollup.take == "arr":
            amount = self._for_a_year(amount, row)
        self._sums[currency] = _EXACT.add(self._sums.get(currency, 0), amount)

    def leave_out(self, row: list[str]) -> None:
        try:
            if self.kind is ValueType.MONEY and (value := self._amount(row)):
                self._other_currencies.add(money_parts(value.fact)[0])
        except Refused:
            pass  # The row does not count, so neither does its fault.

    def result(self) -> str:
        if len(self._sums) > 1:
            raise Refused(f"the amounts are in {' and '.join(sorted(self._sums))}, which are never added together.")
        if not self._sums:
            currency = min(self._other_currencies, default=self._columns.currency)
            return "" if self._any_row else f"{currency} 0" if self.kind is ValueType.MONEY else "0"
        [(currency, amount)] = self._sums.items()
        if self.rollup.take == "arr":
            amount = amount.quantize(Decimal("0.01"), context=_EXACT)
        return f"{currency} {plain_decimal(amount)}".lstrip()

    def _for_a_year(self, amount: Decimal, row: list[str]) -> Decimal:
        periods = self._interval(row) or PERIODS_A_YEAR.get(self.rollup.every)
        if not periods:
            raise Refused(f'"{self.rollup.interval}": The billing interval is blank.')
        if (count := _number(self._interval_count(row))) <= 0:
            raise Refused(f'"{self.rollup.interval_count}": This must be above 0.')
        return _EXACT.divide(_EXACT.multiply(amount, periods), count)


class Latest(Total):
    """The last value that is not blank. Of rows with one time, the greatest value wins, whatever their order."""

    def __init__(self, rollup: Rollup, columns: Columns) -> None:
        super().__init__(rollup, columns)
        self._value = self._cell(rollup.column, self.kind)
        self._time = self._cell(rollup.by, read=columns.detail_reader("valid_from", columns.position(rollup.by)))

    def start(self) -> None:
        self._best: tuple[float, str] = (float("-inf"), "")

    def add(self, row: list[str]) -> None:
        if value := self._value(row):
            time = self._time(row)
            text = value.text.partition(":")[2] if self.kind in (ValueType.ACCOUNT, ValueType.PERSON) else value.text
            self._best = max(self._best, (time.timestamp() if time else float("-inf"), text))

    def result(self) -> str:
        return self._best[1]


class Majority:
    """The raw cell that stands for the answer which most of a subject's rows give."""

    def __init__(self, convert: Callable[[str], Any]) -> None:
        self._convert = convert
        self._counts: Counter[str] = Counter()
        self._cells: dict[str, str] = {}

    def add(self, cell: str) -> None:
        if (answer := self._convert(cell)) is not None:
            meaning = answer.fact if type(answer) is Value else repr(answer)
            if meaning in self._cells or len(self._cells) < 1000:
                self._counts[meaning] += 1
                self._cells.setdefault(meaning, cell)

    def result(self, *, on_a_tie: str | None = None) -> str:
        ranked = sorted(self._counts.items(), key=lambda item: (-item[1], item[0]))
        if on_a_tie is not None and len(ranked) > 1 and ranked[0][1] == ranked[1][1]:
            return on_a_tie
        return self._cells[ranked[0][0]] if ranked else ""


def make_total(rollup: Rollup, columns: Columns) -> Total:
    return {"count": Count, "latest": Latest}.get(rollup.take, Sum)(rollup, columns)


def _number(value: Value | None) -> Decimal:
    return Decimal(value.fact if value else 1)


def _read_interval(text: str) -> int:
    if periods := _PERIODS.get(fold_text(text).removesuffix("s")):
        return periods
    raise Refused(f"The billing interval must be one of: {', '.join(PERIODS_A_YEAR)}.")
