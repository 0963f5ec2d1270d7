from gate.personal_data import Custom, Impersonal, Personal, Unresolved
from handoff.actions.models import ActionMark
from handoff.contests.models import WaitingSettlement
from handoff.exported import exports_naming
from handoff.handoffs.models import CarriedContest, ChecklistItem, HandedAccount, Handoff
from handoff.portfolio.models import SearchEntry, SearchProgress, SearchWord
from handoff.portfolio.search_index import entries_in_reach, index_again

DECLARED = [
    Custom([SearchEntry, SearchWord], label="The search index", reach=entries_in_reach, remove=index_again, order=95),
    Impersonal(SearchProgress, "How far the search index has got."),
    Impersonal(WaitingSettlement, "Ids and times, until a worker has settled the contests."),
    Personal(Handoff, label="Handoff notes", redact=["top_things", "closing_note"]),
    Personal(ChecklistItem, label="Handoff notes", redact=["text"]),
    # These hold only ids, but go with an account that a removed import had created.
    Personal(HandedAccount, label="Accounts in handoffs", subject="subject_id"),
    Personal(CarriedContest, label="Accounts in handoffs", subject="subject_id"),
    Personal(ActionMark, label="Marks on next actions", subject="subject_id"),
    Unresolved(exports_naming),
]
