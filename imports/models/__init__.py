from imports.models.runs import Clue, Import, ImportBatch, ImportProblem, OwnerAlias

__all__ = ["Clue", "Import", "ImportBatch", "ImportProblem", "OwnerAlias"]
