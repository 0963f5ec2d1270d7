import csv
import io
import json
import zipfile
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from django.utils import timezone
from python_calamine import CalamineWorkbook

from gate.errors import Refused
from ui import downloads
from ui.downloads import download

FORMULAS = ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1+1", " =1+1", "{=1+1}"]


def content(format, rows, columns=("value",)):
    return download(name="x", format=format, columns=columns, rows=rows).getvalue()


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers():
    rows = [[value] for value in [*FORMULAS[:-1], -5, Decimal("-1.50"), 'Zoë, "Z"\nsecond line']]
    header, *read = csv.reader(io.StringIO(content("csv", rows, ["=header"]).decode("utf-8-sig")))
    assert header == ["'=header"]
    assert [cell for [cell] in read] == [*(f"'{text}" for text in FORMULAS[:-1]), "-5", "-1.50", rows[-1][0]]


def test_a_workbook_holds_no_formula_and_loses_no_digit():
    values = [*FORMULAS, Decimal("1.5"), date(2026, 2, 12), True]
    file = content("xlsx", [[value] for value in [*values, 12345678901234567890]])
    assert b"<f" not in zipfile.ZipFile(io.BytesIO(file)).read("xl/worksheets/sheet1.xml")
    read = CalamineWorkbook.from_filelike(io.BytesIO(file)).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [cell for [cell] in read[1:]] == [*values, "12345678901234567890"]


@pytest.mark.parametrize("count", [0, 1, 2500])
def test_json_of_any_length(count):
    assert json.loads(content("json", ([n] for n in range(count)))) == [{"value": n} for n in range(count)]


def test_rows_streamed_after_the_view_keep_its_time_zone():
    with timezone.override("Pacific/Auckland"):
        response = download(name="x", format="csv", columns=["at"], rows=[[datetime(2026, 6, 1, tzinfo=UTC)]] * 1500)
    assert response.getvalue().endswith(b"2026-06-01T12:00:00+12:00\r\n")


def test_a_file_name_is_made_safe():
    response = download(name='../Acme "Corp"\r\nX: y', format="csv", columns=[], rows=[])
    assert response["Content-Disposition"] == 'attachment; filename="acme-corp-x-y.csv"'


def test_what_a_workbook_cannot_hold_is_refused_not_cut(monkeypatch):
    monkeypatch.setattr(downloads, "MOST_WORKBOOK_ROWS", 2)
    for rows in ([[1]] * 3, [["x" * 40_000]]):
        with pytest.raises(Refused, match="CSV"):
            content("xlsx", rows)
