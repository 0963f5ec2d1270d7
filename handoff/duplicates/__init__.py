"""Likely duplicates, and merging two records by hand."""
