"""The embedded stack: PostgreSQL, the broker, and the processes that `claimbook up` keeps running."""
