"""What the reader should know about how an answer came about."""

from collections.abc import Iterator

from claims.reading import Moment
from knowledge.answers.answer import Citation
from knowledge.answers.dates import Dated, unread_date
from knowledge.answers.retrieval import Results
from knowledge.documents.reading import periods_known
from ui.dates import day

WORDS_ONLY = "Passages were searched by their words alone, because no embeddings are available."
PARTLY_EMBEDDED = "Some passages were searched by their words alone, because they are not embedded yet."
ENDED_MEANWHILE = "Something on this was in force on {}, but no longer by the end of that time. Ask about that day."


def date_notices(dated: Dated, asked: Moment, citations: list[Citation]) -> Iterator[str]:
    if asked.at:
        if dated.phrase:
            yield f"The date that you set was used, not “{dated.phrase}” from the question."
        return
    if unread := unread_date(dated):
        yield f"“{unread}” was not used as the date. To ask about it, set the date, or write it like “in March 2021”."
    if dated.first:
        replaced = periods_known(asked.known_at).filter(
            document__in=[one.document_id for one in citations if one.document_id], valid_to__gt=dated.first
        )
        changes = set(replaced.values_list("document_id", "valid_to"))
        changed = {one.title: one.valid_from for one in citations if (one.document_id, one.valid_from) in changes}
        for title, since in changed.items():
            yield f"{title} changed on {day(since)}, within the time you asked about. It read differently before."


def search_notices(results: Results) -> Iterator[str]:
    if not results.by_meaning:
        yield WORDS_ONLY
    elif results.unembedded:
        yield PARTLY_EMBEDDED
