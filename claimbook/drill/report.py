"""The drill's matrix: each copy with its owner, completion criterion, state and evidence."""

import json
import textwrap
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

FAILED, NOT_CHECKED = "FAILED", "not checked"
_WIDTHS = {"Copy": 18, "Owner": 10, "Complete when": 30, "State": 11, "Evidence": 42}


class Row(NamedTuple):
    copy: str
    owner: str
    criterion: str
    state: str
    evidence: str


class Outcome(NamedTuple):
    check: str
    rows: list[Row]

    @property
    def passed(self) -> bool:
        return all(row.state not in (FAILED, NOT_CHECKED) for row in self.rows)


def as_json(outcomes: Sequence[Outcome]) -> str:
    checks = [
        {"name": outcome.check, "passed": outcome.passed, "copies": [row._asdict() for row in outcome.rows]}
        for outcome in outcomes
    ]
    return json.dumps({"passed": all(outcome.passed for outcome in outcomes), "checks": checks}, indent=2)


def as_text(outcomes: Sequence[Outcome]) -> str:
    rule = _lines(["-" * width for width in _WIDTHS.values()])
    parts = ["Deletion drill on scratch data. DOC-17 is removed, and DOC-18 is the control."]
    for outcome in outcomes:
        parts += [f"\n{outcome.check}: {'passed' if outcome.passed else FAILED}\n", _lines(list(_WIDTHS))]
        parts += [f"{rule}\n{_lines(row)}" for row in outcome.rows]
    parts.append(f"\n{sum(outcome.passed for outcome in outcomes)} of {len(outcomes)} checks passed.")
    return "\n".join(parts)


def _lines(cells: Sequence[str]) -> str:
    widths = _WIDTHS.values()
    columns = [textwrap.wrap(cell, width, break_on_hyphens=False) for cell, width in zip(cells, widths, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in zip_longest(*columns, fillvalue=""))
