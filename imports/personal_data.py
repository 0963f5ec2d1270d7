"""Where imports keep personal data, for the erasure's purge and verification."""

from gate.personal_data import Impersonal, Personal
from imports.models import Clue, Import, ImportBatch, ImportProblem, OwnerAlias

DECLARED = [
    Personal(Import, label="Records of imports", redact=["name", "mapping", "message"]),
    Personal(
        ImportProblem, label="Rejected import rows", delete_on_mention=["key", "cells"], redact=["column", "cause"]
    ),
    Personal(Clue, label="Hashes for matching", subject="subject_id"),
    Impersonal(ImportBatch, "Counts."),
    Personal(OwnerAlias, label="Names of account owners", delete_on_mention=["alias"]),
]
