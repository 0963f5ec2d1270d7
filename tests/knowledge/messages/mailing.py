"""Short ways to write, add and remove messages."""

from email.message import EmailMessage

from erasure.approval import approve
from erasure.requests import file_removal
from knowledge.messages.adding import add_files
from knowledge.messages.deciding import accept
from knowledge.messages.extraction.running import extract_waiting
from knowledge.models import Part, Proposal
from tests.facts import ACME, when

ANA, BO = "person:ana", "person:bo"
FROM_ANA, FROM_BO = "Ana Jennings <ana@acme.example>", "Bo Lindgren <bo@acme.example>"
CALL = """WEBVTT

1
00:00:01.000 --> 00:00:04.000
Jennings, Ana: My walrus is unwell. We're on the Enterprise plan.

2
00:00:04.000 --> 00:00:08.000
Bo Lindgren (Acme): Sorry to hear it, Ana Jennings. The pelican migration is done.
"""


def email(text, sender=FROM_ANA, *, to="dana@staff.example", subject="Renewal", date="4 Mar 2025 10:00 +0000"):
    mail = EmailMessage()
    for name, value in {"From": sender, "To": to, "Subject": subject, "Date": date}.items():
        if value:
            mail[name] = value
    mail.set_content(text)
    return mail.as_bytes()


def mbox(*emails):
    return b"".join(b"From someone Tue Mar  4 10:00:00 2025\n" + one + b"\n" for one in emails)


def upload(name, content, account=None, held_at=None):
    return add_files(files=[(name, content)], account=account, held_at=when(held_at), by=None)


def mailed(text, sender=FROM_ANA, **headers):
    """Add an e-mail, and read it for facts."""
    [message] = upload("one.eml", email(text, sender, **headers)).added
    extract_waiting()
    return message


def called(transcript=CALL):
    [message] = upload("Weekly_call.vtt", transcript.encode(), ACME, "2025-03-05").added
    extract_waiting()
    return message


def texts(message):
    return list(Part.objects.filter(author__message=message).order_by("position").values_list("text", flat=True))


def proposed(message):
    proposals = Proposal.objects.filter(part__author__message=message)
    return {proposal.predicate.name: proposal for proposal in proposals}


def accepted(message, field, by, **details):
    return accept(proposal_id=proposed(message)[field].id, by=by, **details)


def blocked(message, officer):
    return approve(request_id=file_removal(by=officer, kind="message", thing_id=message.id).id, by=officer)
