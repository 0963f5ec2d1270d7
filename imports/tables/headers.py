"""Finding the header among title rows, and telling when two headers are the same."""

import re
from collections import Counter
from collections.abc import Sequence

from gate.spelling import fold_text

HEADER_SEARCH_ROWS = 100

# A header names the zone as it was called on the day of the export, so both seasons mean the region.
_ZONES = {
    **dict.fromkeys(("utc", "gmt"), "UTC"),
    **dict.fromkeys(("pst", "pdt"), "America/Los_Angeles"),
    **dict.fromkeys(("mst", "mdt"), "America/Denver"),
    **dict.fromkeys(("cst", "cdt"), "America/Chicago"),
    **dict.fromkeys(("est", "edt"), "America/New_York"),
    **dict.fromkeys(("cet", "cest"), "Europe/Berlin"),
    **dict.fromkeys(("eet", "eest"), "Europe/Helsinki"),
    **dict.fromkeys(("aest", "aedt"), "Australia/Sydney"),
    **dict.fromkeys(("nzst", "nzdt"), "Pacific/Auckland"),
    **{"bst": "Europe/London", "jst": "Asia/Tokyo", "sgt": "Asia/Singapore"},
}
_ZONE_SUFFIX = re.compile(rf"\(({'|'.join(_ZONES)})\)$")
_FIGURES = re.compile(r"(?:[A-Z]{3} )?[-+($€£ ]*\d[-\d.,:/ TZe+%)$€£\u00a0\u202f]*")


def header_key(header: str) -> str:
    """Equal for headers that differ only in case, spacing, underscores, hyphens or a zone such as (PST)."""
    return re.sub(r"[ _-]", "", _ZONE_SUFFIX.sub("", fold_text(header)))


def header_zone(header: str) -> str | None:
    suffix = _ZONE_SUFFIX.search(fold_text(header))
    return _ZONES[suffix[1]] if suffix else None


def filled(cells: Sequence[str]) -> list[str]:
    return [text for cell in cells if (text := cell.strip())]


def is_figure(cell: str) -> bool:
    """Whether the cell looks like a number or a date."""
    return len(cell) < 50 and bool(_FIGURES.fullmatch(cell))


def count_expected(cells: Sequence[str], expected: frozenset[str]) -> int:
    return len(expected.intersection(header_key(cell) for cell in cells if len(cell) < 300)) if expected else 0


def usual_length(rows: Sequence[Sequence[str]]) -> int:
    """The commonest number of cells in a row, leaving out titles and footers."""
    lengths = Counter(len(row) for row in rows if len(filled(row)) > 1)
    return lengths.most_common(1)[0][0] if lengths else 1


def find_header(rows: Sequence[Sequence[str]], expected: frozenset[str]) -> int | None:
    """The index of the row with most of the expected headers, else of the first nearly full row of words."""
    hits = [count_expected(row, expected) for row in rows]
    if max(hits, default=0) > 1:
        return hits.index(max(hits))
    length = usual_length(rows)
    fullest = max((len(filled(row)) for row in rows if len(row) <= length), default=0)
    for index, row in enumerate(rows):
        names = filled(row)
        if len(names) < min(2, max(fullest, 1)) or names[0].startswith("# ") or names[0].endswith(":"):
            continue
        # An index column often has no name.
        if hits[index] or len(names) + (not row[0].strip()) >= 0.75 * fullest:
            return index
    return next((index for index, row in enumerate(rows) if filled(row)), None)
