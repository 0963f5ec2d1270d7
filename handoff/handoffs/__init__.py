"""Handing accounts to a colleague. A handoff stores the time it was made and no facts: they are read as known then."""
