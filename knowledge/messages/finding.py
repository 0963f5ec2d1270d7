"""Messages, their people, parts and proposals, as far as the gate shows them. Texts still need `screen.redact`."""

from django.db.models import Q, QuerySet

from claims.built_in import BuiltIn
from claims.models import ACCOUNT, Subject
from claims.reading import facts_at
from claims.subjects import group_ids
from gate.errors import NotFound
from gate.screen import Screen, current_screen
from knowledge.models import Message, Part, Participant, Proposal
from knowledge.sources import MESSAGE

PARTICIPANT = "participant"  # the kind of thing that hides one person's share of someone else's message


def shown_messages(screen: Screen) -> QuerySet[Message]:
    return Message.objects.exclude(id__in=screen.hidden(MESSAGE))


def shown_participants(screen: Screen) -> QuerySet[Participant]:
    hidden = Q(id__in=screen.hidden(PARTICIPANT)) | Q(message_id__in=screen.hidden(MESSAGE))
    return Participant.objects.exclude(hidden)


def shown_parts(screen: Screen, message: Message) -> QuerySet[Part]:
    authors = shown_participants(screen).filter(message=message)
    return Part.objects.filter(author__in=authors).select_related("author").order_by("position")


def shown_proposals(screen: Screen, *conditions: Q) -> list[Proposal]:
    proposals = Proposal.objects.filter(*conditions, part__author__in=shown_participants(screen))
    ordered = proposals.select_related("predicate", "part__author", "user").defer("part__text")
    return [
        proposal
        for proposal in ordered.order_by("part__position", "predicate_id", "quote")
        if proposal.person_id not in screen.subjects and not screen.mentions(f"{proposal.value} | {proposal.name}")
    ]


def find_message(message_id: int, *, lock: bool = False) -> Message:
    """Unknown, blocked and removed messages are all not found."""
    messages = shown_messages(current_screen()).filter(id=message_id)
    if not (message := (messages.select_for_update(no_key=True) if lock else messages).first()):
        raise NotFound("There is no such message.")
    return message


def messages_about(subject: Subject) -> Q:
    """A person also gets those that came before their address was known."""
    group = group_ids(subject)
    if subject.kind == ACCOUNT:
        return Q(account_id__in=group)
    addresses = [fact.fact for fact in facts_at([subject.id], predicates=[BuiltIn.EMAIL])]
    theirs = shown_participants(current_screen()).filter(Q(subject__in=group) | Q(subject=None, address__in=addresses))
    return Q(id__in=theirs.values("message_id"))
