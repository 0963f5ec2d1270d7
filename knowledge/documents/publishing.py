"""Adding versions and ending documents.

An ingestion has two halves. `prepare_version` notes the document's generation, and may take long. `publish` is one
transaction, which stores the version only if nothing was taken out of the document in between.
"""

import json
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction

from access.audit import audit
from access.models import User
from claims.intake import MAX_REASON_LENGTH
from claims.known_time import TICK, announce_write
from claims.models import ACCOUNT
from claims.resolution.types import FOREVER
from claims.subjects import find_subject, head_id
from gate.errors import Conflict, NotFound, Refused
from gate.keys import keyed_hash
from gate.screen import Screen, admit_write
from gate.tombstones import Kind, buried
from knowledge.chunking import cut_into_pieces
from knowledge.documents.formats import MAX_CHARACTERS, read_sent_text
from knowledge.documents.markup import Extracted
from knowledge.documents.periods import Span, Step, spans_in_force
from knowledge.documents.reading import find_document, is_readable
from knowledge.incoming import checked, without_the_erased
from knowledge.models import Document, Ending, Period, Revision
from knowledge.passages import keep_wordings, store_passages

MAX_KEY_LENGTH = MAX_TITLE_LENGTH = 200
MAX_VERSIONS = 2_000
MAX_PASSAGES = 10_000  # of one version


@dataclass(frozen=True, kw_only=True)
class Draft:
    key: str
    title: str
    text: str
    valid_from: datetime
    account_id: int | None
    reason: str
    seen: tuple[int, int] | None  # the document's id and generation when the ingestion began; None for a new one


def add_version(*, text: str, format: str = "markdown", by: User | None, **details: Any) -> Revision:
    """Both halves at once, for a text. The details are those of `prepare_version`."""
    return publish(prepare_version(read=lambda: read_sent_text(text, format), **details), by=by)


def prepare_version(
    *,
    key: str | None,
    title: str,
    read: Callable[[], Extracted],
    valid_from: datetime,
    account: str | int | None = None,
    reason: str = "",
) -> Draft:
    """Without a key it is a new document. Without a title it has the one that its text states."""
    key = str(uuid.uuid4()) if key is None else checked(key, what="key", limit=MAX_KEY_LENGTH)
    seen = Document.objects.filter(key=key).values_list("id", "generation").first()
    subject = None if account is None else find_subject(account)
    if subject and subject.kind != ACCOUNT:
        raise Refused("A document belongs to the company or to an account, not to a person.")
    found = read()
    return Draft(
        key=key,
        title=checked(" ".join(title.split()) or found.title[:MAX_TITLE_LENGTH], what="title", limit=MAX_TITLE_LENGTH),
        text=checked(found.text, what="text", limit=MAX_CHARACTERS),
        valid_from=valid_from,
        account_id=subject.id if subject else None,
        reason=_checked_reason(reason),
        seen=seen,
    )


@transaction.atomic
def publish(draft: Draft, *, by: User | None) -> Revision:
    """The version can be found by its words as soon as this commits. Sent again unchanged, it adds nothing."""
    screen, now = admit_write(), announce_write()
    keep_wordings()
    digest = keyed_hash("version", json.dumps([draft.title, draft.text]))
    new = {"account_id": draft.account_id, "changed_at": now - TICK}
    document, _ = Document.objects.select_for_update().get_or_create(key=draft.key, defaults=new)
    check_registry(draft, document, digest, screen)
    if draft.account_id and draft.account_id != (document.account_id and head_id(document.account_id, None)):
        raise Conflict("This key belongs to a document of the company or of another account.")
    same = document.revisions.filter(valid_from=draft.valid_from).order_by("number").last()
    if same and same.digest == digest and same.periods.filter(known_to=FOREVER).exists():  # no ending cancelled it
        return same
    if (count := document.revisions.count()) >= MAX_VERSIONS:
        raise Conflict(f"A document can have at most {MAX_VERSIONS:,} versions.")
    key, title, text, reason = without_the_erased(screen, draft.key, draft.title, draft.text, draft.reason)
    if key != draft.key:
        raise Refused("The key names someone whose data may not be stored. Choose another.")
    if len(pieces := cut_into_pieces(title, text)) > MAX_PASSAGES:
        raise Refused(f"The text has more than {MAX_PASSAGES:,} sections. Split it into several documents.")
    with _changing(document, now) as known_at:
        revision = document.revisions.create(
            number=count + 1,
            title=title,
            valid_from=draft.valid_from,
            digest=digest,
            recorded_at=known_at,
            user=by,
            reason=reason,
        )
        store_passages(pieces, revision=revision)
    audit("document.version_added", by=by, subject_id=document.account_id, document=document.id, version=count + 1)
    return revision


def check_registry(draft: Draft, document: Document, digest: str, screen: Screen) -> None:
    """The guard against an ingestion that commits late, or is replayed."""
    if not is_readable(document, screen):
        raise Conflict("This document is being removed, so it takes no new version.")
    if draft.seen not in (None, (document.id, document.generation)):
        raise Conflict("The document was removed or redacted while this version was being read. Nothing was stored.")
    if buried(Kind.RECORD, [tombstone_text(draft.key, digest)]):
        raise Conflict("This version was removed, and cannot be added again.")


def tombstone_text(key: str, digest: str) -> str:
    return json.dumps({"document": key, "version": digest})


@transaction.atomic
def end_document(*, document: str | int, at: datetime, by: User | None, reason: str = "") -> Ending:
    """It is no longer in force from `at`, and stays readable for earlier dates."""
    screen, now = admit_write(), announce_write()
    found = _locked(document)
    if not found.periods.filter(known_to=FOREVER, valid_to__gt=at).exists():
        if same := found.endings.filter(at=at, undone_at=None).first():
            return same
        raise Conflict("The document has already ended by that date.")
    [reason] = without_the_erased(screen, _checked_reason(reason))
    with _changing(found, now) as known_at:
        ending = found.endings.create(at=at, recorded_at=known_at, user=by, reason=reason)
    audit("document.ended", by=by, subject_id=found.account_id, document=found.id, at=at)
    return ending


@transaction.atomic
def undo_ending(*, document_id: int, ending_id: int, by: User | None) -> None:
    admit_write()
    now = announce_write()
    document = _locked(document_id)
    with _changing(document, now) as known_at:
        if not document.endings.filter(id=ending_id, undone_at=None).update(undone_at=known_at):
            raise NotFound("There is no such ending, or it is already undone.")
    audit("document.ending_undone", by=by, subject_id=document.account_id, document=document.id, ending=ending_id)


def _locked(key_or_id: str | int) -> Document:
    return Document.objects.select_for_update().get(id=find_document(key_or_id).id)


def _checked_reason(reason: str) -> str:
    return checked(reason, what="reason", limit=MAX_REASON_LENGTH, required=False)


@contextmanager
def _changing(document: Document, now: datetime) -> Iterator[datetime]:
    """Give the write its known time, and afterwards bring the locked document's periods up to date."""
    document.changed_at = known_at = max(now, document.changed_at + TICK)
    yield known_at
    document.save(update_fields=["changed_at"])
    steps = [Step(*row) for row in document.revisions.values_list("recorded_at", "valid_from", "id")]
    steps += [Step(*row, None) for row in document.endings.filter(undone_at=None).values_list("recorded_at", "at")]
    wanted = spans_in_force(steps)
    rows = document.periods.filter(known_to=FOREVER).values_list("id", *Span._fields)
    stored = {Span(*span): id for id, *span in rows}
    Period.objects.filter(id__in=[stored[span] for span in stored.keys() - wanted]).update(known_to=known_at)
    Period.objects.bulk_create(
        Period(document=document, known_from=known_at, **span._asdict()) for span in wanted - stored.keys()
    )
