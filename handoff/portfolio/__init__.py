"""Across all accounts and people: lists, totals, charts, search and exports."""
