"""What an erasure needs from the files that wait to be imported: all their text, and to let go of a deleted one."""

import codecs
import html
import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from zipfile import ZipFile, is_zipfile

from django.utils import timezone

from claims.models import PERSON
from gate.errors import Refused
from imports.headers import position_of
from imports.mapping import CLAIM_ROWS, Mapping, read_mapping
from imports.mapping.cells import key_reader
from imports.models import Draft, Import
from imports.tables import BadRow, open_table
from imports.uploads import GONE, copied

_TAG = re.compile(r"<[^>]*>")


def text_of(name: str, content: bytes) -> Iterator[str]:
    """Rows first, since a name may span two cells; then the raw text, for titles, footers and other sheets."""
    with copied(BytesIO(content)) as path, suppress(Refused):
        mapping = _mapping_of(name)
        table = open_table(path, "", mapping.headers())
        key_at = position_of(mapping.key, mapping, table) if mapping.kind == PERSON else None
        read_key = key_reader(PERSON, mapping.prefix)
        bad_rows: list[BadRow] = []
        for _, cells in table.rows(bad_rows.append):
            yield " ".join(cells)
            with suppress(Refused):
                yield "" if key_at is None else read_key(cells[key_at].strip())
        yield from (" ".join(row.cells) for row in bad_rows)
    yield from _raw_text(content).splitlines()


def forget_files(names: list[str]) -> None:
    Draft.objects.filter(file__in=names).delete()
    runs = Import.objects.filter(file__in=names)
    unfinished = runs.filter(state__in=[Import.State.QUEUED, Import.State.RUNNING, Import.State.HELD])
    unfinished.update(state=Import.State.FAILED, message=GONE, finished_at=timezone.now())
    runs.update(file="")


def _mapping_of(name: str) -> Mapping:
    for model in (Import, Draft):
        for toml in model.objects.filter(file=name).values_list("mapping", flat=True):
            with suppress(Refused):
                return read_mapping(toml)
    return CLAIM_ROWS


def _raw_text(content: bytes) -> str:
    if content.startswith(b"PK") and is_zipfile(BytesIO(content)):
        with ZipFile(BytesIO(content)) as workbook:  # its unpacked size was checked before it was stored
            parts = [workbook.read(member).decode(errors="replace") for member in workbook.namelist()]
        return html.unescape(_TAG.sub("\n", "\n".join(parts)))
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode("utf-16" if is_wide else "utf-8", errors="replace")
