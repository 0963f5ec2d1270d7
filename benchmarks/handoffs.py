"""Open work on the data set of benchmarks.dataset, so that the pages of handoffs and actions have something to show."""

from datetime import timedelta
from itertools import count

from django.utils import timezone

from access.models import User
from access.roles import Role
from benchmarks.dataset import LARGE_ACCOUNT, OWNERS
from claims.intake import SentClaim, submit_claims
from claims.models import Subject
from claims.promises import Promise
from handoff.book import book_of
from handoff.handoffs.models import Handoff
from handoff.handoffs.reading import accounts_of
from handoff.handoffs.sending import hand_off


def handoff_paths(user: User) -> dict[str, list[str]]:
    """For each page to time, its addresses. A colleague's whole book waits for the user, and the large account too."""
    if not Handoff.objects.exists():
        _leave_work_open(user)
    large, book = Handoff.objects.order_by("id")[:2]
    path, account_ids = book.get_absolute_url(), list(accounts_of(book))
    accounts = [f"{path}accounts/{account_id}/" for account_id in account_ids]
    return {
        f"Handoff of a book of {len(account_ids)}": [path],
        "Handoff, its contests": [f"{path}contests/"],
        "Handoff, one of its accounts": accounts,
        "Handoff, an account as handed over": [f"{account}?told=1" for account in accounts],
        "Handoff of the large account": [large.get_absolute_url()],
    }


def _leave_work_open(user: User) -> None:
    """One account in five gets a promise, and a third of those are overdue."""
    colleague = User.objects.create(username="benchmark-colleague", name=OWNERS[1], roles=[Role.AGENT], password="!")
    notes = {"receiver": user, "top_things": ["Call first."], "checklist": ["Introduce", "Visit"], "by": colleague}
    hand_off(account_ids=[Subject.objects.get(key=LARGE_ACCOUNT).id], **notes)
    hand_off(account_ids=book_of(colleague), **notes)
    keys = Subject.objects.filter(id__in=(book_of(user) + book_of(colleague))[::5]).values_list("key", flat=True)
    promises = (
        Promise("Send the report", OWNERS[0], timezone.localdate() + timedelta(days=n % 30 - 10)) for n in count()
    )
    claims = [SentClaim(subject=key, predicate="promise", value=next(promises).text, source="Team") for key in keys]
    submit_claims(claims, by=None)
