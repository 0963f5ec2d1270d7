"""Stores outside the database that an erasure also reaches. docs/outside-stores.md is their manual."""
