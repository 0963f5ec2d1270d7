"""What the pages show of messages, screened, in a fixed number of queries."""

import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.urls import reverse

from claims.built_in import BuiltIn
from claims.instants import parse_day
from claims.keys import referenced_id
from claims.models import Subject
from claims.reading import Fact, facts_at, names_of
from claims.values import ValueType, display_value
from gate.screen import Screen, current_screen
from knowledge.messages.finding import messages_about, shown_messages, shown_participants, shown_parts, shown_proposals
from knowledge.messages.linking import people_of
from knowledge.messages.storing import SOURCE
from knowledge.models import Message, Part, Participant, Proposal
from ui.dates import day

Role = Participant.Role
_WAITING = Q(state=Proposal.State.WAITING)


class Named(NamedTuple):
    name: str
    id: int | None  # of their record
    address: str = ""


class Row(NamedTuple):
    message: Message
    title: str
    authors: list[Named]
    account: Named | None
    opening: str
    waiting: int


class ShownPart(NamedTuple):
    part: Part
    author: Named
    text: str


class ShownProposal(NamedTuple):
    proposal: Proposal
    author: Named
    quote: str
    value: str
    holder: str  # of a title
    now: str  # what the record holds


@dataclass
class Sheet:
    message: Message
    title: str
    account: Named | None
    authors: list[Named]
    recipients: list[Named]
    parts: list[ShownPart]
    proposals: list[ShownProposal]
    people: dict[int, str]  # those whom a proposal can be about

    @property
    def lacks_parts(self) -> bool:
        return len(self.parts) < self.message.part_count


class _Names:
    """The names of records, by the id that was linked, which may since have been merged into another."""

    def __init__(self, screen: Screen, ids: set[int | None]) -> None:
        subjects = Subject.objects.filter(id__in=list(filter(None, ids))).values_list(
            "id", Coalesce("merged_into_id", "id")
        )
        self.screen, self.heads = screen, dict(subjects)
        self.names = names_of(set(self.heads.values()))

    def of(self, subject_id: int | None) -> Named | None:
        head = self.heads.get(subject_id or 0, 0)
        return Named(self.names[head], head) if head in self.names else None

    def of_participant(self, participant: Participant) -> Named:
        named = self.of(participant.subject_id) or Named(self.screen.redact(participant.label), None)
        return named._replace(address=self.screen.redact(participant.address))


def list_messages(*, subject: Subject | None, waiting: bool) -> QuerySet[Message]:
    screen = current_screen()
    messages = shown_messages(screen).filter(messages_about(subject) if subject else Q())
    if waiting:
        proposals = Proposal.objects.filter(_WAITING, part__author__in=shown_participants(screen))
        messages = messages.filter(id__in=proposals.values("part__author__message"))
    return messages.order_by("-sent_at", "-id")


def rows_of(messages: Sequence[Message]) -> list[Row]:
    screen = current_screen()
    writers = shown_participants(screen).filter(message__in=messages, role__in=[Role.SENDER, Role.SPEAKER])
    first = Part.objects.filter(author=OuterRef("id")).order_by("position").values("text")[:1]
    authors = list(writers.annotate(opening=Subquery(first)).order_by("id"))
    names = _Names(screen, {author.subject_id for author in authors} | {message.account_id for message in messages})
    proposals = shown_proposals(screen, _WAITING, Q(part__author__message__in=messages))
    waiting = Counter(proposal.part.author.message_id for proposal in proposals)
    rows = []
    for message in messages:
        own = [author for author in authors if author.message_id == message.id]
        opening = screen.redact((own and own[0].opening) or "")  # whole, since a cut could split a name
        named = list(map(names.of_participant, own))
        title = screen.redact(message.heading)
        rows.append(Row(message, title, named, names.of(message.account_id), opening[:300], waiting[message.id]))
    return rows


def sheet_of(message: Message) -> Sheet:
    screen = current_screen()
    participants = list(shown_participants(screen).filter(message=message).order_by("id"))
    proposals = shown_proposals(screen, Q(part__author__message=message))
    linked = {one.subject_id for one in participants} | {one.person_id for one in proposals}
    names = _Names(screen, linked | {message.account_id})
    account = names.of(message.account_id)
    people = people_of(message.account_id) | {
        named.id: named.name for named in map(names.of, linked) if named and named.id
    }
    facts = facts_at([account.id] if account and account.id else [])

    def with_role(*roles: str) -> list[Named]:
        return [names.of_participant(one) for one in participants if one.role in roles]

    return Sheet(
        message=message,
        title=screen.redact(message.heading),
        account=account,
        authors=with_role(Role.SENDER, Role.SPEAKER),
        recipients=with_role(Role.RECIPIENT),
        parts=[
            ShownPart(part, names.of_participant(part.author), screen.redact(part.text))
            for part in shown_parts(screen, message)
        ],
        proposals=[_shown(proposal, names, facts, people) for proposal in proposals],
        people=people,
    )


def origin_of(source: str | None, record: str) -> str:
    """The address that leads from a claim back to its message. Empty for a claim that came from none."""
    try:
        return reverse("knowledge:proposal", args=[uuid.UUID(record)]) if source == SOURCE else ""
    except ValueError:
        return ""


def _shown(proposal: Proposal, names: _Names, facts: list[Fact], people: dict[int, str]) -> ShownProposal:
    author, kind = names.of_participant(proposal.part.author), proposal.predicate.type
    person = names.of(proposal.person_id)
    who = person.name if person else proposal.name or author.name
    held = [fact for fact in facts if fact.predicate_id == proposal.predicate_id and not proposal.predicate.many]
    now = (people.get(referenced_id(it.fact) or 0) or display_value(kind, it.value, it.fact) for it in held)
    return ShownProposal(
        proposal,
        author,
        names.screen.redact(proposal.quote),
        value=day(parse_day(proposal.value)) if kind == ValueType.DATE else proposal.value or who,
        holder=who if proposal.predicate_id == BuiltIn.TITLE else "",
        now=" or ".join(now),
    )
