"""The pages on which an admin shapes fields and says how far each source is trusted."""
