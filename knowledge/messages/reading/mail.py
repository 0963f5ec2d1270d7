"""E-mail, alone or in an mbox. Attachments are not read, except those that are e-mails themselves."""

import mailbox
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.errors import MessageError
from email.message import EmailMessage
from tempfile import NamedTemporaryFile
from typing import Any

from gate.errors import Refused
from gate.spelling import fold_email
from knowledge.documents.formats import decoded
from knowledge.incoming import checked
from knowledge.messages.reading.drafts import EMAIL, MAX_CHARACTERS, Draft, Voice, Words
from knowledge.messages.reading.quoting import marked_text_of, words_in

MAX_IN_MAILBOX = 500
MAX_RECIPIENTS = 100
MAX_HTML_CHARACTERS = 2_000_000
MAX_HEADER_CHARACTERS = 20_000
MAX_ATTACHED = 20

_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)


def emails_in(mbox: bytes) -> list[bytes]:
    with NamedTemporaryFile() as file:  # The library reads only from a path.
        file.write(_plain_lines(mbox))
        file.flush()
        with closing(mailbox.mbox(file.name)) as box:
            if len(box) > MAX_IN_MAILBOX:
                raise Refused(f"It holds {len(box):,} e-mails. Split it into mailboxes of up to {MAX_IN_MAILBOX}.")
            return [_ESCAPED_FROM.sub(rb"\1", box.get_bytes(key)) for key in box.iterkeys()]


def read_email(content: bytes) -> Draft:
    try:
        mail = message_from_bytes(_plain_lines(content), policy=policy.default)
        if not (senders := _voices(mail, "from")):
            raise Refused("It has no From line with a sender, so it is not an e-mail.")
        words = words_in(_body(mail), senders[0])
        for number, attached in enumerate(_attached(mail)):
            if number == MAX_ATTACHED:
                raise Refused(f"It has more than {MAX_ATTACHED} e-mails attached.")
            words += _forwarded(attached)
        recipients = [*_voices(mail, "to"), *_voices(mail, "cc")][:MAX_RECIPIENTS]
        return Draft(EMAIL, _text(_header(mail, "subject") or ""), words, senders[0], recipients, _date(mail))
    except (MessageError, ValueError, IndexError, AttributeError, TypeError, RecursionError):
        raise Refused("Its headers or its structure are damaged.") from None  # The parser raises all of these.


def _plain_lines(content: bytes) -> bytes:
    """With a space after "base64", the library would hand the body over undecoded."""
    return b"".join(line.rstrip(b" \t") + b"\n" for line in content.splitlines())


def _forwarded(mail: EmailMessage) -> list[Words]:
    author = next(iter(_voices(mail, "from")), Voice())
    return words_in(_body(mail), Voice(author.name, author.address, True, _date(mail)))


def _attached(mail: EmailMessage) -> Iterator[EmailMessage]:
    return (part.get_content() for part in mail.walk() if part.get_content_type() == "message/rfc822")


def _body(mail: EmailMessage) -> str:
    text = _content(mail.get_body(("plain",)))
    if not text.strip():
        html = _content(mail.get_body(("html",)))
        text = marked_text_of(checked(html, what="HTML", limit=MAX_HTML_CHARACTERS, required=False))
    return checked(text, what="text", limit=MAX_CHARACTERS, required=False)


def _content(part: Any) -> str:
    if part is None:
        return ""
    if part.get_content_charset("us-ascii") == "us-ascii":  # the default, which programs leave on any text
        return decoded(part.get_payload(decode=True))
    try:
        return part.get_content()
    except LookupError:
        raise Refused("Its character set is not known.") from None


def _header(mail: EmailMessage, name: str) -> Any:
    if any(len(value) > MAX_HEADER_CHARACTERS for key, value in mail.raw_items() if key.lower() == name):
        raise Refused(f"Its {name.title()} line is longer than {MAX_HEADER_CHARACTERS:,} characters.")
    return mail[name]


def _voices(mail: EmailMessage, name: str) -> list[Voice]:
    listed = getattr(_header(mail, name), "addresses", ())
    voices = (Voice(_text(one.display_name), fold_email(_text(one.addr_spec)) if one.domain else "") for one in listed)
    return [voice for voice in voices if voice.name or voice.address]


def _text(header: str) -> str:
    """The parser hands over a header's raw UTF-8 as escaped bytes."""
    return header.encode(errors="surrogateescape").decode(errors="replace")


def _date(mail: EmailMessage) -> datetime | None:
    with suppress(OverflowError):
        if instant := getattr(_header(mail, "date"), "datetime", None):
            return instant.replace(tzinfo=instant.tzinfo or UTC).astimezone(UTC)
    return None
