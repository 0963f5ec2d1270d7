"""Next best actions. They are worked out from the facts on each read; only what people did with them is stored."""
