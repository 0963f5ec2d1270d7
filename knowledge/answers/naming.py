"""The accounts and people that a question names."""

import re

from claims.built_in import BuiltIn
from claims.resolution.types import Standing
from claims.subjects import head_id
from gate.database import fetch
from gate.screen import Screen
from gate.spelling import fold_text

MOST_SUBJECTS = 3
_LONGEST_NAME = 5  # words
_MOST_WORDS = 60
_WORD = re.compile(r"\w+(?:[&.:@-]\w+|['’](?!s\b)\w+)*|&")
_LEGAL_FORMS = ("corp", "corporation", "inc", "ltd", "llc", "gmbh", "plc", "co", "ag", "group")

# Any name that it ever had. The conditions are those of the index on listed facts.
_NAMED = f"""
    SELECT wanted.index, found.*
    FROM unnest(%s::text[], %s::text[]) WITH ORDINALITY wanted (low, high, index), LATERAL (
        SELECT DISTINCT subject_id, fact, value FROM claims_belief
        WHERE predicate_id = {BuiltIn.NAME} AND standing <= {Standing.CONTESTED} AND known_to > now()
          AND left(fact, 100) COLLATE "C" BETWEEN wanted.low AND wanted.high ORDER BY fact LIMIT 20) found
"""
_KEYED = "SELECT key, coalesce(merged_into_id, id) FROM claims_subject WHERE key = ANY(%s::text[])"


def subjects_named(question: str, screen: Screen) -> list[int]:
    """By a whole name, with or without its legal form; by key; or by the first word of just one name."""
    words = _WORD.findall(question)[:_MOST_WORDS]
    spans = [(start, start + size) for size in range(_LONGEST_NAME, 0, -1) for start in range(len(words) - size + 1)]
    phrases = [fold_text(" ".join(words[start:end])) for start, end in spans]
    beginning: dict[str, set[tuple[int, str]]] = {}
    # "/" is the first character after the space, comma and full stop that may follow a word.
    for index, subject_id, fact, value in fetch(_NAMED, [phrases, [f"{phrase}/" for phrase in phrases]]):
        if screen.shows_value(subject_id, BuiltIn.NAME, fact, value):
            beginning.setdefault(phrases[index - 1], set()).add((subject_id, fact))
    keyed = dict(fetch(_KEYED, [[key for word in words for key in (word, f"account:{word.lower()}")]]))
    named: list[int] = []
    used: set[int] = set()
    for (start, end), phrase in zip(spans, phrases, strict=True):
        candidates = beginning.get(phrase, set())
        ids = {id for id, name in candidates if _is_whole(phrase, name)}
        if not ids and end - start == 1:
            word = words[start]
            ids = {keyed[word]} if word in keyed else set()
            # Any first word has a capital, so that alone does not make it a name.
            is_proper = word[0].isupper() and (start or question.startswith((f"{word}'s", f"{word}’s")))
            if is_proper and len(word) > 2 and not ids:
                ids = {id for id, _ in candidates} or set(filter(None, [keyed.get(f"account:{phrase}")]))
                ids = ids if len(ids) == 1 else set()
        if ids and used.isdisjoint(range(start, end)):
            used.update(range(start, end))
            named += sorted(ids)
    heads = dict.fromkeys(head_id(id, None) for id in named[:MOST_SUBJECTS])
    return [id for id in heads if id not in screen.subjects]


def _is_whole(phrase: str, name: str) -> bool:
    return name.removeprefix(phrase).strip(" ,.") in ("", *_LEGAL_FORMS)
