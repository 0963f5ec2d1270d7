"""Keeps an import's bad rows for a person to mend, but never the row of someone erased or blocked."""

from collections.abc import Iterator

from claims.admission import erased_among
from gate.screen import Screen
from gate.tombstones import redact_buried
from imports.engine.report import MAX_LISTED_PROBLEMS, RowProblem
from imports.models import ImportProblem

_LONGEST_CELL = 2_000


def store_problems(import_id: int, screen: Screen, problems: list[RowProblem]) -> None:
    """Call inside a write that the gate has admitted."""
    if problems:
        room = max(0, MAX_LISTED_PROBLEMS - ImportProblem.objects.filter(run_id=import_id).count())
        rows = (ImportProblem(run_id=import_id, **problem._asdict()) for problem in screened(screen, problems[:room]))
        ImportProblem.objects.bulk_create(rows)


def screened(screen: Screen, problems: list[RowProblem]) -> Iterator[RowProblem]:
    texts = [" \n ".join([problem.key, *problem.cells.values()]) for problem in problems]
    erased = erased_among({problem.key for problem in problems})
    for problem, text, redacted in zip(problems, texts, redact_buried(texts), strict=True):
        if problem.key in erased or text != redacted or screen.mentions(text):
            yield problem._replace(key="", cells={})
        else:
            cells = {header: cell[:_LONGEST_CELL].replace("\x00", "\ufffd") for header, cell in problem.cells.items()}
            yield problem._replace(cells=cells)
