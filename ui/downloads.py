"""Rows as a CSV, Excel or JSON file, in which text stays text."""

import contextvars
import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import chain, islice

import xlsxwriter
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from gate.errors import Refused

Rows = Iterable[Sequence[object]]

MOST_WORKBOOK_ROWS = 100_000
LONGEST_WORKBOOK_CELL = 32_767
_EXACT_DIGITS = 15  # A spreadsheet's numbers are doubles.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
_ROWS_A_CHUNK = 1000


def download(*, name: str, format: str, columns: Sequence[str], rows: Rows) -> StreamingHttpResponse:
    """CSV and JSON are streamed, so `rows` may be a generator of any length. A workbook is built in memory."""
    if format not in _FORMATS:
        raise Refused(f"An export's format is one of: {', '.join(_FORMATS)}.")
    content_type, write = _FORMATS[format]
    chunks = write(columns, iter(rows))
    # The first chunk is made now, while a refusal can still become a page. The rest are made after the view has
    # returned, so they run in a copy of its context, which holds the time zone.
    first, context = next(chunks), contextvars.copy_context()
    rest = iter(lambda: context.run(next, chunks, None), None)
    return StreamingHttpResponse(chain([first], rest), content_type=content_type, headers=attachment(name, format))


def attachment(name: str, extension: str) -> dict[str, str]:
    """The header that makes a response a download, under a name that is safe on any system."""
    file_name = f"{slugify(name, allow_unicode=True)[:80] or 'export'}.{extension}"
    return {"Content-Disposition": str(content_disposition_header(True, file_name))}


def _csv(columns: Sequence[str], rows: Iterator[Sequence[object]]) -> Iterator[bytes]:
    lines = chain([columns], rows)
    encoding = "utf-8-sig"  # Without the mark at the start, Excel misreads accents.
    while chunk := list(islice(lines, _ROWS_A_CHUNK)):
        text = io.StringIO()
        csv.writer(text).writerows([_csv_cell(value) for value in line] for line in chunk)
        yield text.getvalue().encode(encoding)
        encoding = "utf-8"


def _csv_cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    text = _text(value)
    is_formula = not isinstance(value, Decimal) and text.lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if is_formula else text


def _json(columns: Sequence[str], rows: Iterator[Sequence[object]]) -> Iterator[bytes]:
    before = "[\n"
    while chunk := list(islice(rows, _ROWS_A_CHUNK)):
        objects = (json.dumps(dict(zip(columns, row, strict=True)), default=_text, ensure_ascii=False) for row in chunk)
        yield (before + ",\n".join(objects)).encode()
        before = ",\n"
    yield b"\n]\n" if before == ",\n" else b"[]\n"


def _workbook(columns: Sequence[str], rows: Iterator[Sequence[object]]) -> Iterator[bytes]:
    kept = list(islice(rows, MOST_WORKBOOK_ROWS + 1))
    if len(kept) > MOST_WORKBOOK_ROWS:
        raise Refused(f"A workbook takes up to {MOST_WORKBOOK_ROWS:,} rows. Narrow the list, or export it as CSV.")
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        as_day = book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.set_row(0, None, book.add_format({"bold": True}))
        sheet.set_column(0, len(columns) - 1, 22)
        sheet.freeze_panes(1, 0)
        for line, row in enumerate([columns, *kept]):
            for column, value in enumerate(row):
                if isinstance(value, bool):
                    sheet.write_boolean(line, column, value)
                elif isinstance(value, int | float | Decimal) and _fits_a_double(value):
                    sheet.write_number(line, column, value)
                elif type(value) is date and value.year > 1900:
                    sheet.write_datetime(line, column, value, as_day)
                elif value is not None:
                    sheet.write_string(line, column, _workbook_text(value))
    yield file.getvalue()


def _fits_a_double(number: float | Decimal) -> bool:
    return isinstance(number, float) or len(Decimal(number).as_tuple().digits) <= _EXACT_DIGITS


def _workbook_text(value: object) -> str:
    text = _text(value)
    if len(text) > LONGEST_WORKBOOK_CELL:
        raise Refused(f"A workbook's cell takes up to {LONGEST_WORKBOOK_CELL:,} characters. Export this as CSV.")
    return text


def _text(value: object) -> str:
    match value:
        case datetime():
            return timezone.localtime(value).isoformat()
        case Decimal():
            return f"{value:f}"
    return str(value)


_FORMATS = {
    "csv": ("text/csv; charset=utf-8", _csv),
    "xlsx": ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", _workbook),
    "json": ("application/json", _json),
}
