"""Proposing facts from what a message says."""
