"""The fictional company's policies, and one customer's contract."""

from access.models import User
from claimbook.demo.script import Script
from claimbook.demo.stories import ACME, ASKING, ERASED
from claims.known_time import pretend_known_at
from knowledge.documents.publishing import add_version, end_document

REFUNDS = """# Refund policy

## Full refunds

You get your money back in full if you ask within {days} days of your first payment. {how}

## After that

{later}

## How refunds are paid

Refunds go to the card or bank account that paid, within ten working days. Set-up and training fees are not refunded.
"""
SERVICE_LEVELS = """# Service level agreement

## Uptime

We keep Lanternworks available for {uptime}% of each calendar month. Maintenance announced a week ahead does not count.

## Service credits

If we miss that, you get a credit of 10% of the month's fee, or 25% if uptime falls below 99%. Claim it within 30 days.

## Support response times

| Plan | First reply |
| --- | --- |
| Team | Two working days |
| Pro | One working day |
| Enterprise | {reply}, around the clock |
"""
SECURITY = """# Security overview

## Where data is kept

Customer data is stored in Frankfurt, and encrypted in transit and at rest. Backups are kept for 35 days.

## Signing in

Every plan has two-factor authentication. Single sign-on with SAML is part of the Enterprise plan.
"""
LAUNCH_OFFER = """# Launch discount

New customers on the Pro plan get 20% off their first year. The discount does not apply to seats added later.
"""
ORDER_FORM = """# Order form

## Subscription

Acme Corp subscribes to the {plan} plan for {seats} seats, invoiced yearly in advance.

## Notice and price

The subscription renews for twelve months unless either side gives {notice} days' notice. The price of a seat rises by \
at most 5% a year.

## Contacts

Notices go to {contact}. Invoices go to Acme's finance team, and are due in 45 days.
"""


def add_documents(script: Script) -> None:
    """Call it once Acme exists."""
    dana = User.objects.get(username="dana")

    def add(day: int, key: str, text: str, *, late: int = 0, account: str | None = None, reason: str = "") -> None:
        with pretend_known_at(script.day(day + late)):
            add_version(
                key=key, title="", text=text, valid_from=script.day(day), account=account, reason=reason, by=dana
            )

    by_letter, in_app = "Write to the billing team.", "Ask from the billing page; you need give no reason."
    nothing = "Later payments are not refunded, but you can cancel at the end of any term."
    pro_rata = "If you cancel a yearly plan early, we refund the whole months that are left."
    add(-730, "refund-policy", REFUNDS.format(days=14, how=by_letter, later=nothing))
    add(-400, "refund-policy", REFUNDS.format(days=30, how=by_letter, later=nothing), late=12, reason="Filed late.")
    add(-120, "refund-policy", REFUNDS.format(days=60, how=in_app, later=pro_rata), reason="Approved by Legal.")
    add(-730, "service-levels", SERVICE_LEVELS.format(uptime=99.5, reply="Four hours"))
    add(-260, "service-levels", SERVICE_LEVELS.format(uptime=99.9, reply="One hour"))
    add(-600, "security", SECURITY)
    add(-730, "launch-discount", LAUNCH_OFFER)
    with pretend_known_at(script.day(-365)):
        end_document(document="launch-discount", at=script.day(-365), reason="The offer ran out.", by=dana)
    add(-729, "acme-order", ORDER_FORM.format(plan="Pro", seats=120, notice=30, contact=ERASED), account=ACME)
    add(-215, "acme-order", ORDER_FORM.format(plan="Enterprise", seats=240, notice=60, contact=ASKING), account=ACME)
