"""An import's page: its progress, counts and bad rows, and the decisions about it."""
