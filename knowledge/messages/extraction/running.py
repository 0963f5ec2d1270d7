"""Reading the waiting messages, and storing what is found as proposals."""

import logging
from collections.abc import Iterable, Iterator
from functools import partial

from django.db import transaction

from access.audit import audit
from access.installation import installation, pinned_installation
from access.models import User
from claims.built_in import BuiltIn
from claims.models import Predicate
from claims.predicates import value_reader
from claims.reading import names_of
from claims.values import parse_value
from gate.errors import Conflict, Refused
from gate.locks import Lock, held
from gate.queueing import queue_task
from gate.screen import Screen, admit_write, current_screen
from knowledge.incoming import without_the_erased
from knowledge.language_model import EXTRACTION, ModelUnavailable, Overtaken, admit_unchanged, complete, model_host
from knowledge.messages.extraction.findings import FIELDS, Finding
from knowledge.messages.extraction.model import Said, found_by_model
from knowledge.messages.extraction.rules import found_by_rules
from knowledge.messages.finding import find_message, shown_messages, shown_parts
from knowledge.messages.storing import EXTRACT
from knowledge.models import Message, Part, Participant, Passage, Proposal
from knowledge.sources import Sources, withheld_among
from knowledge.switches import switches

# A mailbox must not keep an erasure waiting for the worker. With a language model, a turn is one message.
MESSAGES_A_TURN = 25
MAX_PROPOSALS = 50  # from one reading of one message

Found = list[tuple[Part, Finding]]
State = Message.Extraction
logger = logging.getLogger(__name__)


def extract_waiting() -> bool:
    """Take one turn. Returns whether more may be waiting."""
    with held(Lock.EXTRACTOR, wait=False) as alone:
        waiting = shown_messages(current_screen()).filter(extraction=State.WAITING).order_by("id")
        ids = list(waiting.values_list("id", flat=True)[: 1 if model_host() else MESSAGES_A_TURN]) if alone else []
        for message_id in ids:
            try:
                extract(message_id)
            except Overtaken:
                break  # It still waits, and is read again under the new screen.
            except (ArithmeticError, LookupError, TypeError, ValueError):  # One odd text must not stop the queue.
                logger.exception("Message %s could not be read for facts.", message_id)
                Message.objects.filter(id=message_id).update(extraction=State.FAILED)
    return bool(ids)


def extract(message_id: int) -> None:
    """Nothing is locked while it reads. It stores only if no erasure or removal was approved meanwhile."""
    screen = current_screen()
    if message := shown_messages(screen).filter(id=message_id).first():
        found, state = _read(screen, message) if switches().extraction else ([], State.OFF)
        with transaction.atomic():
            admit_unchanged(screen)
            find_message(message_id, lock=True)
            if not switches().extraction:
                found, state = [], State.OFF
            Proposal.objects.bulk_create(_proposals(screen, message, found))
            Message.objects.filter(id=message_id).update(extraction=state)


@transaction.atomic
def read_again(*, message_id: int, by: User) -> None:
    """What was proposed before, accepted or rejected, is not proposed twice."""
    admit_write()
    if not switches().extraction:
        raise Conflict("An admin has switched off proposing facts from messages.")
    message = find_message(message_id)
    Message.objects.filter(id=message.id).update(extraction=State.WAITING)
    queue_task(EXTRACT)
    audit("message.reread", by=by, subject_id=message.account_id, message=message.id)


def _read(screen: Screen, message: Message) -> tuple[Found, str]:
    parts, zone = list(shown_parts(screen, message)), installation().zone
    names = names_of({part.author.subject_id for part in parts if part.author.subject_id})
    said = [
        Said(
            screen.redact(names.get(part.author.subject_id or 0) or part.author.name),
            (part.author.said_at or message.sent_at).astimezone(zone).date(),
            screen.redact(part.text),
        )
        for part in parts
    ]
    allowed = Predicate.objects.get(id=BuiltIn.PLAN).allowed
    plans = [name for plan, aliases in allowed.items() for name in (plan, *aliases)]
    found = [
        (part, finding)
        for part, one in zip(parts, said, strict=True)
        for finding in found_by_rules(one.text, author=one.author, said_on=one.said_on, plans=plans)
    ]
    if not model_host():
        return found, State.RULES
    sources = Sources.of(messages=[message.id], subjects=[message.account_id, *names], wordings=_sent(screen, parts))
    ask = partial(complete, purpose=EXTRACTION, sources=sources, screen=screen, by=None)
    try:
        more = [(parts[index], finding) for index, finding in found_by_model(said, lambda chat: ask(chat=chat))]
    except ModelUnavailable:
        return found, State.MODEL_FAILED
    return found + more, State.MODEL


def _sent(screen: Screen, parts: list[Part]) -> frozenset[int]:
    """The wordings of these parts, so that the receipt of anyone they name lists the request."""
    passages = Passage.objects.filter(id__in={id for part in parts for id in part.author.passages})
    sources = Sources.of(wordings=passages.values_list("wording_id", flat=True))
    return sources.wordings - withheld_among(screen, [sources]).wordings  # Those were sent redacted.


def _proposals(screen: Screen, message: Message, found: Found) -> list[Proposal]:
    """Those that are new. A reply that quotes a message already read adds none."""
    earlier = Proposal.objects.filter(part__author__message=message) | Proposal.objects.filter(
        part__digest__in={part.digest for part, _ in found}, part__author__message__account=message.account_id
    )
    known = list(earlier.select_related("part__author", "predicate"))
    new: list[Proposal] = []
    with pinned_installation():
        for proposal in _readable(screen, found):
            if len(new) < MAX_PROPOSALS and not any(_repeats(proposal, other) for other in [*known, *new]):
                new.append(proposal)
    return new


def _readable(screen: Screen, found: Iterable[tuple[Part, Finding]]) -> Iterator[Proposal]:
    """A model's value that its field cannot hold is dropped. So is anything that names a blocked person."""
    predicates = Predicate.objects.in_bulk(list(map(int, FIELDS.values())))
    readers = {id: value_reader(predicate) for id, predicate in predicates.items()}
    for part, (field, value, quote, name, by_model) in found:
        try:
            value = "" if field == BuiltIn.CHAMPION else readers[field](value).text
        except Refused:
            continue
        if quote in part.text and without_the_erased(screen, value, name) == [value, name]:
            yield Proposal(
                part=part, predicate=predicates[field], value=value, quote=quote, name=name, by_model=by_model
            )


def _repeats(new: Proposal, old: Proposal) -> bool:
    authors = [new.part.author, old.part.author]
    quoted = any(author.role == Participant.Role.QUOTED for author in authors)
    same_words = new.part_id == old.part_id or (quoted and new.part.digest == old.part.digest)
    if new.predicate_id != old.predicate_id or not (same_words or authors[0].id == authors[1].id):
        return False
    if (_fact(new), new.name) == (_fact(old), old.name):
        return True
    # One sentence may hold two promises. But the model's wording of the rules' find, or an agent's edit, is not new.
    one, other = ("".join(proposal.quote.split()) for proposal in (new, old))
    reworded = new.by_model != old.by_model and new.predicate_id == BuiltIn.PROMISE
    return same_words and (one in other or other in one) and (reworded or not old._state.adding)


def _fact(proposal: Proposal) -> str:
    return (
        proposal.value and parse_value(proposal.predicate.type, proposal.value, currency=installation().currency).fact
    )
