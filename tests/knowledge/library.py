"""Short ways to add documents and messages, to ask, and to remove."""

from django.db import transaction
from django.utils import timezone

from claims.reading import Moment
from erasure.approval import approve
from erasure.document_removal import file_document_removal
from knowledge.answers.asking import ask
from knowledge.documents.publishing import add_version
from knowledge.passages import index_message
from tests.facts import when

VIOLET = "DEMO violet return window: goods come back within 17 days."
AMBER = "DEMO amber return window: goods come back within 18 days."


def add(key, text, valid_from="2020-01-01", *, title=None, **details):
    return add_version(key=key, title=title or key.title(), text=text, valid_from=when(valid_from), by=None, **details)


def add_message(message_id, text, *, account=None, author=None, sent="2024-05-01"):
    ids = {"account_id": account and account.id, "author_id": author and author.id}
    with transaction.atomic():
        index_message(
            message_id=message_id, title="A note", text=text, said_at=when(sent), recorded_at=timezone.now(), **ids
        )


def asked(question, at=None, known_at=None, *, by=None, **details):
    return ask(question=question, moment=Moment(when(at), when(known_at)), by=by, **details)


def cited(question, at=None, known_at=None, **details):
    return [(one.document, one.revision) for one in asked(question, at, known_at, **details).citations]


def blocked(key, officer):
    """File and approve a document's removal as the only officer."""
    return approve(request_id=file_document_removal(document=key, by=officer).id, by=officer)
