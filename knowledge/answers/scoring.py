"""How well a passage answers a question, from its words and its meaning. Pure.

The numbers were chosen on questions that are kept apart from those that measure them: see docs/knowledge.md.
"""

from itertools import pairwise
from typing import NamedTuple

WORDS_WEIGHT = 0.5  # against the cosine of the embeddings
TITLE_WEIGHT = 0.6  # A question that names a document means that document.
PHRASE_WEIGHT = 0.6
HEADING_COUNTS_AS = 2  # occurrences
LOWEST_SCORE = 0.35
LOWEST_BY_WORDS = 0.25
_SATURATION, _LENGTH_WEIGHT, _USUAL_LENGTH = 1.2, 0.5, 35  # BM25's k1, b and mean length
_SIDE_BY_SIDE = 2  # words apart


class Occurrences(NamedTuple):
    """Of one of the question's terms in one passage."""

    positions: list[int]
    in_text: int  # The others are in its title and headings.
    in_title: bool


def score(rarities: dict[str, float], found: dict[str, Occurrences], length: int, similarity: float | None) -> float:
    """Zero for a passage that is beside the point. `rarities` is in the question's order."""
    total = sum(rarities.values())
    shares = {term: rarity / total for term, rarity in rarities.items()}
    by_words = _bm25(shares, found, length) + PHRASE_WEIGHT * _phrases(shares, found)
    # Without an embedding its words stand in for its meaning, so that it can compete with those that have one.
    joint = WORDS_WEIGHT * by_words + (WORDS_WEIGHT * by_words if similarity is None else similarity)
    if joint < (LOWEST_BY_WORDS if similarity is None else LOWEST_SCORE):
        return 0
    in_title = sum(shares[term] for term, where in found.items() if where.in_title) / max(shares.values())
    return joint + TITLE_WEIGHT * min(in_title, 1)


def _bm25(shares: dict[str, float], found: dict[str, Occurrences], length: int) -> float:
    """Scaled so that a passage of the usual length with every term once scores 1."""
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length / _USUAL_LENGTH)
    times = {term: it.in_text + HEADING_COUNTS_AS * (len(it.positions) > it.in_text) for term, it in found.items()}
    return sum(shares[term] * count * (_SATURATION + 1) / (count + damping) for term, count in times.items())


def _phrases(shares: dict[str, float], found: dict[str, Occurrences]) -> float:
    """The share of the question that stands side by side in the passage too."""
    together: set[str] = set()
    for pair in pairwise(shares):
        if all(term in found for term in pair):
            first, second = (found[term].positions for term in pair)
            if any(0 < later - earlier <= _SIDE_BY_SIDE for earlier in first for later in second):
                together.update(pair)
    return sum(shares[term] for term in together)
