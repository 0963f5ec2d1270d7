from django.db.models import Q

from erasure.models import PERSON, RESTRICTION, Check, Receipt, Recipient, Request
from gate.personal_data import Custom, Item, OwnRecords, Personal, Target

_FORM = ("name", "email", "phone", "reason")
_NOTES = ("identity_check", "extension_reason", "hold_ground", "ground", "unresolved")
_LABEL = "Privacy requests"


def _own_forms(target: Target) -> list[Item]:
    """This request's form, and that of any other request about the same person."""
    theirs = Q(id=target.request) | Q(kind__in=[PERSON, RESTRICTION], about_id__in=target.subjects)
    filled = Request.objects.filter(theirs).exclude(**dict.fromkeys(_FORM, ""))
    return [Item(id) for id in filled.values_list("id", flat=True)]


def _empty_forms(target: Target, items: list[Item]) -> None:
    Request.objects.filter(id__in=[item.id for item in items]).update(**dict.fromkeys(_FORM, ""))


DECLARED = [
    Custom([Request], label=_LABEL, reach=_own_forms, remove=_empty_forms),
    Personal(Request, label=_LABEL, redact=[*_FORM, *_NOTES], order=60),
    Personal(Recipient, label=_LABEL, redact=["name"]),
    Personal(Check, label=_LABEL, redact=["label", "detail"]),
    OwnRecords(Receipt, "An earlier receipt, which is signed and cannot change", ["document"]),
]
