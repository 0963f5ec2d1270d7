"""The ways in for a message: pasted or posted text, and files. Also linking one to its account afterwards."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from access.audit import audit
from access.models import User
from claims.values import parse_email
from gate.errors import Conflict, Refused, Unavailable
from gate.screen import admit_write
from knowledge.incoming import checked
from knowledge.messages.finding import find_message
from knowledge.messages.linking import Directory, find_account, people_of, person_named
from knowledge.messages.reading.drafts import MAX_CHARACTERS, NOTE, TRANSCRIPT, Draft, Voice
from knowledge.messages.reading.files import messages_in
from knowledge.messages.reading.mail import MAX_IN_MAILBOX
from knowledge.messages.reading.quoting import words_in
from knowledge.messages.storing import CLOCK_SLACK, MAX_TITLE_LENGTH, Erased, store
from knowledge.models import Message, Passage, Proposal

MAX_FILES = 50


@dataclass
class Upload:
    added: list[Message] = field(default_factory=list)
    repeated: list[Message] = field(default_factory=list)
    erased: int = 0
    problems: list[str] = field(default_factory=list)


def add_note(
    *, text: str, author: str, account: str | int | None, sent_at: datetime | None, title: str = "", by: User | None
) -> Message:
    """`author` is an e-mail address. Without one, the note is the user's own."""
    _check_past(sent_at)
    sender = Voice(address=parse_email(author)) if author else Voice(str(by or ""), by.email if by else "")
    words = words_in(checked(text, what="text", limit=MAX_CHARACTERS), sender)
    title = checked(title, what="title", limit=MAX_TITLE_LENGTH, required=False)
    draft = Draft(NOTE, title, words, sender, sent_at=sent_at)
    account_id = find_account(account).id if account else None
    return store(draft, directory=Directory([draft]), account_id=account_id, otherwise_at=timezone.now(), by=by).message


def add_files(
    *, files: Iterable[tuple[str, bytes]], account: str | int | None, held_at: datetime | None, by: User | None
) -> Upload:
    """Store what can be, and say what became of the rest. `held_at` dates transcripts, and e-mails without a date."""
    _check_past(held_at)
    upload, account_id = Upload(), find_account(account).id if account else None
    drafts = _read(files, upload)
    directory = Directory(draft for _, draft in drafts)
    for place, draft in drafts:
        try:
            if draft.kind == TRANSCRIPT and not held_at:
                raise Refused("A transcript has no date in it. Give the day of the call.")
            message, is_new = store(draft, directory=directory, account_id=account_id, otherwise_at=held_at, by=by)
            (upload.added if is_new else upload.repeated).append(message)
        except Erased:
            upload.erased += 1
        except Unavailable:
            raise
        except Refused as refusal:
            upload.problems.append(f"{place}: {refusal}")
    return upload


@transaction.atomic
def link_account(*, message_id: int, account: str | int, by: User) -> None:
    """Those who are known only by name are looked for again, among this account's people."""
    screen = admit_write()
    message, account_id = find_message(message_id, lock=True), find_account(account).id
    if Proposal.objects.filter(part__author__message=message, state=Proposal.State.ACCEPTED).exists():
        raise Conflict("Facts from this message have been accepted, so it cannot move to another account.")
    Message.objects.filter(id=message.id).update(account_id=account_id)
    Passage.objects.filter(message_id=message.id).update(account_id=account_id)
    people = people_of(account_id)
    for participant in message.participants.filter(address="").exclude(subject_id__in=screen.subjects):
        participant.subject_id = person_named(participant.name, people)
        participant.save(update_fields=["subject"])
        Passage.objects.filter(id__in=participant.passages).update(author_id=participant.subject_id)
    audit("message.linked", by=by, subject_id=account_id, message=message.id)


def _check_past(instant: datetime | None) -> None:
    if instant and instant > timezone.now() + CLOCK_SLACK:
        raise Refused("The date is in the future.")


def _read(files: Iterable[tuple[str, bytes]], upload: Upload) -> list[tuple[str, Draft]]:
    readers: list[tuple[str, Callable[[], Draft]]] = []
    for name, content in files:
        try:
            found = messages_in(name, content)
            readers += [(name if len(found) == 1 else f"{name}, e-mail {n}", read) for n, read in enumerate(found, 1)]
        except Refused as refusal:
            upload.problems.append(f"{name}: {refusal}")
    if len(readers) > MAX_IN_MAILBOX:
        raise Refused(f"These files hold {len(readers):,} messages. Add up to {MAX_IN_MAILBOX} at a time.")
    drafts = []
    for place, read in readers:
        try:
            drafts.append((place, read()))
        except Refused as refusal:
            upload.problems.append(f"{place}: {refusal}")
    return drafts
