"""Where imports keep personal data, for the erasure's purge and verification."""

from gate.personal_data import Impersonal, Personal
from imports.models import Clue, Import, ImportBatch, ImportProblem, OwnerAlias, Pair

DECLARED = [
    Personal(Import, label="Records of imports", redact=["name", "mapping", "message"]),
    Personal(
        ImportProblem, label="Rejected import rows", delete_on_mention=["key", "cells"], redact=["column", "cause"]
    ),
    Personal(Clue, label="Clues for matching", subject="subject_id", delete_on_mention=["value"]),
    Personal(Pair, label="Possible duplicates", subject="first_id"),
    Personal(Pair, label="Possible duplicates", subject="second_id"),
    Impersonal(ImportBatch, "Counts."),
    Personal(OwnerAlias, label="Names of account owners", delete_on_mention=["alias"]),
]
