"""Keeps an import's bad rows for a person to mend, but never the row of someone erased or blocked."""

from collections.abc import Iterator

from claims.admission import erased_among
from claims.models import Subject
from gate.screen import Screen
from gate.tombstones import redact_buried
from imports.engine.job import Job
from imports.engine.report import MAX_LISTED_PROBLEMS, RowProblem
from imports.models import ImportProblem

_LONGEST_CELL = 2_000


def store_problems(job: Job, screen: Screen, problems: list[RowProblem]) -> None:
    """Call inside a write that the gate has admitted."""
    if problems and (run_id := job.import_id):
        room = max(0, MAX_LISTED_PROBLEMS - ImportProblem.objects.filter(run_id=run_id).count())
        kept = storable(job, screen, problems[:room])
        ImportProblem.objects.bulk_create(ImportProblem(run_id=run_id, **problem._asdict()) for problem in kept)


def storable(job: Job, screen: Screen, problems: list[RowProblem]) -> Iterator[RowProblem]:
    """Also leaves out the cells of records from which an erasure took facts: their rows may state those again."""
    columns = [subject.key for subject in job.plan.subjects]
    keys = [{it.key, *(column.convert(it.cells.get(column.header, "")) for column in columns)} for it in problems]
    named = {key for found in keys for key in found if isinstance(key, str)}
    touched = set(Subject.objects.filter(key__in=named, touched_by_erasure=True).values_list("key", flat=True))
    return screened(screen, [it.withheld() if own & touched else it for it, own in zip(problems, keys, strict=True)])


def screened(screen: Screen, problems: list[RowProblem]) -> Iterator[RowProblem]:
    texts = [" \n ".join([problem.key, *problem.cells.values()]) for problem in problems]
    erased = erased_among({problem.key for problem in problems})
    for problem, text, redacted in zip(problems, texts, redact_buried(texts), strict=True):
        if problem.key in erased or text != redacted or screen.mentions(text):
            yield problem.withheld()
        else:
            cells = {header: cell[:_LONGEST_CELL].replace("\x00", "\ufffd") for header, cell in problem.cells.items()}
            yield problem._replace(cells=cells)
