"""Whether a word for an account's health is good or bad."""

_TONES = {
    "ok": {"green", "good", "healthy", "great", "excellent"},
    "warning": {"yellow", "amber", "orange", "average", "fair", "neutral", "concerning"},
    "failed": {"red", "poor", "bad", "at risk", "at-risk", "critical", "unhealthy"},
}


def tone_of(health: str | None) -> str:
    return next((tone for tone, words in _TONES.items() if health in words), "")
