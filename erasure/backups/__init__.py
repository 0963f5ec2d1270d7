"""Backups, restores and the mirror of the ledger. docs/backups.md is their manual."""
