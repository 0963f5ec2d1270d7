"""Answers from the facts and passages that held on a date."""
