"""A full export that has lost many of its rows or a whole column is more often broken than right."""

from imports.engine import memory
from imports.engine.comparison import by_subject
from imports.engine.memory import GONE
from imports.engine.spool import Spool, hash_range

_SHARE = 0.2
# Someone who imports a small file by hand can see what is in it.
_FEW = 20


def count_endings(spool: Spool, bins: range) -> tuple[int, int]:
    """Of the facts that the feed holds in these bins: how many the file would end, and how many there are."""
    job, side = spool.job, spool.job.sides[0]
    assert side.feed
    groups = by_subject(spool.entries(bins), 0)
    columns = [
        (job.predicates[column.name].id, column.position, column.convert) for column in job.plan.subjects[0].columns
    ]
    ending = held = 0
    for key_hash, digest, _, _, _, blank in memory.rows_between(side.feed, *hash_range(bins)).values():
        if digest == GONE:
            continue
        facts = len(side.predicates) - len(blank or ())
        held += facts
        if key_hash not in groups:
            ending += 0 if spool.unidentified else facts
        elif columns and (cells := groups[key_hash][0][4]) and not spool.blanks.isdisjoint(cells):
            said = {predicate for predicate, position, convert in columns if convert(cells[position]) is not None}
            ending += len(set(side.feed.predicates).difference(said, blank or ()))
    return ending, held


def too_many(ending: int, held: int, *, attended: bool) -> str:
    """Why the import must wait for a person, if it must."""
    if ending <= held * _SHARE or (attended and ending < _FEW):
        return ""
    return f"This full export would end {ending:,} of the {held:,} facts that its source holds, which is over a fifth."
