from collections.abc import Iterator

from django.db.models import Q

from access.models import AuditEntry
from erasure.models import PERSON, RESTRICTION, Check, Receipt, Recipient, Request
from gate.personal_data import Custom, Item, OwnRecords, Personal, Target, Unresolved
from ui.dates import day

_FORM = ("name", "email", "phone", "reason")
_NOTES = ("identity_check", "extension_reason", "hold_ground", "ground", "unresolved")
REQUESTS = "Privacy requests"


def _own_forms(target: Target) -> list[Item]:
    """This request's form, and that of any other request about the same person."""
    theirs = Q(id=target.request) | Q(kind__in=[PERSON, RESTRICTION], about_id__in=target.subjects)
    filled = Request.objects.filter(theirs).exclude(**dict.fromkeys(_FORM, ""))
    return [Item(id) for id in filled.values_list("id", flat=True)]


def _empty_forms(target: Target, items: list[Item]) -> None:
    Request.objects.filter(id__in=[item.id for item in items]).update(**dict.fromkeys(_FORM, ""))


def _access_exports(target: Target) -> Iterator[str]:
    exports = AuditEntry.objects.filter(action="person.exported")
    theirs = exports.filter(Q(subject_id__in=target.subjects) | Q(ids__request=str(target.request)))
    for made_on in dict.fromkeys(map(day, theirs.order_by("position").values_list("at", flat=True))):
        yield f"An export of all that was held on the person was downloaded on {made_on}."


DECLARED = [
    Unresolved(_access_exports),
    Custom([Request], label=REQUESTS, reach=_own_forms, remove=_empty_forms),
    Personal(Request, label=REQUESTS, redact=[*_FORM, *_NOTES], order=60),
    Personal(Recipient, label=REQUESTS, redact=["name"]),
    Personal(Check, label=REQUESTS, redact=["label", "detail"]),
    OwnRecords(Receipt, "An earlier receipt, which is signed and cannot change", ["document"]),
]
