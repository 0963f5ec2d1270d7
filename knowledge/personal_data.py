from django.db.models import Q

from gate.personal_data import Belongings, Custom, Impersonal, Personal, Removable, Unresolved
from gate.tombstones import Kind
from knowledge import forgetting
from knowledge.documents.publishing import tombstone_text
from knowledge.messages import personal_data as messages
from knowledge.models import (
    CachedAnswer,
    Conversation,
    Dispatch,
    Document,
    Embedding,
    Ending,
    Passage,
    Period,
    Revision,
    Switches,
    Turn,
    Wording,
)
from knowledge.sources import DOCUMENT

_PASSAGES = "Passages of documents and messages, with their search vectors and embeddings"
_DETAILS = "Titles, keys and reasons of documents"


def _references() -> list[tuple[int, str]]:
    active = Document.objects.filter(status=Document.Status.ACTIVE)
    return [(id, str(uid)) for id, uid in active.values_list("id", "uid")]


def _title(document_id: int) -> str:
    latest = Revision.objects.filter(document_id=document_id).order_by("number").last()
    return latest.title if latest else f"Document {document_id}"


def _remains(document_id: int) -> int:
    """Wordings cannot say whose they were, so any that nothing uses counts against every removal."""
    left = [
        Document.objects.filter(~Q(status=Document.Status.REMOVED), id=document_id),
        *(model.objects.filter(document_id=document_id) for model in (Revision, Ending, Period)),
        *(model.objects.filter(documents__contains=[document_id]) for model in (Turn, CachedAnswer)),
        Wording.objects.filter(passages__isnull=True),
    ]
    return sum(rows.count() for rows in left)


def _versions(document_id: int) -> Belongings:
    versions = Revision.objects.filter(document_id=document_id).values_list("document__key", "digest")
    return Belongings(tombstones={Kind.RECORD: [tombstone_text(key, digest) for key, digest in versions]})


DECLARED = [
    *messages.DECLARED,
    Impersonal(Switches, "Flags and a number of days."),
    Impersonal(Period, "Ids and times."),
    Impersonal(Dispatch, "Ids, times and the model's host."),
    Custom(
        [Document, Revision],
        label="Versions of the document, with their passages and embeddings",
        reach=forgetting.removed_documents,
        remove=forgetting.remove_documents,
    ),
    Custom(
        [Passage],
        label=_PASSAGES,
        reach=forgetting.passages_of_messages,
        remove=forgetting.remove_passages_of_messages,
    ),
    Custom([Wording, Embedding], label=_PASSAGES, reach=forgetting.wordings_naming, remove=forgetting.redact_wordings),
    Custom([Passage], label=_PASSAGES, reach=forgetting.seams_naming, remove=forgetting.close_seams),
    Custom([Document], label=_DETAILS, reach=forgetting.keys_naming, remove=forgetting.replace_keys),
    Personal(Revision, label=_DETAILS, redact=["title", "reason"]),
    Personal(Ending, label=_DETAILS, redact=["reason"]),
    Custom([Turn], label="Turns of conversations", reach=forgetting.affected_turns, remove=forgetting.withdraw_turns),
    Personal(Conversation, label="Conversations about them", subject="subject_id"),
    Custom(
        [CachedAnswer],
        label="Cached answers",
        reach=forgetting.affected_cached_answers,
        remove=forgetting.delete_cached_answers,
    ),
    Unresolved(forgetting.sent_to_models),
    Removable(
        kind=DOCUMENT,
        label="Document",
        references=_references,
        describe=_title,
        remains=_remains,
        belongings=_versions,
    ),
]
