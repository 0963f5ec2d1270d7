"""The HTTP routes for posting a file and following its import."""

from datetime import datetime
from typing import Annotated, Any

from ninja import Field, File, Form, Router, Schema, Status, UploadedFile

from access.policy import ApiRequest, bearer
from access.roles import Role
from claims.times import named_instant
from gate.screen import current_screen
from imports.models import Import
from imports.posting import post_file, posted_import
from imports.results.problems import shown_problems

router = Router(tags=["Imports"])
_AGENT = bearer(Role.AGENT, source_tokens=True)
_PROBLEMS_LISTED = 100


class Delivery(Schema):
    source: Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")] | None = None
    observed_at: str | None = Field(
        None, max_length=80, description="When the export was taken. Default: the date in the file's name, else now"
    )


class RowProblemOut(Schema):
    row: int
    column: str
    error: str


class ImportOut(Schema):
    id: int
    state: Import.State
    progress: float
    observed_at: datetime
    counts: dict[str, int]
    message: str
    rejected: list[RowProblemOut] = Field(description=f"The first {_PROBLEMS_LISTED}")


@router.post("/imports", auth=_AGENT, response={202: ImportOut}, summary="Import a file")
def post_import(request: ApiRequest, file: File[UploadedFile], delivery: Form[Delivery]) -> Status:
    """The file is read with the source's saved mapping for its header, else as one claim a row."""
    run = post_file(
        file,
        name=file.name or "",
        size=file.size or 0,
        source=delivery.source,
        only_source=request.auth.source,
        observed_at=named_instant(delivery.observed_at or None, "observed_at"),
        by=request.user,
    )
    return Status(202, _described(run))


@router.get("/imports/{int:run_id}", auth=_AGENT, response=ImportOut, summary="Follow an import")
def get_import(request: ApiRequest, run_id: int) -> dict[str, Any]:
    return _described(posted_import(run_id, only_source=request.auth.source))


def _described(run: Import) -> dict[str, Any]:
    problems = shown_problems(run, run.problems.filter(is_warning=False).order_by("row", "id")[:_PROBLEMS_LISTED])
    return {name: getattr(run, name) for name in ("id", "state", "progress", "observed_at", "counts")} | {
        "message": current_screen().redact(run.message),
        "rejected": [{"row": it.row, "column": it.column, "error": it.cause} for it in problems],
    }
