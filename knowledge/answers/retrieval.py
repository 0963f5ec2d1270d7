"""Finding the passages that answer a question, among those in force and known at a moment.

The date is a filter and not a weight: nothing outside it is a candidate. The nearest by meaning and the best by words
are then scored together. Both searches are exact, since an approximate index would lose matches to the filter.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from claims.reading import Moment
from gate.database import fetch
from gate.screen import Screen
from knowledge.answers.scoring import Occurrences, score
from knowledge.chunking import UNDER
from knowledge.embeddings import embed_question
from knowledge.sources import DOCUMENT, MESSAGE, PASSAGE
from knowledge.vectors import has_vectors

MAX_TERMS = 16
CANDIDATES = 40  # from each of the two searches
SUPPORT_WEIGHT = 0.15  # of the same document's next best passage
ANOTHER_ACCOUNTS = 0.85  # for a question about no account, the company's own documents come first

_HYPHENATED = re.compile(r"[^\W\d]+(?:-[^\W\d]+)+")
_KNOWN_AT = "coalesce(%(known_at)s::timestamptz, '9998-01-01Z')"
_IN_SCOPE = "(%(everywhere)s::boolean OR {} = ANY(%(subjects)s::bigint[]) OR {})"
_IN_FORCE = f"""
    SELECT passage.id, passage.wording_id, period.id AS period_id
    FROM knowledge_period period
    JOIN knowledge_document document ON document.id = period.document_id
    JOIN knowledge_passage passage ON passage.revision_id = period.revision_id
    WHERE period.valid_from <= %(at)s::timestamptz AND period.valid_to > %(at)s::timestamptz
      AND period.known_from <= {_KNOWN_AT} AND period.known_to > {_KNOWN_AT}
      AND document.status = 'active' AND document.id <> ALL(%(hidden_documents)s::bigint[])
      AND {_IN_SCOPE.format("document.account_id", "document.account_id IS NULL")}
    UNION ALL
    SELECT id, wording_id, NULL FROM knowledge_passage
    WHERE message_id IS NOT NULL AND said_at <= %(at)s::timestamptz AND recorded_at <= {_KNOWN_AT}
      AND message_id <> ALL(%(hidden_messages)s::bigint[]) AND id <> ALL(%(hidden_passages)s::bigint[])
      AND coalesce(author_id, 0) <> ALL(%(hidden_subjects)s::bigint[])
      AND {_IN_SCOPE.format("account_id", "author_id = ANY(%(subjects)s::bigint[])")}
"""
_NEAREST = f"""
    (SELECT live.id, live.period_id FROM live JOIN knowledge_embedding USING (wording_id)
     ORDER BY vector <#> %(vector)s::real[]::vector, live.id LIMIT {CANDIDATES}) UNION
"""
# OFFSET 0 keeps the planner from matching the wordings of every past version before it joins them.
_SEARCH = f"""
    WITH live AS MATERIALIZED ({_IN_FORCE}),
    matched AS MATERIALIZED (
        SELECT live.id, live.period_id, length(search) AS length, {{has}}
        FROM live, LATERAL (SELECT search FROM knowledge_wording WHERE id = live.wording_id OFFSET 0) wording
        WHERE search @@ %(any)s::tsquery),
    total AS MATERIALIZED (SELECT count(*) FROM live),
    rarity AS MATERIALIZED (SELECT ARRAY[{{rarities}}]::float8[] AS of_term FROM matched),
    found AS ({{nearest}} (
        SELECT id, period_id FROM matched, rarity ORDER BY {{weight}} DESC, length, id LIMIT {CANDIDATES}))
    SELECT passage.id, passage.position, wording.id, wording.context, wording.text, period.document_id, document.key,
           revision.id, revision.number, passage.message_id, passage.author_id,
           coalesce(document.account_id, passage.account_id), coalesce(period.valid_from, passage.said_at),
           period.valid_to, {{similarity}}, length(wording.search), (SELECT of_term FROM rarity),
           (SELECT jsonb_object_agg(lexeme, jsonb_build_array(
                positions, cardinality(array_positions(weights, 'D')),
                lexeme = ANY(tsvector_to_array(to_tsvector('english', split_part(wording.context, '{UNDER}', 1))))))
            FROM unnest(wording.search) WHERE lexeme = ANY(%(terms)s::text[]))
    FROM found JOIN knowledge_passage passage USING (id) JOIN knowledge_wording wording ON wording.id = wording_id
    LEFT JOIN knowledge_embedding embedding USING (wording_id)
    LEFT JOIN knowledge_period period ON period.id = found.period_id
    LEFT JOIN knowledge_revision revision ON revision.id = period.revision_id
    LEFT JOIN knowledge_document document ON document.id = period.document_id
"""


class Found(NamedTuple):
    passage_id: int
    position: int
    wording_id: int
    context: str
    text: str
    document_id: int | None
    key: str | None
    revision_id: int | None
    number: int | None
    message_id: int | None
    author_id: int | None
    account_id: int | None
    valid_from: datetime
    valid_to: datetime | None

    @property
    def owner(self) -> tuple[int | None, int | None]:
        return self.document_id, self.message_id


@dataclass(frozen=True)
class Results:
    ranked: list[tuple[float, Found]]  # best first; only those that are relevant at all
    by_meaning: bool
    unembedded: bool  # some of those found by words have no embedding yet


def terms_of(words: str) -> list[str]:
    """The stems of the words that carry meaning."""
    rows = fetch("SELECT lexeme FROM unnest(to_tsvector('english', %s::text)) ORDER BY positions[1]", [words])
    # A hyphenated word also comes as its parts, and would count three times.
    return [lexeme for (lexeme,) in rows if not _HYPHENATED.fullmatch(lexeme)][:MAX_TERMS]


def search(words: str, moment: Moment, screen: Screen, *, subject_ids: Collection[int] = ()) -> Results:
    """With subjects, only their documents and messages are searched beside the company's. `moment.at` is required."""
    if not (terms := terms_of(words)):
        return Results([], by_meaning=True, unembedded=False)
    vector = embed_question(words) if _has_embeddings() else None
    queries = ["'{}'".format(term.replace("\\", "\\\\").replace("'", "''")) for term in terms]
    params = {
        **moment._asdict(),
        **hidden_by(screen),
        **{f"term{index}": query for index, query in enumerate(queries)},
        **{"everywhere": not subject_ids, "subjects": list(subject_ids)},
        **{"any": " | ".join(queries), "terms": terms, "vector": vector},
    }
    scored, unembedded = [], False
    for *columns, similarity, length, rarities, counts in fetch(_sql(len(terms), vector), params, prepare=False):
        found = Found._make(columns)
        if screen.mentions(found.context) or screen.mentions(found.text):
            continue
        occurrences = {term: Occurrences(*where) for term, where in (counts or {}).items()}
        unembedded |= similarity is None
        if points := score(dict(zip(terms, rarities, strict=True)), occurrences, length, similarity):
            scored.append((points * (ANOTHER_ACCOUNTS if found.account_id and not subject_ids else 1), found))
    return Results(_with_support(scored), by_meaning=vector is not None, unembedded=unembedded)


def hidden_by(screen: Screen) -> dict[str, list[int]]:
    return {
        "hidden_documents": screen.hidden(DOCUMENT),
        "hidden_messages": screen.hidden(MESSAGE),
        "hidden_passages": screen.hidden(PASSAGE),
        "hidden_subjects": list(screen.subjects),
    }


def _has_embeddings() -> bool:
    return bool(fetch("SELECT 1 FROM knowledge_embedding LIMIT 1")) and has_vectors()


def _sql(term_count: int, vector: list[float] | None) -> str:
    terms = range(term_count)
    # A word that no passage has counts as if one had it, or it would outweigh all the others in a small collection.
    holders = "greatest(count(*) FILTER (WHERE has{}), 1)"
    return _SEARCH.format(
        has=", ".join(f"search @@ %(term{index})s::tsquery AS has{index}" for index in terms),
        rarities=", ".join(f"ln(((TABLE total) + 1) / ({holders.format(index)} + 0.5))" for index in terms),
        weight=" + ".join(f"has{index}::int * of_term[{index + 1}]" for index in terms),
        nearest=_NEAREST if vector else "",
        similarity="-(embedding.vector <#> %(vector)s::real[]::vector)" if vector else "NULL::float8",
    )


def _with_support(scored: list[tuple[float, Found]]) -> list[tuple[float, Found]]:
    """A document that deals with the matter in several places goes before one that mentions it in passing."""
    seen: Counter[object] = Counter()
    support = {}
    for points, found in sorted(scored, reverse=True):
        seen[found.owner] += 1
        if seen[found.owner] == 2:
            support[found.owner] = points
    supported = [(points + SUPPORT_WEIGHT * support.get(found.owner, 0), found) for points, found in scored]
    return sorted(supported, key=lambda pair: (-pair[0], pair[1].passage_id))
