from imports.models.mappings import Draft, SavedMapping
from imports.models.matches import Clue, Pair
from imports.models.runs import Import, ImportBatch, ImportProblem, OwnerAlias
from imports.models.syncs import Sync, TakenFile

__all__ = [
    "Clue",
    "Draft",
    "Import",
    "ImportBatch",
    "ImportProblem",
    "OwnerAlias",
    "Pair",
    "SavedMapping",
    "Sync",
    "TakenFile",
]
