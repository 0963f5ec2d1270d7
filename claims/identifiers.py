"""Everything that a person was ever known by, and who else is known by the same. Read beneath the gate."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import product
from typing import NamedTuple

from django.db.models import Q
from django.db.models.functions import Coalesce

from claims.built_in import BuiltIn
from claims.models import PERSON, Claim, Decision, Predicate, Subject
from claims.resolution.types import REMOVED
from claims.values import ValueType
from gate.mentions import may_name
from gate.spelling import fold_email
from gate.terms import Search, Term
from gate.tombstones import record_text

# Another system's id, which also stands without its prefix in imported rows. A plain word or number could be anything.
_FOREIGN_ID = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w-]{12,}")
_NAME_PARTS = ("first_name", "last_name")


class Identifier(NamedTuple):
    kind: str  # as in a Term
    text: str
    shown: str  # as it was written
    wrong: bool = False  # retracted or suppressed, so it may be someone else's


def whole_groups(subject_ids: Collection[int]) -> frozenset[int]:
    """These subjects with every key that is merged with them."""
    heads = list(Subject.objects.filter(id__in=subject_ids).values_list(Coalesce("merged_into_id", "id"), flat=True))
    return frozenset(Subject.objects.filter(Q(id__in=heads) | Q(merged_into__in=heads)).values_list("id", flat=True))


def people_at(address: str) -> list[int]:
    """The heads of the people who have ever had this folded e-mail address, unless it was taken back as wrong."""
    holders = Claim.objects.filter(predicate_id=BuiltIn.EMAIL, fact=address).values_list("subject_id", flat=True)
    people = Subject.objects.filter(Q(id__in=list(holders)) | Q(key__iendswith=f":{address}"), kind=PERSON)
    heads = people.values_list(Coalesce("merged_into_id", "id"), flat=True).distinct()
    return [
        head
        for head in heads
        if any(one.text == address and not one.wrong for one in identifiers_of(whole_groups([head])))
    ]


def identifiers_of(subject_ids: Collection[int]) -> Iterator[Identifier]:
    for key in Subject.objects.filter(id__in=subject_ids).values_list("key", flat=True):
        yield Identifier("key", key, key)
        if "@" in (name := key.rpartition(":")[2]):
            yield Identifier("email", fold_email(name), name)
        elif _FOREIGN_ID.fullmatch(name):
            yield Identifier("key", name, name)
    parts = dict(Predicate.objects.filter(name__in=_NAME_PARTS).values_list("id", "name"))
    kinds = _identifying_predicates() | parts
    stated = list(_stated(subject_ids, kinds))
    yield from (identifier for identifier in stated if identifier.kind not in _NAME_PARTS)
    for first, last in product(*({one for one in stated if one.kind == part} for part in _NAME_PARTS)):
        yield Identifier("name", f"{first.text} {last.text}", f"{first.shown} {last.shown}", first.wrong or last.wrong)


def others_known_by(search: Search, subject_ids: Collection[int]) -> dict[Term, frozenset[int]]:
    """For each term, the other subjects whose own key, name, address or number matches it."""
    texts = list(Subject.objects.filter(may_name(Subject, ["key"], search)).values_list("id", "key"))
    identifying = Q(predicate_id__in=list(_identifying_predicates()))
    for model in (Claim, Decision):
        rows = model.objects.filter(identifying, may_name(model, ["fact"], search), fact__isnull=False)
        texts += rows.values_list("subject_id", "fact").distinct()  # type: ignore[arg-type]
    sharing: dict[Term, set[int]] = {}
    for subject_id, text in texts:
        for term in search.matching_terms(text) if subject_id not in subject_ids else ():
            sharing.setdefault(term, set()).add(subject_id)
    return {term: whole_groups(others) for term, others in sharing.items()}


def own_records(subject_ids: Collection[int]) -> set[str]:
    """The tombstone texts of the source records that are about this person and no other."""
    theirs = Claim.objects.filter(subject_id__in=subject_ids).exclude(record="")
    records = set(theirs.values_list("source__name", "record").distinct())
    others = Claim.objects.filter(record__in={record for _, record in records}, subject__kind=PERSON)
    shared = set(others.exclude(subject_id__in=subject_ids).values_list("source__name", "record").distinct())
    return {record_text(source, record) for source, record in records - shared}


def _identifying_predicates() -> dict[int, str]:
    addresses = Predicate.objects.filter(type__in=[ValueType.EMAIL, ValueType.PHONE]).values_list("id", "type")
    return {BuiltIn.NAME.value: "name", **dict(addresses)}


def _stated(subject_ids: Collection[int], kinds: dict[int, str]) -> Iterable[Identifier]:
    about = Q(subject_id__in=subject_ids, predicate_id__in=list(kinds))
    claims, decisions = list(Claim.objects.filter(about)), list(Decision.objects.filter(about))
    taken_back = {target for decision in decisions for target in decision.targets}
    live = [decision for decision in decisions if decision.id not in taken_back]
    suppressed = {(one.predicate_id, one.fact) for one in live if one.action == Decision.Action.SUPPRESS}
    affirmed = {claim.id for claim in claims} - taken_back
    affirmed |= {decision.id for decision in live if decision.action == Decision.Action.CORRECT}
    entries: list[Claim | Decision] = [*claims, *decisions]
    for entry in entries:
        if entry.value and entry.fact and not entry.fact.startswith(REMOVED):
            wrong = entry.id not in affirmed or (entry.predicate_id, entry.fact) in suppressed
            yield Identifier(kinds[entry.predicate_id], entry.fact, entry.value, wrong)
