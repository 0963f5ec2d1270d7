"""What may be read or written now: blocks, tombstones, keys, the ledger, and declarations of personal data."""
