"""The desk's lists: the queue, a search for earlier requests, and the sources that still send erased people."""

import re

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from access.audit import audit
from access.models import User
from access.policy import require_role
from access.roles import Role
from erasure.desk.deadlines import RESTRICTED, UNFINISHED, today
from erasure.models import OPEN, Request
from erasure.receipts import requests_for_address
from gate.errors import Refused
from gate.models import Refusal
from gate.screen import current_screen

READERS = (Role.PRIVACY, Role.AUDITOR)
LISTS = {"open": UNFINISHED, "restricted": RESTRICTED, "closed": ~Q(state__in=OPEN)}

_REFERENCE = re.compile(r"ER-([0-9A-F]{4})-([0-9A-F]{4})-([0-9A-F]{4})", re.IGNORECASE)


def requests_in(listing: str, *, by: User) -> QuerySet[Request]:
    """Open requests from the one due first; the others from the latest."""
    if listing not in LISTS:
        raise Refused(f"The lists of requests are: {', '.join(LISTS)}.")
    requests = _visible_to(by).filter(LISTS[listing]).select_related("filed_by")
    requests = requests.annotate(decided_at=Coalesce("verified_at", "closed_at", "approved_at"))
    return requests.order_by("due_on", "filed_at") if listing == "open" else requests.order_by(F("decided_at").desc())


def counts_for(user: User) -> dict[str, int]:
    overdue = UNFINISHED & Q(due_on__lt=today()) & (Q(held_at=None) | Q(replied_at=None))
    rules = LISTS | {"overdue": overdue}
    return _visible_to(user).aggregate(**{name: Count("id", filter=rule) for name, rule in rules.items()})


def find_requests(*, by: User, text: str) -> list[Request]:
    """By reference, or by e-mail address: an erased person's is matched by its keyed hash."""
    require_role(by, *READERS)
    if reference := _REFERENCE.fullmatch(text):
        found = Request.objects.filter(id__startswith="{}{}-{}".format(*reference.groups()).lower())
    elif "@" in text:
        found = requests_for_address(text) | Request.objects.filter(email__iexact=text)
    else:
        raise Refused("Give an e-mail address, or a reference such as ER-1A2B-3C4D-5E6F.")
    current_screen()
    requests = list(found.select_related("filed_by").order_by("-filed_at"))
    audit("erasure.searched", by=by, found=len(requests))
    return requests


def refusals(*, by: User) -> QuerySet[Refusal]:
    """What each source has sent since it was erased. `lifted_at` is set where the person has since returned."""
    require_role(by, *READERS)
    lifted = Request.objects.filter(id=OuterRef("request")).values("tombstones_lifted_at")
    return Refusal.objects.annotate(lifted_at=Subquery(lifted)).order_by("-last_at", "id")


def _visible_to(user: User) -> QuerySet[Request]:
    current_screen()  # After a restore, states are only true once the ledger is replayed.
    return Request.objects.all() if user.has_role(*READERS) else Request.objects.filter(filed_by=user)
