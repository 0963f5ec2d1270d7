"""Answering a question.

Everything is read under one screen. The request to a model is admitted, and the answer is kept and returned, only if
that screen still stands. Otherwise it all starts again.
"""

from contextlib import suppress

from django.db import transaction
from django.utils import timezone

from access.audit import audit
from access.installation import installation
from access.models import User
from claims.reading import NOW, Moment
from claims.subjects import find_subject
from gate.errors import Conflict, Forbidden
from gate.screen import Screen, current_screen
from knowledge.answers import cache
from knowledge.answers.answer import KeptAnswer
from knowledge.answers.conversations import MAX_TURNS, keep_turn, turns_of
from knowledge.answers.gathering import Grounded, gather
from knowledge.answers.prompt import chat_for
from knowledge.incoming import checked, without_the_erased
from knowledge.language_model import ANSWER, ModelUnavailable, Overtaken, admit_unchanged, complete, model_host
from knowledge.models import Conversation
from knowledge.sources import Sources
from knowledge.switches import switches

MAX_QUESTION_LENGTH = 1_000
SWITCHED_OFF = "An admin has switched answers off."
_ATTEMPTS = 3


def ask(
    *,
    question: str,
    by: User | None,
    subject: str | int | None = None,
    moment: Moment = NOW,
    conversation: Conversation | None = None,
) -> KeptAnswer:
    """Call it outside a transaction. The answer becomes the next turn of `conversation`, which may be unsaved."""
    if not switches().answers:
        raise Forbidden(SWITCHED_OFF)
    question = checked(question, what="question", limit=MAX_QUESTION_LENGTH)
    for _ in range(_ATTEMPTS):
        screen = current_screen()
        [question] = without_the_erased(screen, question)
        with suppress(Overtaken), timezone.override(installation().zone):
            return _answer(question, by, subject, moment, conversation, screen)
    raise Overtaken


def _answer(
    question: str,
    by: User | None,
    key_or_id: str | int | None,
    moment: Moment,
    conversation: Conversation | None,
    screen: Screen,
) -> KeptAnswer:
    subject = None if key_or_id is None else find_subject(key_or_id)
    turns = turns_of(conversation, screen) if conversation else []
    if len(turns) >= MAX_TURNS:
        raise Conflict(f"A conversation holds at most {MAX_TURNS} questions. Start a new one.")
    earlier = [(turn.answer, turn.sources) for turn in turns if turn.answer]
    answer, sources = gather(question, subject, moment, screen, earlier[-1] if turns and turns[-1].answer else None)
    if model_host() and (answer.citations or answer.facts):
        sources = _word_by_model((answer, sources), earlier, screen, by)
    with transaction.atomic():
        admit_unchanged(screen)
        turn_id = keep_turn(conversation, answer, sources, screen).id if conversation else None
        for subject_id in (*answer.subject_ids,) or (None,):
            counts = {"facts": len(answer.facts), "citations": len(answer.citations)}
            audit("question.answered", by=by, subject_id=subject_id, turn=turn_id, at=answer.at, **counts)
    return answer


def _word_by_model(current: Grounded, earlier: list[Grounded], screen: Screen, by: User | None) -> Sources:
    """Put the model's words in the answer, and return all that it now rests on."""
    answer, own_sources = current
    chat, sources = chat_for(current, earlier)
    keys = cache.keys_of(answer, chat)
    if (reply := cache.recall(keys, screen)) is None:
        try:
            reply = complete(purpose=ANSWER, chat=chat, sources=sources, screen=screen, by=by)
        except ModelUnavailable as failure:
            answer.notices.append(f"{failure} Here are the facts and passages themselves.")
            return own_sources
        with transaction.atomic():
            admit_unchanged(screen)
            [reply] = without_the_erased(screen, reply)
            cache.remember(keys, reply, sources)
    # Whatever the model made of them, contested facts are stated as such.
    answer.answer = "\n\n".join([reply, *(statement.text for statement in answer.statements if statement.contested)])
    answer.worded_by_model = True
    return sources
