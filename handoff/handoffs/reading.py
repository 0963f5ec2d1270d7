"""Handoffs, their notes and their accounts, through the gate."""

from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Count, F, Min, Q
from django.db.models.functions import Coalesce

from gate.database import fetch
from gate.errors import NotFound
from gate.screen import current_screen
from handoff.handoffs.models import ChecklistItem, HandedAccount, Handoff
from handoff.record.labels import shown_names
from ui.paging import Page, Window

HEAD = Coalesce("subject__merged_into_id", "subject_id")
_WAITING = """
    SELECT coalesce(merged_into_id, subject.id), handoff_id
    FROM claims_subject subject JOIN handoff_handedaccount handed ON handed.subject_id = subject.id AND is_waiting
    WHERE subject.id = ANY(%(heads)s::bigint[]) OR merged_into_id = ANY(%(heads)s::bigint[])
"""


class Notes(NamedTuple):
    top_things: list[str]
    checklist: list[ChecklistItem]
    closing_note: str


class Listed(NamedTuple):
    handoff: Handoff
    first_account: str
    other_accounts: int


def find_handoff(handoff_id: int, *, lock: bool = False) -> Handoff:
    handoffs = Handoff.objects.select_related("sender", "receiver").filter(id=handoff_id)
    if handoff := (handoffs.select_for_update(of=["self"]) if lock else handoffs).first():
        return handoff
    raise NotFound("There is no such handoff.")


def notes_of(handoff: Handoff) -> Notes:
    redact, checklist = current_screen().redact, list(handoff.checklist.select_related("done_by").order_by("id"))
    for item in checklist:
        item.text = redact(item.text)
    return Notes([redact(thing) for thing in handoff.top_things], checklist, redact(handoff.closing_note))


def accounts_of(handoff: Handoff) -> dict[int, int]:
    """In order, each account's head with the id that it was handed over under. They differ after a merge."""
    blocked = current_screen().subjects
    pairs = handoff.accounts.order_by("id").values_list(HEAD, "subject_id")
    return {head: handed for head, handed in pairs if head not in blocked and handed not in blocked}


def waiting_handoffs(account_ids: Collection[int]) -> dict[int, int]:
    """For those of the accounts that are in one, the id of the handoff that waits."""
    return dict(fetch(_WAITING, {"heads": list(account_ids)}))


def list_handoffs(which: Q, window: Window) -> Page[Listed]:
    """Those that wait come first, then those that closed last."""
    ordered = Handoff.objects.filter(which).order_by(F("closed_at").desc(nulls_first=True), "-id")
    handoffs = list(ordered.select_related("sender", "receiver")[window.offset : window.offset + window.limit])
    handed = HandedAccount.objects.filter(handoff__in=handoffs).exclude(subject_id__in=current_screen().subjects)
    sizes = {row[0]: row[1:] for row in handed.values_list("handoff_id").annotate(Min("id"), Count("id"))}
    heads = dict(HandedAccount.objects.filter(id__in=[first for first, _ in sizes.values()]).values_list("id", HEAD))
    names = shown_names(set(heads.values()))

    def listed(handoff: Handoff) -> Listed:
        first, size = sizes.get(handoff.id, (0, 1))
        return Listed(handoff, names.get(heads.get(first, 0), "No account is left"), size - 1)

    return window.page(map(listed, handoffs))
