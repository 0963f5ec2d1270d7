"""What goes with a person or a removed message, and how it is purged. These read tables, and never ask the gate."""

from collections.abc import Collection

from django.db.models import Q, QuerySet
from django.db.models.functions import Length

from claims.identifiers import whole_groups
from claims.models import Claim, Decision, Sighting
from gate.mentions import may_name
from gate.personal_data import Belongings, Item, Target
from gate.tombstones import Kind
from knowledge.messages.finding import PARTICIPANT
from knowledge.models import Message, Part, Participant, Proposal
from knowledge.sources import MESSAGE, PASSAGE

# Anything shorter, such as "Thanks, that works.", may be another person's too.
DISTINCTIVE_LENGTH = 40

_COPIES_A_VALUE = [Decision.Action.END, Decision.Action.SETTLE, Decision.Action.RETRACT]


def of_person(target: Target) -> Belongings:
    theirs = _participants(target)
    sent = {participant.message_id for participant in theirs if participant.role == Participant.Role.SENDER}
    return _belongings(sent, {participant.id for participant in theirs})


def of_message(message_id: int) -> Belongings:
    written = Participant.objects.filter(message_id=message_id).exclude(role=Participant.Role.QUOTED)
    return _belongings({message_id}, set(written.values_list("id", flat=True)))


def _participants(target: Target) -> list[Participant]:
    """Linked to them, at their address, or under their name and linked to nobody else."""
    rule = Q(subject_id__in=target.subjects) | may_name(Participant, ["name", "address"], target.search)
    return [
        one for one in Participant.objects.filter(rule) if one.subject_id in target.subjects or _naming(one, target)
    ]


def _naming(participant: Participant, target: Target) -> str:
    labels = [participant.address] if participant.subject_id else [participant.address, participant.name]
    return next((label for label in labels if target.search.mentions(label, participant.subject_id)), "")


def _belongings(message_ids: set[int], author_ids: set[int]) -> Belongings:
    """These messages, these authors' shares of others, whole quotations of their words, and the claims from it all."""
    written = Part.objects.alias(length=Length("text")).filter(author__in=author_ids, length__gte=DISTINCTIVE_LENGTH)
    words = set(written.values_list("digest", flat=True))
    echoes = Part.objects.filter(digest__in=words, author__role=Participant.Role.QUOTED).values_list("author_id")
    shares = Participant.objects.filter(id__in=author_ids.union(id for [id] in echoes)).exclude(message__in=message_ids)
    passages = dict(shares.values_list("id", "passages"))
    return Belongings(
        claims=_claims_from(_proposals(message_ids, passages)),
        things=[
            *((MESSAGE, id) for id in message_ids),
            *((PARTICIPANT, id) for id in passages),
            *((PASSAGE, id) for ids in passages.values() for id in ids),
        ],
        tombstones={
            Kind.MESSAGE: [*Message.objects.filter(id__in=message_ids).values_list("digest", flat=True), *words]
        },
    )


def _proposals(message_ids: Collection[int], author_ids: Collection[int]) -> QuerySet[Proposal]:
    return Proposal.objects.filter(Q(part__author__message__in=message_ids) | Q(part__author__in=list(author_ids)))


def _claims_from(proposals: QuerySet[Proposal]) -> set[int]:
    """By record, since a repeat may have become a claim later. A decision goes with its value's last claim."""
    accepted = dict(proposals.exclude(subject=None).values_list("id", "subject_id"))
    claims = Claim.objects.filter(subject_id__in=set(accepted.values()), record__in=list(map(str, accepted)))
    going = list(claims.values_list("id", "subject_id", "predicate_id", "fact"))
    ids = {id for id, *_ in going}
    for subject_id, predicate_id, fact in {claim[1:] for claim in going}:
        same = Q(subject_id__in=whole_groups([subject_id]), predicate_id=predicate_id, fact=fact)
        if not Claim.objects.filter(same).exclude(id__in=ids).exists():
            ids.update(Decision.objects.filter(same, action__in=_COPIES_A_VALUE).values_list("id", flat=True))
    return ids


def messages_in_reach(target: Target) -> list[Item]:
    return [Item(message) for message in Message.objects.filter(id__in=target.ids(MESSAGE))]


def parts_in_reach(target: Target) -> list[Item]:
    parts = Part.objects.filter(Q(author__message__in=target.ids(MESSAGE)) | Q(author__in=target.ids(PARTICIPANT)))
    return [Item(part) for part in parts.order_by("author__message", "position")]


def participants_in_reach(target: Target) -> list[Item]:
    """A match by name alone carries that name, for the officer to decide on."""
    rule = Q(id__in=target.ids(PARTICIPANT)) | Q(subject_id__in=target.subjects)
    senders = Q(message__in=target.ids(MESSAGE), role=Participant.Role.SENDER)
    found = Participant.objects.filter(rule | senders)
    return [Item(one, None, "" if one.subject_id else _naming(one, target)) for one in found]


def proposals_in_reach(target: Target) -> list[Item]:
    drawn = _proposals(target.ids(MESSAGE), target.ids(PARTICIPANT))
    return [Item(proposal) for proposal in drawn | Proposal.objects.filter(claim_id__in=target.removed_claims)]


def delete_rows(_target: Target, items: list[Item]) -> None:
    type(items[0].id).objects.filter(pk__in=[item.id.pk for item in items]).delete()


def remove_proposals(target: Target, items: list[Item]) -> None:
    """One that only repeated a claim from a message that goes waits again, since its own message still says so."""
    found = Proposal.objects.filter(id__in=[item.id.id for item in items])
    accepted = dict(found.exclude(subject=None).values_list("id", "subject_id"))
    own = Q(subject_id__in=set(accepted.values()), record__in=list(map(str, accepted)))
    Sighting.objects.filter(own).delete()
    for claim in Claim.objects.filter(own).exclude(id__in=target.removed_claims):
        found.filter(id=claim.record).update(claim_id=claim.id)  # The repeat was stored, and now stands alone.
        found = found.exclude(id=claim.record)
    repeats = found.exclude(id__in=_proposals(target.ids(MESSAGE), target.ids(PARTICIPANT)))
    reopened = list(repeats.filter(claim_id__in=target.claims).values_list("id", flat=True))
    found.exclude(id__in=reopened).delete()
    found.update(state=Proposal.State.WAITING, subject=None, claim_id=None, user=None, decided_at=None)
