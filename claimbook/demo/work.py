"""What the agents have on their hands: promises, goals, risks, and a handoff that waits for Dana."""

from access.models import User
from claimbook.demo.cast import BILLING, CRM, OWNERS
from claimbook.demo.history import add_person
from claimbook.demo.script import Script
from claimbook.demo.stories import ACME
from claims.decisions import end_fact
from claims.intake import SentClaim, submit_claims
from claims.promises import Promise
from claims.sources import TEAM_SOURCE
from claims.subjects import find_subject
from handoff.commitments.operations import Kept
from handoff.handoffs.sending import hand_off, tick

DANA, MAREK = OWNERS
ALDERFIELD, BRAMBLE, JUNIPER = "account:alderfield-clinics", "account:bramble-freight", "account:juniper-dental"


def leave_work_open(script: Script) -> None:
    def note(day: int, author: str, account: str, predicate: str, text: str) -> None:
        claim = SentClaim(subject=account, predicate=predicate, value=text, source=TEAM_SOURCE)
        script.do(day, lambda: submit_claims([claim], by=User.objects.get(name=author)))

    def promise(day: int, owner: str, account: str, what: str, *, due: int) -> str:
        text = Promise(what, owner, script.day(due).date()).text
        note(day, owner, account, "promise", text)
        return text

    note(-110, DANA, ACME, "goal", "Bring all three plants onto one schedule by the summer")
    note(-20, DANA, ACME, "risk", "Procurement is asking two other vendors for quotes")
    promise(-18, DANA, ACME, "Send the penetration test summary", due=-3)
    promise(-9, DANA, ACME, "Quote for 60 more seats", due=12)
    kept = promise(-60, DANA, ACME, "Train the night shift", due=-30)
    script.decide(-33, "dana", end_fact, ACME, "promise", kept, at=None, reason=Kept.outcome)
    promise(-6, DANA, JUNIPER, "Share the usage review", due=2)

    # A champion who has left, and who is still on record as the champion.
    champion = add_person(script, -200, "Noor Halabi", title="COO", account=BRAMBLE, domain="bramblefreight.example")
    script.say(-200, BILLING, BRAMBLE, since=-200, champion=champion)
    script.decide(-8, "dana", end_fact, champion, "works_at", BRAMBLE, at=script.day(-10), reason="Her mail bounces.")

    # Marek hands Alderfield over, and things move on before Dana has looked.
    note(-90, MAREK, ALDERFIELD, "goal", "Halve the wait for an appointment")
    promise(-14, MAREK, ALDERFIELD, "Arrange a call with our head of product", due=9)
    kept = promise(-21, MAREK, ALDERFIELD, "Credit the outage", due=-1)
    script.say(-20, BILLING, ALDERFIELD, since=-20, renewal_date=script.date(52))
    script.say(-9, CRM, ALDERFIELD, renewal_date=script.date(83))
    script.do(-3, _hand_alderfield_over)
    script.decide(-2, "marek", end_fact, ALDERFIELD, "promise", kept, at=None, reason=Kept.outcome)
    script.say(-2, BILLING, ALDERFIELD, since=-2, arr=64_000)
    note(-1, MAREK, ALDERFIELD, "risk", "They are closing the northern clinic")


def _hand_alderfield_over() -> None:
    marek = User.objects.get(name=MAREK)
    handoff = hand_off(
        account_ids=[find_subject(ALDERFIELD).id],
        receiver=User.objects.get(name=DANA),
        top_things=[
            "They still feel the outage. Open with how the fix is holding up.",
            "Finance signs, but the practice managers decide. Visit one before the renewal.",
            "They never answer e-mail on Mondays. Call.",
        ],
        checklist=["Introduce Dana to the champion", "Go through the open promises", "Move the monthly review"],
        by=marek,
    )
    tick(handoff_id=handoff.id, item_id=handoff.checklist.earliest("id").id, done=True, by=marek)
