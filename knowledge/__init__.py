"""Text: versioned documents, messages, extraction, retrieval and answers."""
