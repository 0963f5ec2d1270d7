"""E-mail, transcripts and notes, and the facts that are proposed from them."""
