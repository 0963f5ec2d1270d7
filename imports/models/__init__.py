from imports.models.matches import Clue, Pair
from imports.models.runs import Import, ImportBatch, ImportProblem, OwnerAlias

__all__ = ["Clue", "Import", "ImportBatch", "ImportProblem", "OwnerAlias", "Pair"]
