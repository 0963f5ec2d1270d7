"""Being forgotten: requests, reach, purge, scrub, verification, receipts and restore."""
