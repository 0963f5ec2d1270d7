"""A brief of one account as of any date: the dossier, and what the receiver of a handoff reads."""
