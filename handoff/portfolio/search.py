"""Finds accounts and people by name, former name, address or key, typos and all.

The index proposes candidates. Each is then judged on its own facts, read through the gate, so a word that the index
still has but the store no longer shows finds nobody.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache
from string import ascii_lowercase
from typing import NamedTuple

from django.utils import timezone

from claims.built_in import BuiltIn
from claims.reading import FACT_COLUMNS, Fact, through_gate
from claims.resolution.types import FOREVER, Standing
from claims.values import SUBJECT_KINDS
from gate.database import fetch
from gate.errors import Refused
from gate.screen import current_screen
from gate.spelling import fold_text
from handoff.portfolio.criteria import TEXT_KEY
from handoff.portfolio.search_index import SEARCHED, catch_up_if_near, words_of
from handoff.record.labels import shown_names

LONGEST_QUERY = 200
_MOST_WORDS = 8
_CANDIDATES = 40  # of each kind, from each way of looking
_NEAR_ENOUGH = 0.72
_WEIGHTS = {"": 1.0, "Key": 0.85, "E-mail": 0.85, "Domain": 0.9, "Former name": 0.9}

# Trigrams find long words with several slips, but miss a single slip in a short one: those are tried one by one.
_MEANT = """
    SELECT array(SELECT word FROM handoff_searchword WHERE word = ANY(string_to_array(slips, ' ')) LIMIT 30) || array(
        SELECT word FROM handoff_searchword WHERE length(typed) > 5 AND word %% typed ORDER BY word <-> typed LIMIT 8)
    FROM unnest(%s::text[], %s::text[]) WITH ORDINALITY asked (typed, slips, place) ORDER BY place
"""
# MATERIALIZED hides the limit from the planner, which would otherwise bet on meeting matches early in a scan.
_BY_WORDS = f"""(
    WITH found AS MATERIALIZED (
        SELECT subject_id FROM handoff_searchentry WHERE kind = '{{kind}}' AND words @@ %({{way}})s::tsquery)
    SELECT subject_id FROM found LIMIT {_CANDIDATES})"""
# These two read the store itself, so they find a subject that the index has not reached yet.
_BY_KEY = "(SELECT id FROM claims_subject WHERE key = ANY(%(keys)s::text[]))"
_BY_NAME = f"""(
    SELECT subject_id FROM claims_belief belief
    WHERE predicate_id = {BuiltIn.NAME} AND standing <= {Standing.CONTESTED} AND known_to > '9998-01-01Z'
      AND {TEXT_KEY} >= %(name)s::text AND {TEXT_KEY} < %(name)s::text || chr(1114111)
    ORDER BY {TEXT_KEY} LIMIT {_CANDIDATES})"""
_CANDIDATE_KEYS = """
    SELECT subject.id, subject.key, head.id, head.key, head.kind
    FROM claims_subject subject JOIN claims_subject head ON head.id = coalesce(subject.merged_into_id, subject.id)
    WHERE subject.id = ANY(array({found})) AND head.kind = ANY(%(kinds)s::text[])
      AND (SELECT true FROM claims_belief WHERE subject_id = head.id AND known_to = %(forever)s
           UNION ALL SELECT true FROM claims_belief
           WHERE starts_with(fact, 'REF:') AND fact = 'REF:' || head.id AND known_to = %(forever)s LIMIT 1)
"""
_EVER_CALLED = f"""
    SELECT found.* FROM unnest(%s::bigint[]) wanted (id), LATERAL (
        SELECT {FACT_COLUMNS} FROM claims_belief belief
        WHERE subject_id = wanted.id AND predicate_id IN ({", ".join(map(str, SEARCHED))})
          AND known_to = %s AND standing <= {Standing.OUTRANKED} OFFSET 0) found
"""


class Hit(NamedTuple):
    id: int  # a head
    key: str
    kind: str
    name: str
    found_by: str  # "Former name", "E-mail", "Domain" or "Key"; empty for the name that it has now
    matched: str


class Found(NamedTuple):
    hits: list[Hit]  # best first
    is_thorough: bool = True  # False just after a large import: only whole keys and the starts of names are sure


def search(*, text: str, kind: str | None = None, limit: int = 20) -> Found:
    if len(text) > LONGEST_QUERY:
        raise Refused(f"A search has at most {LONGEST_QUERY} characters.")
    if kind not in (None, *SUBJECT_KINDS):
        raise Refused(f"A search is of one of these kinds: {', '.join(SUBJECT_KINDS)}.")
    text = text.strip()
    stated, _, rest = text.partition(":")
    words = words_of(rest if stated in SUBJECT_KINDS and rest else text)[:_MOST_WORDS]
    if not text:
        return Found([])
    is_thorough = catch_up_if_near()
    screen = current_screen()
    candidates = [row for row in _candidates(text, words, kind) if screen.subjects.isdisjoint((row[0], row[2]))]
    heads = {head: (screen.redact(key, head), kind) for _, _, head, key, kind in candidates}
    texts = [(head, "Key", key) for id, key, head, _, _ in candidates if not screen.mentions(key, id)]
    facts = through_gate(screen, list(map(Fact._make, fetch(_EVER_CALLED, [list(heads), FOREVER]))))
    texts += [(fact.subject_id, _role(fact), fact.value) for fact in facts]
    best = _best_matches(text, words, texts)[:limit]
    names = shown_names([head for head, _, _ in best])
    return Found([Hit(head, *heads[head], names[head], *how) for head, *how in best if head in names], is_thorough)


def _candidates(text: str, words: list[str], kind: str | None) -> list[tuple[int, str, int, str, str]]:
    kinds = [kind] if kind else list(SUBJECT_KINDS)
    ways = _queries([word for word in words if len(word) > 1 or not word.isascii()])
    found = [_BY_KEY, _BY_NAME, *(_BY_WORDS.format(kind=kind, way=way) for kind in kinds for way in ways)]
    keys = [text, *(f"{kind}:{text}" for kind in kinds)]
    params = {"keys": keys, "name": fold_text(text)[:100], "kinds": kinds, "forever": FOREVER, **ways}
    return fetch(_CANDIDATE_KEYS.format(found=" UNION ALL ".join(found)), params)


def _queries(words: list[str]) -> dict[str, str]:
    """Three tsqueries, each looser than the last. Words hold only letters and digits, so they need no escaping."""
    if not words:
        return {}
    meant = fetch(_MEANT, [words, [" ".join(_slips(word)) for word in words]])
    loose = [
        " | ".join([f"'{word}':*", *(f"'{other}'" for other in others)])
        for word, (others,) in zip(words, meant, strict=True)
    ]
    return {
        "whole": " & ".join(f"'{word}'" for word in words),
        "begun": " & ".join(f"'{word}':*" for word in words),
        "meant": " & ".join(f"({choices})" for choices in loose),
    }


def _slips(word: str) -> Iterator[str]:
    """Every word that is one swapped, missing, extra or wrong letter away."""
    if len(word) < 3 or not word.isalpha():
        return
    cuts = [(word[:place], word[place:]) for place in range(len(word) + 1)]
    yield from (left + right[1::-1] + right[2:] for left, right in cuts if len(right) > 1)
    yield from (left + right[1:] for left, right in cuts if right)
    yield from (left + letter + right[skip:] for left, right in cuts for letter in ascii_lowercase for skip in (0, 1))


def _role(fact: Fact) -> str:
    if fact.predicate_id != BuiltIn.NAME:
        return "E-mail" if fact.predicate_id == BuiltIn.EMAIL else "Domain"
    holds = fact.standing <= Standing.CONTESTED and fact.valid_from <= timezone.now() < fact.valid_to
    return "" if holds else "Former name"


def _best_matches(text: str, words: list[str], texts: list[tuple[int, str, str]]) -> list[tuple[int, str, str]]:
    """Each head's best text, best first. Every typed word must match one of its words; fewer others is better."""
    likeness, folded = cache(_likeness), fold_text(text)
    scored = []
    for head, role, written in texts:
        bare = written.partition(":")[2] if role == "Key" else written
        theirs = words_of(bare)[:50]
        if text in (written, bare) or (role != "Key" and folded == fold_text(written)):
            score = 2.0
        elif words and theirs and all(fits := [max(likeness(word, it) for it in theirs) for word in words]):
            starts_alike = theirs[0][0] == words[0][0]
            score = sum(fits) / len(fits) + 0.05 * min(len(words) / len(theirs), 1) + 0.03 * starts_alike
        else:
            continue
        scored.append((-score * _WEIGHTS[role], written, head, role))
    best: dict[int, tuple[int, str, str]] = {}
    for _, written, head, role in sorted(scored):
        best.setdefault(head, (head, role, written))
    return list(best.values())


def _likeness(typed: str, word: str) -> float:
    if word.startswith(typed):
        return 1.0 if word == typed else 0.85 + 0.1 * len(typed) / len(word)
    if typed in word and not word.isascii():
        return 0.8
    if len(typed) < 3 or not typed.isalpha():
        return 0
    matcher = SequenceMatcher(None, typed, word)
    if matcher.real_quick_ratio() < _NEAR_ENOUGH or (letters := matcher.quick_ratio()) < _NEAR_ENOUGH:
        return 0
    ratio = (letters + matcher.ratio()) / 2  # the first ignores order, so two swapped letters cost less
    return 0.75 * ratio if ratio >= _NEAR_ENOUGH else 0
