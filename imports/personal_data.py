"""Where imports keep personal data, for the erasure's purge and verification."""

from claims.forgetting import IMPORT
from gate.personal_data import Custom, Impersonal, Item, Personal, StoredFiles, Target
from imports.models import (
    Clue,
    Draft,
    Import,
    ImportBatch,
    ImportProblem,
    OwnerAlias,
    Pair,
    SavedMapping,
    Sync,
    TakenFile,
)
from imports.upload_text import forget_files, text_of
from imports.uploads import FOLDER

_RECORDS, _UPLOADS = "Records of imports", "Uploads that wait to be imported"


def _removed_imports(target: Target) -> list[Item]:
    return [Item(id) for id in target.ids(IMPORT)]


def _files_of_removed_imports(target: Target) -> list[str]:
    return list(Import.objects.filter(id__in=target.ids(IMPORT)).exclude(file="").values_list("file", flat=True))


def _mark_removed(target: Target, items: list[Item]) -> None:
    Import.objects.filter(id__in=[item.id for item in items]).update(state=Import.State.REMOVED)


DECLARED = [
    Personal(Import, label=_RECORDS, redact=["name", "mapping", "message"]),
    Personal(
        ImportProblem,
        label="Rejected import rows",
        thing=(IMPORT, "run_id"),
        delete_on_mention=["key", "cells"],
        redact=["column", "cause"],
    ),
    Custom([Import], label=_RECORDS, reach=_removed_imports, remove=_mark_removed),
    StoredFiles(FOLDER, decode=text_of, belonging=_files_of_removed_imports, forget=forget_files, label=_UPLOADS),
    Personal(Draft, label=_UPLOADS, delete_on_mention=["preview"], redact=["source", "name", "mapping", "notes"]),
    Personal(SavedMapping, label="Saved mappings", redact=["header", "toml"]),
    Personal(Sync, label="Settings of syncs", redact=["location", "pattern", "error"]),
    Impersonal(TakenFile, "Keyed hashes."),
    Personal(
        Clue,
        label="Clues for matching",
        subject="subject_id",
        thing=(IMPORT, "run_id"),
        delete_on_mention=["value"],
        order=5,
    ),
    Personal(Pair, label="Possible duplicates", subject="first_id", order=5),
    Personal(Pair, label="Possible duplicates", subject="second_id", order=5),
    Impersonal(ImportBatch, "Counts."),
    Personal(OwnerAlias, label="Names of account owners", delete_on_mention=["alias"]),
]
