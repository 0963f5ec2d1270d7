"""An import as a thing that can be removed: its claims, its upload, its rejected rows and its clues for matching."""

from claims.forgetting import IMPORT
from claims.models import Claim
from gate.personal_data import Belongings, Removable
from imports.models import Clue, Import, ImportProblem

_STILL_WRITING = (Import.State.QUEUED, Import.State.RUNNING, Import.State.HELD, Import.State.UNDOING)


def _references() -> list[tuple[int, str]]:
    runs = Import.objects.exclude(state=Import.State.REMOVED).values_list("id", "created_at")
    return [(id, f"{id} {created_at.isoformat()}") for id, created_at in runs]


def _describe(run_id: int) -> str:
    return ": ".join([f"Import {run_id}", *Import.objects.filter(id=run_id).values_list("name", flat=True)])


def _remains(run_id: int) -> int:
    left = [
        Claim.objects.filter(import_id=run_id),
        *(model.objects.filter(run_id=run_id) for model in (ImportProblem, Clue)),
        Import.objects.filter(id=run_id).exclude(file=""),
    ]
    return sum(rows.count() for rows in left)


REMOVABLE_IMPORT = Removable(
    kind=IMPORT,
    label="Import",
    references=_references,
    describe=_describe,
    remains=_remains,
    belongings=lambda id: Belongings(claims=list(Claim.objects.filter(import_id=id).values_list("id", flat=True))),
    is_busy=lambda id: Import.objects.filter(id=id, state__in=_STILL_WRITING).exists(),
)
