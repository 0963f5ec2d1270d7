"""Imports a file that is on this machine, and waits for the result."""

from collections import Counter
from datetime import datetime
from pathlib import Path

from access.models import User
from imports.engine.report import Report, RowProblem
from imports.engine.running import OnProgress, create_import, preview_import, run_import, unwatched
from imports.mapping import Mapping
from imports.models import Import


def import_file(
    path: Path,
    *,
    mapping: Mapping,
    source: str,
    observed_at: datetime | None = None,
    by: User | None = None,
    dry_run: bool = False,
    endings_confirmed: bool = False,
    processes: int = 1,
    on_progress: OnProgress = unwatched,
) -> Report:
    """Running it again after it was killed finishes the same import."""
    name = path.name.encode(errors="replace").decode()  # a file's name need not be valid text
    if dry_run:
        return preview_import(
            path=path, name=name, mapping=mapping, source=source, observed_at=observed_at, on_progress=on_progress
        )
    run = create_import(
        path=path,
        name=name,
        mapping=mapping,
        source=source,
        observed_at=observed_at,
        by=by,
        endings_confirmed=endings_confirmed,
    )
    run_import(run, path, processes=processes, on_progress=on_progress)
    problems = map(RowProblem._make, run.problems.order_by("row", "id").values_list(*RowProblem._fields))
    return Report(Counter(run.counts), list(problems), run.message, held=run.state == Import.State.HELD)
