"""A thread, a call and a note about Acme, and an e-mail that the finished erasure takes."""

from email.message import EmailMessage

from access.models import User
from claimbook.demo.script import Script
from claimbook.demo.stories import ACME, ASKING, ERASED
from claims.known_time import pretend_known_at
from knowledge.messages.adding import add_files, add_note
from ui.dates import day

DANA, BEN = "Dana Whitlock <dana@lanternworks.example>", "Ben Okoro <ben.okoro@acme.example>"
QUESTION = """Hi Ben,

Our systems disagree about your renewal date. Could you check the order form?

I'll send the usage report by Friday.

Dana"""
ANSWER = """Hi Dana,

I checked with Finance: our contract renews on {renewal}. We have 255 seats now that the Leeds plant is on board.
If the pilot goes well we might need 300 seats next year.

Ben Okoro
SVP Operations

On {asked} at 9:00 AM, {dana} wrote:
{quoted}"""
CALL = [
    ("Dana Whitlock", "Thanks for making time. How is the single sign-on rollout going?"),
    (ASKING, "Slowly. We still need a sandbox before security will sign it off."),
    ("Dana Whitlock", "Understood. We will set up the sandbox within 2 weeks."),
    ("Ana Ferreira", "On my side, we pay $127,500 a year with the new seats. Does that include the sandbox?"),
    ("Dana Whitlock", "It does."),
]


def add_messages(script: Script) -> None:
    """Call it once Acme and its people exist."""
    dana = User.objects.get(username="dana")

    def add(number: int, name: str, content: bytes) -> None:
        with pretend_known_at(script.day(number + 1)):
            upload = add_files(files=[(name, content)], account=ACME, held_at=script.day(number), by=dana)
        assert upload.added, upload.problems

    def send(number: int, sender: str, to: str, subject: str, text: str) -> None:
        mail = EmailMessage()
        mail["From"], mail["To"], mail["Subject"] = sender, to, subject
        mail["Date"] = script.day(number).replace(hour=9)
        mail.set_content(text)
        add(number, "mail.eml", mail.as_bytes())

    leaving = "This is my last week at Acme. Thank you for everything."
    send(-445, f"{ERASED} <matilda.vossberg@acme.example>", DANA, "Moving on", leaving)
    with pretend_known_at(script.day(-429)):
        note = f"{ERASED} has left, and Ana covers for now. She asked for fewer, shorter check-ins."
        add_note(text=note, title="Check-in with Finance", author="", account=ACME, sent_at=script.day(-430), by=dana)
    cues = (f"00:0{n}:00.000 --> 00:0{n}:30.000\n{speaker}: {text}" for n, (speaker, text) in enumerate(CALL))
    add(-8, "Quarterly_review.vtt", "\n\n".join(["WEBVTT", *cues]).encode())
    send(-4, DANA, BEN, "Your renewal", QUESTION)
    quoted = "\n".join(f"> {line}" for line in QUESTION.splitlines())
    answer = ANSWER.format(renewal=day(script.day(58)), asked=day(script.day(-4)), dana=DANA, quoted=quoted)
    send(-3, BEN, DANA, "Re: Your renewal", answer)
