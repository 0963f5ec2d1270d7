"""A whole list as a file. A contested cell holds all its values as text, and the last column names the contests."""

from collections.abc import Iterator, Sequence

from django.http import StreamingHttpResponse

from access.audit import audit
from access.models import User
from claims.models import ACCOUNT, PERSON
from claims.reading import Moment
from claims.values import money_parts
from handoff.moment import pinned
from handoff.portfolio.criteria import Criterion
from handoff.portfolio.listing import list_ids
from handoff.portfolio.rows import Row, rows_of
from handoff.portfolio.scope import Scope
from ui.downloads import download
from ui.paging import Sort

_ROWS_A_READ = 1_000
_HEADINGS = {
    ACCOUNT: ["Key", "Name", "Plan", "ARR", "Currency", "Renewal date", "Health", "Owner", "Contested"],
    PERSON: ["Key", "Name", "Title", "Works at", "E-mail", "Phone", "Contested"],
}


def export_list(
    *, kind: str, criteria: Sequence[Criterion], sort: Sort, moment: Moment, format: str, by: User
) -> StreamingHttpResponse:
    moment = pinned(moment)  # a file is read in many queries, which must all see one state
    scope = Scope(moment)
    subject_ids = list_ids(scope=scope, criteria=criteria, sort=sort)
    name = "accounts" if kind == ACCOUNT else "people"
    lines = _lines(subject_ids, moment)
    response = download(name=f"{name} {scope.day}", format=format, columns=_HEADINGS[kind], rows=lines)
    audit("export.downloaded", by=by, rows=len(subject_ids), **{name: True, format: True}, **moment._asdict())
    return response


def _lines(subject_ids: list[int], moment: Moment) -> Iterator[list[object]]:
    """Each read asks the gate again, so an approval also stops a download that is under way."""
    for start in range(0, len(subject_ids), _ROWS_A_READ):
        for row in rows_of(subject_ids[start : start + _ROWS_A_READ], moment):
            texts = {name: cell.text or None for name, cell in row.cells.items()}
            cells = _account_cells(row, texts) if row.kind == ACCOUNT else texts.values()
            yield [row.key, row.name, *cells, ", ".join(row.contested_fields) or None]


def _account_cells(row: Row, texts: dict[str, str | None]) -> list[object]:
    arr = row.cells["arr"].fact
    currency, amount = money_parts(arr) if arr else (None, texts["arr"])
    return [texts["plan"], amount, currency, row.renews_on or texts["renewal_date"], texts["health"], texts["owner"]]
