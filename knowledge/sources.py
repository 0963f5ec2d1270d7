"""What a derived text was made from, and whether the gate still lets it be used."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

from claims.models import Claim, Subject
from gate.screen import Screen, fact_id
from knowledge.models import Document, Passage, Sourced, Wording

DOCUMENT, MESSAGE, PASSAGE = "document", "message", "passage"  # the kinds of removable things


@dataclass(frozen=True)
class Sources:
    documents: frozenset[int] = frozenset()
    revisions: frozenset[int] = frozenset()
    messages: frozenset[int] = frozenset()
    wordings: frozenset[int] = frozenset()
    claims: frozenset[int] = frozenset()
    subjects: frozenset[int] = frozenset()

    @classmethod
    def of(cls, **ids: Iterable[int | None]) -> "Sources":
        """`Sources.of(messages=[7], subjects=[account_id, None])`"""
        return cls(**{name: frozenset(id for id in listed if id is not None) for name, listed in ids.items()})

    @classmethod
    def recorded_in(cls, row: Sourced) -> "Sources":
        return cls.of(**{field.name: getattr(row, field.name) for field in fields(cls)})

    def __or__(self, other: "Sources") -> "Sources":
        return Sources(**{name: ids | getattr(other, name) for name, ids in vars(self).items()})

    def as_columns(self) -> dict[str, list[int]]:
        return {name: sorted(ids) for name, ids in vars(self).items()}


def withheld_among(screen: Screen, candidates: Iterable[Sources]) -> Sources:
    """Those of the sources that are blocked, removed or redacted, in a fixed number of queries."""
    used = Sources()
    for sources in candidates:
        used |= sources
    documents = Document.objects.filter(id__in=used.documents, status=Document.Status.ACTIVE)
    wordings = Wording.objects.filter(id__in=used.wordings).values_list("id", "context", "text")
    subjects = Subject.objects.filter(id__in=used.subjects)
    hidden = Passage.objects.filter(id__in=screen.hidden(PASSAGE)).values_list("wording_id", flat=True)
    readable = {id for id, *texts in wordings if not any(map(screen.mentions, texts))}.difference(hidden)
    return Sources.of(
        documents=[*used.documents.difference(documents.values_list("id", flat=True)), *screen.hidden(DOCUMENT)],
        messages=screen.hidden(MESSAGE),
        wordings=used.wordings - readable,
        claims=[*screen.claims, *_claims_of_blocked_values(screen)],
        subjects=[*used.subjects.difference(subjects.values_list("id", flat=True)), *screen.subjects],
    )


def passes(screen: Screen, sources: Sources, texts: Iterable[str], withheld: Sources | None = None) -> bool:
    """Whether these texts may be shown or sent on. For many rows, work out `withheld` once."""
    withheld = withheld or withheld_among(screen, [sources])
    untouched = all(ids.isdisjoint(getattr(withheld, name)) for name, ids in vars(sources).items())
    return untouched and not any(map(screen.mentions, texts))


def _claims_of_blocked_values(screen: Screen) -> list[int]:
    claims = Claim.objects.filter(subject_id__in={subject_id for subject_id, _, _ in screen.facts})
    stated = claims.values_list("id", "subject_id", "predicate_id", "fact")
    return [id for id, *slot, fact in stated if fact and (*slot, fact_id(fact)) in screen.facts]
