"""The agent's day: portfolio, account page, handoffs, dossier and next actions."""
