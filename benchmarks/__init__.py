"""Timings. Nothing here is a test, and nothing in the product imports it."""
