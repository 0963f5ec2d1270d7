from collections.abc import Iterator

from claims.forgetting import forget_history, history_in_reach, removed_facts
from claims.models import (
    Belief,
    Claim,
    Decision,
    Feed,
    FeedRow,
    Membership,
    Predicate,
    Reassertion,
    Sighting,
    Source,
    Subject,
)
from claims.sources import TEAM_SOURCE
from gate.personal_data import Custom, Item, OwnRecords, Personal, Target, Unresolved

_HISTORY = "History of their facts"


def _sources_named_after(target: Target) -> list[Item]:
    return [
        Item(id, None, name) for id, name in Source.objects.values_list("id", "name") if target.search.mentions(name)
    ]


def _rename_sources(target: Target, items: list[Item]) -> None:
    for source in Source.objects.filter(id__in=[item.id for item in items]).select_for_update():
        Source.objects.filter(id=source.id).update(name=f"{target.search.redact(source.name)} {source.id}")


def _source_systems(target: Target) -> Iterator[str]:
    claims = Claim.objects.filter(subject_id__in=target.subjects | target.touched_subjects)
    stated = claims.values_list("id", "source_id")
    sources = Source.objects.filter(id__in={source for id, source in stated if id in target.removed_claims})
    for source in sources.exclude(name=TEAM_SOURCE):  # our own forms
        yield f"The source “{source.name}” sent some of this data and may still hold it."


DECLARED = [
    Custom(
        [Claim, Decision, Belief],
        label="Facts and decisions in other records",
        reach=history_in_reach,
        remove=forget_history,
        bury=removed_facts,
        order=10,
    ),
    Personal(Claim, label="Their facts", subject="subject_id", order=20),
    Personal(Decision, label="Decisions on their facts", subject="subject_id", order=20),
    Personal(Belief, label=_HISTORY, subject="subject_id", order=20),
    Personal(Sighting, label=_HISTORY, subject="subject_id", redact=["record"], order=20),
    Personal(Reassertion, label=_HISTORY, subject="subject_id", order=20),
    Personal(FeedRow, label=_HISTORY, subject="subject_id", order=20),
    Personal(Membership, label=_HISTORY, subject="member_id", order=20),
    Personal(Membership, label=_HISTORY, subject="head_id", order=20),
    Personal(Subject, label="Their record and its keys", subject="id", order=90),
    Custom([Source], label="Names of sources", reach=_sources_named_after, remove=_rename_sources),
    OwnRecords(Predicate, "A field", ["name", "label"]),
    Personal(Predicate, label="Allowed values of fields", redact=["allowed"]),
    OwnRecords(Feed, "The keys of an import", ["prefix"]),
    Unresolved(_source_systems),
]
