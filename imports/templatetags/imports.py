"""`{% load imports %}`"""

from django import template
from django.utils.safestring import SafeString

from gate.screen import Screen
from imports.engine.report import RowProblem
from imports.models import Import
from ui.templatetags.ui import badge

register = template.Library()

_CELLS_SHOWN = 4
_TONES = {
    Import.State.QUEUED: "waiting",
    Import.State.RUNNING: "running",
    Import.State.UNDOING: "running",
    Import.State.HELD: "warning",
    Import.State.DONE: "ok",
    Import.State.FAILED: "failed",
}


@register.filter
def through(text: object, screen: Screen) -> str:
    """Without the name of anyone who is blocked."""
    return screen.redact(str(text))


@register.filter
def first_cells(problem: RowProblem) -> list[tuple[str, str]]:
    """The cell at fault, and enough others to know the row by."""
    cells = [cell for cell in problem.cells.items() if cell[1] or cell[0] == problem.column]
    return sorted(cells, key=lambda cell: cell[0] != problem.column)[:_CELLS_SHOWN]


@register.simple_tag
def state_badge(run: Import) -> SafeString:
    return badge(_TONES.get(Import.State(run.state), "retracted"), run.get_state_display())
