"""Acme Corp, whose history shows each thing that Claimbook keeps apart."""

from claimbook.demo.cast import BILLING, CRM, SUPPORT
from claimbook.demo.history import SYNC_DAYS, add_person
from claimbook.demo.script import Script
from claims.decisions import correct_period, end_fact, settle_contest, suppress_fact

ACME = "account:acme"
ERASED, ASKING = "Matilda Vossberg", "Ruben Achterberg"


def tell_stories(script: Script) -> None:
    def person(day: int, name: str, title: str) -> str:
        return add_person(script, day, name, title=title, account=ACME, domain="acme.example")

    script.say(-729, CRM, ACME, name="Acme Corp", industry="Manufacturing", domain="acme.example", plan="Pro")
    script.say(-729, CRM, ACME, owner="Marek Lindqvist", champion=person(-729, ERASED, "Head of Operations"))
    script.say(-729, BILLING, ACME, since=-740, plan="Pro", seats=120, arr=38_400, renewal_date=script.date(-690))
    script.say(-686, BILLING, ACME, since=-690, renewal_date=script.date(-325))
    person(-729, "Ana Ferreira", "Finance Director")
    person(-560, ASKING, "IT Manager")
    script.say(-430, CRM, ACME, champion="person:ana-ferreira", note=f"{ERASED} has left. Ana covers until they hire.")
    script.say(-400, CRM, ACME, owner="Dana Whitlock")
    script.say(-318, BILLING, ACME, since=-325, seats=180, arr=57_600, renewal_date=script.date(58))
    script.say(-115, CRM, ACME, champion=person(-115, "Ben Okoro", "VP Operations"))
    script.say(-115, CRM, "person:ben-okoro", phone="+1 415 555 0142")
    script.say(-40, CRM, ACME, note=f"{ASKING} runs the single sign-on rollout and wants a sandbox first.")
    for day in SYNC_DAYS:
        health = "Amber" if -420 < day < -280 or day > -25 else "Green"
        script.say(day, SUPPORT, ACME, health=health, open_tickets=4 if health == "Amber" else 1)

    # An upgrade that Billing reported nine days late, and that the CRM never heard of.
    script.say(-206, BILLING, ACME, since=-215, plan="Enterprise", seats=240, arr=120_000)
    reason = "They upgraded. The CRM's field is locked by an old workflow."
    script.decide(-51, "dana", suppress_fact, ACME, "plan", "Pro", since=script.day(-215), reason=reason)
    for night in range(-50, 0):
        script.say(night, CRM, ACME, plan="Pro")

    # A correction of the past, which leaves what was believed at the time readable.
    period = {"valid_from": script.day(-325), "valid_to": script.day(-215)}
    script.decide(-150, "dana", correct_period, ACME, "seats", 200, **period, reason="The order form says 200.")

    # One contest that was settled, one fact that ended, and two contests that wait.
    script.say(-90, SUPPORT, ACME, industry="Retail")
    script.decide(-84, "dana", settle_contest, ACME, "industry", "Manufacturing", reason="Their shop is a sideline.")
    script.decide(-428, "marek", end_fact, "person:matilda-vossberg", "works_at", ACME, at=script.day(-440))
    for night in (-12, -1):
        script.say(night, CRM, ACME, renewal_date=script.date(41))
    script.say(-6, SUPPORT, ACME, seats=255)
    script.say(-2, BILLING, ACME, seats=240, renewal_date=script.date(58))
