from gate.personal_data import Custom, OfPerson, Personal, Removable
from knowledge.messages import forgetting
from knowledge.messages.finding import PARTICIPANT
from knowledge.models import CachedAnswer, Message, Part, Participant, Passage, Proposal, Turn, Wording
from knowledge.sources import MESSAGE, PASSAGE

_MENTIONS = "Mentions in other people's messages"
_PROPOSALS = "Facts proposed from messages"


def _describe(message_id: int) -> str:
    message = Message.objects.filter(id=message_id).first()
    return message.heading if message else f"Message {message_id}"


def _remains(message_id: int) -> int:
    """Parts and proposals cannot outlast their message: the database forbids it."""
    left = [
        Message.objects.filter(id=message_id),
        Passage.objects.filter(message_id=message_id),
        *(model.objects.filter(messages__contains=[message_id]) for model in (Turn, CachedAnswer)),
    ]
    return sum(rows.count() for rows in left)


def _remains_of_passage(passage_id: int) -> int:
    return Passage.objects.filter(id=passage_id).count() + Wording.objects.filter(passages__isnull=True).count()


DECLARED = [
    OfPerson(forgetting.of_person),
    Custom(
        [Proposal], label=_PROPOSALS, reach=forgetting.proposals_in_reach, remove=forgetting.remove_proposals, order=40
    ),
    Custom(
        [Part],
        label="Their words in messages, also where quoted",
        reach=forgetting.parts_in_reach,
        remove=forgetting.delete_rows,
        order=41,
    ),
    Custom(
        [Participant],
        label="Senders, recipients and speakers of messages",
        reach=forgetting.participants_in_reach,
        remove=forgetting.delete_rows,
        order=42,
    ),
    Custom([Message], label="Messages", reach=forgetting.messages_in_reach, remove=forgetting.delete_rows, order=43),
    Personal(Message, label=_MENTIONS, redact=["title"]),
    Personal(Part, label=_MENTIONS, redact=["text"]),
    Personal(Participant, label=_MENTIONS, subject="subject_id", redact=["name", "address"]),
    Personal(Proposal, label=_PROPOSALS, subject="person_id", delete_on_mention=["value", "name"], redact=["quote"]),
    Removable(
        kind=MESSAGE,
        label="Message",
        references=lambda: Message.objects.values_list("id", "digest"),
        describe=_describe,
        remains=_remains,
        belongings=forgetting.of_message,
    ),
    # These only go along with a person or a message. They have no references, so no request can name one.
    Removable(
        kind=PARTICIPANT,
        label="Shares of other messages",
        references=list,
        describe=str,
        remains=lambda id: Participant.objects.filter(id=id).count(),
    ),
    Removable(
        kind=PASSAGE, label="Passages of other messages", references=list, describe=str, remains=_remains_of_passage
    ),
]
