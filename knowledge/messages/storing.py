"""Storing a message: once, without erased people, linked and searchable, in one transaction."""

import json
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from access.audit import audit
from access.models import User
from claims.known_time import announce_write
from gate.errors import Conflict, Refused
from gate.keys import keyed_hash
from gate.queueing import queue_task
from gate.screen import Screen, admit_write
from gate.tombstones import Kind, buried, buried_by, count_refusals
from knowledge.incoming import checked, without_the_erased
from knowledge.messages.linking import Directory, people_of, person_named
from knowledge.messages.reading.drafts import MAX_CHARACTERS, NOTE, TRANSCRIPT, Draft, Voice
from knowledge.models import Message, Part, Participant
from knowledge.passages import index_message

SOURCE = "Messages"  # of accepted claims, and of refusals
EXTRACT = "knowledge.messages.tasks.extract"
MAX_TITLE_LENGTH = 200
MAX_PARTICIPANTS = 300
MAX_PARTS = 5_000
CLOCK_SLACK = timedelta(minutes=10)


class Erased(Conflict):
    def __init__(self) -> None:
        super().__init__("This message or its author is blocked or was erased, so it cannot be stored.")


class Stored(NamedTuple):
    message: Message
    is_new: bool


def store(
    draft: Draft, *, directory: Directory, account_id: int | None, otherwise_at: datetime | None, by: User | None
) -> Stored:
    """`otherwise_at` dates a message that has no date of its own."""
    _check(draft)
    digest = _digest(draft, account_id)
    with transaction.atomic():
        screen = admit_write()
        if not _refuses(screen, draft, digest, directory):
            return _store(screen, draft, digest, directory, account_id, otherwise_at, by)
    raise Erased  # outside the transaction, so that its count is kept


def digest_of_words(text: str) -> str:
    """Quoting changes only the white space."""
    return keyed_hash("words", "".join(text.split()))


def _check(draft: Draft) -> None:
    everything = "".join(words.text for words in draft.words)
    checked(everything, what="text", limit=MAX_CHARACTERS, required=not draft.title)
    if len(draft.words) > MAX_PARTS or len(draft.voices) > MAX_PARTICIPANTS:
        raise Refused(f"A message has at most {MAX_PARTICIPANTS} people and quotations, and {MAX_PARTS:,} turns.")
    for text in (draft.title, *(voice.name + voice.address for voice in draft.voices)):
        checked(text, what="subject or a name", limit=MAX_CHARACTERS, required=False)


def _digest(draft: Draft, account_id: int | None) -> str:
    """By content, since a Message-ID may be missing or reused. A transcript's name and date are the uploader's."""
    said = [(words.voice.address or words.voice.name, "".join(words.text.split())) for words in draft.words]
    envelope: list[object] = []
    if draft.kind != TRANSCRIPT:
        addresses = sorted(voice.address for voice in draft.voices)
        envelope = [draft.title, addresses, draft.sent_at and draft.sent_at.timestamp()]
    return keyed_hash("message", json.dumps([said, envelope, account_id if draft.kind == NOTE else None]))


def _refuses(screen: Screen, draft: Draft, digest: str, directory: Directory) -> bool:
    sender = draft.sender or Voice()
    requests = [*buried_by(Kind.MESSAGE, [digest]).values(), *buried_by(Kind.EMAIL, [sender.address]).values()]
    blocked = _is_blocked(screen, sender, directory.people.get(sender.address))
    if refused := bool(requests) or blocked:
        count_refusals({SOURCE: 1}, next(iter(requests), None))
    return refused


def _is_blocked(screen: Screen, voice: Voice, person_id: int | None) -> bool:
    return (
        person_id in screen.subjects
        or screen.mentions(voice.address, person_id)
        or (person_id is None and screen.mentions(voice.name))
    )


def _store(
    screen: Screen,
    draft: Draft,
    digest: str,
    directory: Directory,
    account_id: int | None,
    otherwise_at: datetime | None,
    by: User | None,
) -> Stored:
    now = announce_write()
    own_date = draft.sent_at if draft.sent_at and draft.sent_at < timezone.now() + CLOCK_SLACK else None
    sent_at = min(own_date or otherwise_at or now, now)
    [title] = without_the_erased(screen, " ".join(draft.title.split()))
    message, is_new = Message.objects.get_or_create(
        digest=digest,
        defaults={
            "kind": draft.kind,
            "title": title if len(title) <= MAX_TITLE_LENGTH else title[:MAX_TITLE_LENGTH].rsplit(" ", 1)[0],
            "account_id": account_id or directory.account_of(draft, sent_at),
            "sent_at": sent_at,
            "dated": bool(own_date or otherwise_at),
            "part_count": len(draft.words),
            "recorded_at": now,
            "user": by,
        },
    )
    if is_new:
        _store_parts(screen, message, draft, _participants(screen, message, draft, directory))
        queue_task(EXTRACT)
        audit("message.added", by=by, subject_id=message.account_id, message=message.id)
    return Stored(message, is_new)


def _participants(screen: Screen, message: Message, draft: Draft, directory: Directory) -> dict[Voice, Participant]:
    """Everyone who is neither blocked nor erased."""
    voices, known = draft.voices, {}
    people = people_of(message.account_id) if any(voice.name and not voice.address for voice in voices) else {}
    erased = buried(Kind.EMAIL, (voice.address for voice in voices))
    for voice, name in zip(voices, without_the_erased(screen, *(voice.name for voice in voices)), strict=True):
        person_id = directory.people.get(voice.address) if voice.address else person_named(voice.name, people)
        if voice.address not in erased and not _is_blocked(screen, voice, person_id):
            known[voice] = Participant(
                message=message,
                role=_role(voice, draft),
                subject_id=person_id,
                name=name,
                address=voice.address,
                said_at=_said_at(voice, message),
            )
    Participant.objects.bulk_create(known.values())
    return known


def _role(voice: Voice, draft: Draft) -> str:
    if voice.quoted:
        return Participant.Role.QUOTED
    if draft.kind == TRANSCRIPT:
        return Participant.Role.SPEAKER
    return Participant.Role.SENDER if voice is draft.sender else Participant.Role.RECIPIENT


def _said_at(voice: Voice, message: Message) -> datetime | None:
    if voice.quoted:
        return voice.said_at and min(voice.said_at, message.sent_at)
    return message.sent_at if message.dated else None


def _store_parts(screen: Screen, message: Message, draft: Draft, participants: dict[Voice, Participant]) -> None:
    digests = [digest_of_words(words.text) for words in draft.words]
    erased = buried(Kind.MESSAGE, digests)
    texts = without_the_erased(screen, *(words.text for words in draft.words))
    parts = Part.objects.bulk_create(
        Part(author=participants[words.voice], position=position, text=text, digest=digest)
        for position, (words, text, digest) in enumerate(zip(draft.words, texts, digests, strict=True))
        if words.voice in participants and not (words.voice.quoted and digest in erased)
    )
    written: dict[Participant, list[str]] = {}
    for part in parts:
        written.setdefault(part.author, []).append(part.text)
    for author, own in written.items():
        author.passages = index_message(
            message_id=message.id,
            title=_cited_as(message, author),
            text="\n\n".join(own),
            account_id=message.account_id,
            author_id=author.subject_id,
            said_at=author.said_at or message.sent_at,
            recorded_at=message.recorded_at,
        )
    Participant.objects.bulk_update(written, ["passages"])


def _cited_as(message: Message, author: Participant) -> str:
    who = {
        Participant.Role.QUOTED.value: f"{author.label}, quoted",
        Participant.Role.SPEAKER.value: f"{author.label}, in a call",
    }.get(author.role, f"{message.get_kind_display()} from {author.label}")
    return f"{who}: {message.title}" if message.title else who
