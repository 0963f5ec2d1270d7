"""One account or person: its facts, what is unsure, why, and what people can do about it."""
