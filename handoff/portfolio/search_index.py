"""Keeps the search index level with the store, by following the time of each subject's latest write."""

import re
import time
from collections.abc import Collection, Iterator
from itertools import count, islice

from django.db import transaction

from claims.built_in import BuiltIn
from claims.known_time import pin_known_time
from gate.database import fetch
from gate.personal_data import Item, Target
from gate.screen import current_screen
from gate.terms import plain
from handoff.portfolio.models import SearchProgress, SearchWord

SEARCHED = (BuiltIn.NAME, BuiltIn.EMAIL, BuiltIn.DOMAIN)
LONGEST_WORD = 60
MOST_WORDS = 2_000
_APART = 16_383  # the last place in a tsvector
_BATCH = 2_000
_SMALL_BACKLOG = 300
_SECONDS_A_TURN = 10
_WORD = re.compile(r"[^\W_]+")
_UNSPACED = re.compile("[\u0e00-\u0eff\u2e80-\u9fff]")

_BEHIND = """
    SELECT id, stamped_at FROM claims_subject WHERE (stamped_at, id) > (
        coalesce((SELECT stamped_at FROM handoff_searchprogress), '-infinity'),
        coalesce((SELECT last_id FROM handoff_searchprogress), 0))
    ORDER BY stamped_at, id LIMIT %s::integer
"""
_TEXTS = f"""
    SELECT id, kind, key, coalesce(names, '{{}}'), coalesce(addresses, '{{}}') FROM claims_subject subject, LATERAL (
        SELECT array_agg(DISTINCT fact) FILTER (WHERE predicate_id = {BuiltIn.NAME}) AS names,
               array_agg(DISTINCT fact) FILTER (WHERE predicate_id <> {BuiltIn.NAME}) AS addresses
        FROM claims_belief
        WHERE subject_id = subject.id AND predicate_id IN ({", ".join(map(str, SEARCHED))}) AND value <> '') texts
    WHERE id = ANY(%s::bigint[])
"""
_ENTER = """
    INSERT INTO handoff_searchentry AS old (subject_id, kind, words)
    SELECT id, kind, words::tsvector
    FROM unnest(%s::bigint[], %s::text[], %s::text[]) new (id, kind, words)
    ON CONFLICT (subject_id) DO UPDATE SET words = excluded.words WHERE old.words <> excluded.words
"""
_LEARN = "INSERT INTO handoff_searchword SELECT unnest(%s::text[]) ON CONFLICT DO NOTHING"
_STILL_THERE = """
    SELECT id FROM claims_subject WHERE id = ANY(%(ids)s::bigint[])
    UNION SELECT subject_id FROM handoff_searchentry WHERE subject_id = ANY(%(ids)s::bigint[])
"""
_DROP = "DELETE FROM handoff_searchentry WHERE subject_id = ANY(%s::bigint[]) RETURNING tsvector_to_array(words)"
_UNLEARN = """
    DELETE FROM handoff_searchword WHERE word IN (
        SELECT old FROM unnest(%s::text[]) old WHERE NOT EXISTS (
            SELECT FROM handoff_searchentry
            WHERE kind IN ('account', 'person') AND words @@ quote_literal(old)::tsquery))
"""


def words_of(text: str) -> list[str]:
    return [word[:LONGEST_WORD] for word in _WORD.findall(plain(text))]


def catch_up() -> None:
    """A worker's turn. It is short, so that other tasks get theirs after a large import."""
    until = time.monotonic() + _SECONDS_A_TURN
    while _index_batch() and time.monotonic() < until:
        pass


def catch_up_if_near() -> bool:
    """Index a few fresh subjects at once, so that a search needs no worker. False where too many are waiting."""
    waiting = len(fetch(_BEHIND, [_SMALL_BACKLOG]))
    if 0 < waiting < _SMALL_BACKLOG:
        _index_batch()
    return waiting < _SMALL_BACKLOG


def entries_in_reach(target: Target) -> list[Item]:
    """The person, and others who lose a value: indexed or not, since an entry may be written before the purge."""
    return [Item(id, id) for (id,) in fetch(_STILL_THERE, {"ids": list(target.subjects | target.touched_subjects)})]


def index_again(target: Target, items: list[Item]) -> None:
    """After the purge of the store: make these entries from what is left, and drop the words that nobody has now."""
    _hold_progress()
    subject_ids = [item.id for item in items]
    old_words = {word for (words,) in fetch(_DROP, [subject_ids]) for word in words}
    _enter(subject_ids)
    fetch(_UNLEARN, [list(old_words)], prepare=False)
    # A whole name in one word goes even if a namesake has it, since the list of words cannot say whose it is.
    SearchWord.objects.filter(word__in=["".join(words_of(term.text)) for term in target.search.terms]).delete()


@transaction.atomic
def _index_batch() -> bool:
    """Returns whether more is waiting. Progress stops short of any open write, whose subjects cannot be seen yet."""
    progress = _hold_progress()
    still_until = pin_known_time()
    behind = fetch(_BEHIND, [_BATCH])
    _enter([subject_id for subject_id, _ in behind])
    settled = [row for row in behind if row[1] <= still_until]
    if settled:
        progress.last_id, progress.stamped_at = settled[-1]
        progress.save()
    return len(settled) == _BATCH


def _hold_progress() -> SearchProgress:
    """Beliefs are read only under this lock, so nothing read before a purge can be written after it."""
    return SearchProgress.objects.select_for_update().get_or_create(id=True)[0]


def _enter(subject_ids: Collection[int]) -> None:
    entries = []
    vocabulary: set[str] = set()
    for subject_id, kind, key, names, addresses in fetch(_TEXTS, [list(subject_ids)]):
        placed = list(islice(_placed_words(names, [key.partition(":")[2], *addresses]), MOST_WORDS))
        entries.append((subject_id, kind, " ".join(f"'{word}':{place}" for word, place in placed)))
        vocabulary.update(word for word, _ in placed if word.isalpha() and len(word) > 2)
    if entries:
        screen = current_screen()
        fetch(_ENTER, list(map(list, zip(*entries, strict=True))))
        fetch(_LEARN, [sorted(word for word in vocabulary if screen.is_clear or not screen.mentions(word))])


def _placed_words(names: list[str], others: list[str]) -> Iterator[tuple[str, int]]:
    """Only the words of one name stand side by side, so an erasure's sweep reads no name into another's entry."""
    places = count(1)
    for name in names:
        yield from zip(words_of(name), places, strict=False)
        next(places)
    yield from ((word, _APART) for word in words_of(" ".join(others)))
    # Scripts without spaces have no word starts, so any place in them counts as one.
    for word in filter(_UNSPACED.search, words_of(" ".join(names))):
        yield from ((word[start:], _APART) for start in range(1, len(word)))
