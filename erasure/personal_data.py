from django.db.models import Q, QuerySet

from erasure.downloads import downloaded_copies
from erasure.import_removal import REMOVABLE_IMPORT
from erasure.models import PERSON, RESTRICTION, Check, Receipt, Recipient, Request
from gate.personal_data import Custom, Item, OwnRecords, Personal, Target, Unresolved

_FORM = ("name", "email", "phone", "reason")
_NOTES = ("identity_check", "extension_reason", "hold_ground", "ground", "unresolved")
REQUESTS = "Privacy requests"
_MENTIONS = Personal(Request, label=REQUESTS, redact=[*_FORM, *_NOTES])


def _own_forms(target: Target) -> QuerySet[Request]:
    """This request's form, and that of any other request about the same person."""
    theirs = Q(id=target.request) | Q(kind__in=[PERSON, RESTRICTION], about_id__in=target.subjects)
    return Request.objects.filter(theirs).exclude(**dict.fromkeys(_FORM, ""))


def _requests_in_reach(target: Target) -> list[Item]:
    """Each once, though their own form names them too."""
    own = list(_own_forms(target).values_list("id", flat=True))
    return [*map(Item, own), *(item for item in _MENTIONS.find(target) if item.id not in own)]


def _purge_requests(target: Target, _items: list[Item]) -> None:
    _own_forms(target).update(**dict.fromkeys(_FORM, ""))
    _MENTIONS.purge(target, _MENTIONS.find(target))


DECLARED = [
    REMOVABLE_IMPORT,
    Unresolved(downloaded_copies),
    Custom([Request], label=REQUESTS, reach=_requests_in_reach, remove=_purge_requests, order=60),
    Personal(Recipient, label=REQUESTS, redact=["name"]),
    Personal(Check, label=REQUESTS, redact=["label", "detail"]),
    OwnRecords(Receipt, "An earlier receipt, which is signed and cannot change", ["document"]),
]
