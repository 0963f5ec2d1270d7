"""What an import did, or would do."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

MAX_LISTED_PROBLEMS = 10_000

# rows = rows_read + rows_refused + rows_skipped + rows_filtered. `added` includes the claims that `ended` a value.
ROW_COUNTS = ("rows", "rows_read", "rows_refused", "rows_skipped", "rows_filtered")
CLAIM_COUNTS = ("added", "confirmed", "suppressed", "tombstoned")
COUNTS = (
    *ROW_COUNTS,
    *CLAIM_COUNTS,
    "ended",
    "changed",
    "contested",
    "subjects_added",
    "subjects_matched",
    "problems",
    "warnings",
)


class RowProblem(NamedTuple):
    row: int
    column: str
    cause: str
    is_warning: bool = False
    key: str = ""
    cells: dict[str, str] = {}

    def withheld(self) -> "RowProblem":
        return self._replace(key="", cells={})


@dataclass
class Report:
    counts: Counter[str] = field(default_factory=Counter)
    problems: list[RowProblem] = field(default_factory=list)  # the first ones; the counts have them all
    message: str = ""
    held: bool = False  # it would end so much that a person must agree first

    def note(self, problem: RowProblem) -> None:
        self.counts["warnings" if problem.is_warning else "problems"] += 1
        if len(self.problems) < MAX_LISTED_PROBLEMS:
            self.problems.append(problem)

    def add(self, other: "Report") -> None:
        self.counts.update(other.counts)
        self.problems += other.problems[: MAX_LISTED_PROBLEMS - len(self.problems)]
