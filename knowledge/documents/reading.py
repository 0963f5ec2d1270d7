"""Reading documents through the gate, on both time axes."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from claims.known_time import await_known
from claims.reading import Moment
from claims.resolution.types import FOREVER
from gate.errors import NotFound
from gate.screen import Screen, current_screen
from knowledge.incoming import checked
from knowledge.models import Document, Ending, Period, Revision
from knowledge.passages import joined
from knowledge.sources import DOCUMENT

NO_SUCH_DOCUMENT = "There is no such document."


@dataclass(frozen=True)
class Version:
    revision: Revision  # with its title and reason as the gate shows them
    period: Period | None  # None where a later version of the same date, or an ending, took its place

    @property
    def valid_to(self) -> datetime | None:
        return self.period.valid_to if self.period and self.period.valid_to != FOREVER else None

    def holds(self, at: datetime) -> bool:
        return bool(self.period and self.period.valid_from <= at < self.period.valid_to)


@dataclass(frozen=True)
class History:
    document: Document
    versions: list[Version]  # by date
    endings: list[Ending]

    def in_force(self, at: datetime) -> Version | None:
        return next((version for version in self.versions if version.holds(at)), None)

    def numbered(self, number: str | int) -> Version:
        for version in self.versions:
            if str(version.revision.number) == str(number):
                return version
        raise NotFound("The document has no such version.")

    def before(self, version: Version) -> Version | None:
        index = self.versions.index(version)
        return self.versions[index - 1] if index else None


def is_readable(document: Document, screen: Screen) -> bool:
    return document.status == Document.Status.ACTIVE and not screen.hides(DOCUMENT, document.id)


def find_document(key_or_id: str | int) -> Document:
    """Unknown, blocked and removed documents are all not found."""
    screen = current_screen()
    lookup = Q(id=key_or_id) if isinstance(key_or_id, int) else Q(key=checked(key_or_id, what="key", limit=1000))
    document = Document.objects.filter(lookup).first()
    if document is None or not is_readable(document, screen):
        raise NotFound(NO_SUCH_DOCUMENT)
    return document


def history_of(document_id: int, known_at: datetime | None = None) -> History:
    document, screen = find_document(document_id), current_screen()
    periods = {period.revision_id: period for period in periods_known(known_at).filter(document=document)}
    known = Q(recorded_at__lte=known_at) if known_at else Q()
    revisions = list(document.revisions.filter(known).select_related("user").order_by("valid_from", "number"))
    standing = Q(undone_at=None) | (Q(undone_at__gt=known_at) if known_at else Q())
    endings = list(document.endings.filter(known, standing).select_related("user").order_by("at"))
    for revision in revisions:
        revision.title = screen.redact(revision.title)
    for entry in (*revisions, *endings):
        entry.reason = screen.redact(entry.reason)
    return History(document, [Version(revision, periods.get(revision.id)) for revision in revisions], endings)


def sections_of(revision: Revision) -> list[tuple[list[int], str]]:
    """A version's text in whole paragraphs, each with the positions of its passages. Find its document first."""
    screen, sections, waiting = current_screen(), [], []
    rows = list(revision.passages.order_by("position").values_list("position", "wording__text", "joint"))
    for row in rows:
        waiting.append(row)
        if row[2] == "\n\n" or row is rows[-1]:
            sections.append(([row[0] for row in waiting], screen.redact(joined(row[1:] for row in waiting))))
            waiting = []
    return sections


def text_of(revision: Revision) -> str:
    return "\n\n".join(text for _, text in sections_of(revision))


def list_documents(moment: Moment, *, words: str = "", account_ids: list[int] | None = None) -> QuerySet[Any]:
    """Each has its latest `title`, its count of `versions`, and the `number` and start (`since`) of that in force."""
    screen = current_screen()
    at = moment.at or moment.known_at or timezone.now()
    periods = periods_known(moment.known_at).filter(document=OuterRef("id"))
    in_force = periods.filter(valid_from__lte=at, valid_to__gt=at)
    revisions = Revision.objects.filter(document=OuterRef("id"), recorded_at__lte=moment.known_at or FOREVER)
    documents = Document.objects.filter(status=Document.Status.ACTIVE).exclude(id__in=screen.hidden(DOCUMENT))
    if account_ids is not None:
        documents = documents.filter(account_id__in=account_ids)
    listed = documents.annotate(
        title=Subquery(revisions.order_by("-valid_from", "-number").values("title")[:1]),
        versions=Subquery(revisions.values("document").annotate(count=Count("id")).values("count")),
        number=Subquery(in_force.values("revision__number")[:1]),
        since=Subquery(in_force.values("valid_from")[:1]),
        starts=Subquery(periods.filter(valid_from__gt=at).order_by("valid_from").values("valid_from")[:1]),
        ended=Subquery(periods.filter(valid_to__lte=at).order_by("-valid_to").values("valid_to")[:1]),
    )
    words = screen.redact(checked(words, what="search", limit=200, required=False))
    return listed.filter(Q(title__icontains=words) | Q(key=words), versions__gt=0).order_by("title", "id")


def periods_known(known_at: datetime | None) -> QuerySet[Period]:
    if known_at is None:
        return Period.objects.filter(known_to=FOREVER)
    await_known(known_at)
    return Period.objects.filter(known_from__lte=known_at, known_to__gt=known_at)
