"""Django looks for an app's models here. Each is defined beside the code that uses it."""

from handoff.actions.models import ActionMark
from handoff.contests.models import WaitingSettlement
from handoff.handoffs.models import CarriedContest, ChecklistItem, HandedAccount, Handoff
from handoff.portfolio.models import SearchEntry, SearchProgress, SearchWord

__all__ = [
    "ActionMark",
    "CarriedContest",
    "ChecklistItem",
    "HandedAccount",
    "Handoff",
    "SearchEntry",
    "SearchProgress",
    "SearchWord",
    "WaitingSettlement",
]
