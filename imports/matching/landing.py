"""After an import, merges its subjects into those that other sources brought, where nothing else is plausible.

Another system's id always counts. An address or a domain counts only if exactly two records have it and no source
knows both, since a source that keeps two records apart has its reasons. The rest is left to a person.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from access.audit import audit
from claims.admission import erased_among
from claims.merging import NewReference, merge_pairs, unmerge_subject
from claims.models import Claim, Membership, Subject
from claims.writing import open_write
from gate.screen import current_screen
from imports.matching.evidence import shared_addresses
from imports.matching.pairs import kept_apart
from imports.models import Clue, Import, Pair

_PAIRS_A_WRITE = 1_000
# Several people may answer one of these.
_ROLE_ADDRESSES = frozenset(
    "accounting accounts admin billing contact finance hello help info invoices it legal mail office "  # noqa: SIM905
    "procurement sales security support team".split()
)

Match = tuple[int, int, str]  # the duplicate, what it goes into, and what they share


def land(run: Import) -> int:
    """Returns how many of the import's subjects joined another. It can be run again after it was cut short."""
    kinds = set(Clue.objects.filter(run_id=run.id).values_list("kind", flat=True).distinct())
    if "key" in kinds:
        _merge(run, _by_key(run))
    if kinds - {"key"}:
        _merge(run, _by_address(run))
    return Pair.objects.filter(run_id=run.id, state=Pair.State.MATCHED).count()


def part_again(run: Import) -> None:
    """Undo an import's merges, and forget its clues."""
    for pair in Pair.objects.filter(run_id=run.id, state=Pair.State.MATCHED).order_by("-id"):
        both = (pair.first_id, pair.second_id)
        joined = Membership.objects.filter(member__in=both, head__in=both).select_related("member", "head").last()
        together = joined and joined.member.merged_into_id == (joined.head.merged_into_id or joined.head_id)
        if joined and together and joined.member_id not in current_screen().subjects:
            unmerge_subject(member_id=joined.member_id, by=run.by)
        pair.delete()
    Clue.objects.filter(run_id=run.id).delete()


def _by_key(run: Import) -> Iterator[Match]:
    """A key that nobody has brought yet is made, so that its rows land here when they come."""
    clues = Clue.objects.filter(run_id=run.id, kind="key").values_list("subject_id", "value").iterator()
    while chunk := list(islice(clues, _PAIRS_A_WRITE)):
        with open_write() as write:
            keys = {key for _, key in chunk if not write.screen.mentions(key)}
            write.lock(keys=keys - erased_among(keys).keys())
        for subject_id, key in chunk:
            if other := write.by_key.get(key):
                yield (other.id, subject_id, "key") if other.id in write.created else (subject_id, other.id, "key")


def _by_address(run: Import) -> Iterator[Match]:
    own = set(Clue.objects.filter(run_id=run.id).values_list("kind", "value").iterator())
    candidates = [shared for shared in shared_addresses() if len(shared.heads) == 2 and shared[:2] in own]
    heads = {head for shared in candidates for head in shared.heads}
    people = set(Subject.objects.filter(id__in=heads, kind="person").values_list("id", flat=True))
    sources = _sources_of(heads)
    for kind, value, (older, newer) in candidates:
        impersonal = older in people and (kind == "domain" or value.partition("@")[0] in _ROLE_ADDRESSES)
        if not impersonal and sources[older].isdisjoint(sources[newer]):
            sources[older] |= sources[newer]
            sources[newer] = sources[older]
            yield newer, older, kind


def _sources_of(heads: set[int]) -> dict[int, set[int]]:
    head_of = {head: head for head in heads}
    head_of |= dict(Subject.objects.filter(merged_into__in=heads).values_list("id", "merged_into_id"))
    sources: dict[int, set[int]] = {head: set() for head in heads}
    for subject_id, source_id in Claim.objects.filter(subject__in=head_of).values_list("subject", "source").distinct():
        sources[head_of[subject_id]].add(source_id)
    return sources


def _merge(run: Import, matches: Iterator[Match]) -> None:
    chunk = list(islice(matches, _PAIRS_A_WRITE))
    while chunk:
        with suppress(NewReference):  # as from a file of people that is being imported at the same time
            _merge_in_one_write(run, chunk)
            chunk = list(islice(matches, _PAIRS_A_WRITE))


def _merge_in_one_write(run: Import, matches: list[Match]) -> None:
    with open_write() as write:
        shared = {match[:2]: match[2] for match in matches}
        alive = Subject.objects.filter(id__in=set(chain(*shared))).values_list("id", flat=True)
        allowed, apart = set(alive) - write.screen.subjects, kept_apart(shared)
        wanted = [pair for pair in shared if allowed.issuperset(pair) and pair not in apart]
        if not (merged := merge_pairs(write, wanted, by=run.by)):
            return
        matched = {"state": Pair.State.MATCHED, "run_id": run.id}
        pairs = [
            Pair(first_id=min(pair), second_id=max(pair), shared=shared.get(pair, ""), **matched) for pair in merged
        ]
        Pair.objects.bulk_create(
            pairs, update_conflicts=True, unique_fields=["first", "second"], update_fields=["state", "run_id"]
        )
        audit("import.subjects_matched", by=run.by, run=run.id, merged=len(merged))
