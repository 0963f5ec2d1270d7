"""The pages of sources: how fresh each is, what it has sent, and what to fix in it."""
