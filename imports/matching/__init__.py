"""One customer, many systems: merges what is surely the same after an import, and suggests the rest."""
