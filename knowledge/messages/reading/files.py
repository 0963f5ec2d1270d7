"""An uploaded file as the messages in it."""

from codecs import BOM_UTF8
from collections.abc import Callable
from functools import partial
from pathlib import PurePath

from gate.errors import Refused
from knowledge.documents.formats import decoded
from knowledge.messages.reading.drafts import Draft
from knowledge.messages.reading.mail import emails_in, read_email
from knowledge.messages.reading.transcripts import read_transcript

MAX_FILE_BYTES = 25 << 20


def messages_in(name: str, content: bytes) -> list[Callable[[], Draft]]:
    """A reader for each, so that one damaged e-mail does not hold its mailbox back."""
    if len(content) > MAX_FILE_BYTES:
        raise Refused(f"It is larger than {MAX_FILE_BYTES >> 20} MB.")
    path, content = PurePath(name), content.removeprefix(BOM_UTF8).lstrip()
    if path.suffix.lower() == ".vtt":
        return [partial(read_transcript, decoded(content), path.stem.replace("_", " "))]
    if path.suffix.lower() == ".eml":
        return [partial(read_email, content)]
    if content.startswith(b"From "):  # Thunderbird and Apple Mail give a mailbox no suffix.
        return [partial(read_email, email) for email in emails_in(content)]
    raise Refused("It is not an e-mail (.eml), a mailbox (mbox) or a transcript (.vtt).")
