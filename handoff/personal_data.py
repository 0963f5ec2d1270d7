from gate.personal_data import Custom, Impersonal
from handoff.portfolio.models import SearchEntry, SearchProgress, SearchWord
from handoff.portfolio.search_index import entries_in_reach, index_again

DECLARED = [
    Custom([SearchEntry, SearchWord], label="The search index", reach=entries_in_reach, remove=index_again, order=95),
    Impersonal(SearchProgress, "How far the search index has got."),
]
