"""Which value holds when: pure functions over one slot, without Django or a clock."""

from .answer import resolve
from .explanation import ends_again, explain
from .repetition import repeats
from .types import (
    ALWAYS,
    CERTAIN,
    DEFAULT_CONFIDENCE,
    DEFAULT_EPSILON,
    FOREVER,
    REMOVED,
    Action,
    Claim,
    Closure,
    Decision,
    Ending,
    Hidden,
    Period,
    Repeat,
    Rule,
    RunView,
    Standing,
)

__all__ = [
    "ALWAYS",
    "CERTAIN",
    "DEFAULT_CONFIDENCE",
    "DEFAULT_EPSILON",
    "FOREVER",
    "REMOVED",
    "Action",
    "Claim",
    "Closure",
    "Decision",
    "Ending",
    "Hidden",
    "Period",
    "Repeat",
    "Rule",
    "RunView",
    "Standing",
    "ends_again",
    "explain",
    "repeats",
    "resolve",
]
