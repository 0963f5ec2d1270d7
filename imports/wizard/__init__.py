"""The pages that take an upload through its mapping, its details and a preview to an import."""
