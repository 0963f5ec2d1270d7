"""Feeds a source on a schedule, from a folder or an S3 prefix."""
