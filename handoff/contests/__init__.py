"""The inbox of contests across accounts, and settling many at once."""
