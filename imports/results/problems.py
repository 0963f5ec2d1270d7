"""An import's bad rows, as they may be shown now."""

from collections.abc import Iterable

from claims.forgetting import IMPORT
from gate.screen import current_screen
from imports.engine.problems import screened
from imports.engine.report import RowProblem
from imports.models import Import, ImportProblem

FIXED_COLUMNS = ["Row", "Column", "Cause", "Imported anyway"]


def shown_problems(run: Import, stored: Iterable[ImportProblem]) -> list[RowProblem]:
    if current_screen().hides(IMPORT, run.id):
        return []
    return through_gate([RowProblem(*(getattr(row, name) for name in RowProblem._fields)) for row in stored])


def through_gate(problems: list[RowProblem]) -> list[RowProblem]:
    screen = current_screen()
    return [
        problem._replace(column=screen.redact(problem.column), cause=screen.redact(problem.cause))
        for problem in screened(screen, problems)
    ]


def problem_table(run: Import) -> tuple[list[str], list[list[object]]]:
    """Each bad row with its cause and its cells, to be mended in a spreadsheet."""
    problems = shown_problems(run, run.problems.order_by("row", "id"))
    headers = list(dict.fromkeys(header for problem in problems for header in problem.cells))
    rows: list[list[object]] = [
        [it.row, it.column, it.cause, "yes" if it.is_warning else "no", *map(it.cells.get, headers)] for it in problems
    ]
    redact = current_screen().redact
    return FIXED_COLUMNS + [f"{name} (cell)" if name in FIXED_COLUMNS else redact(name) for name in headers], rows
