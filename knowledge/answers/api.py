from typing import Any

from ninja import Field, Router

from access.policy import ApiRequest, bearer
from claims.api import Body, Time
from claims.reading import Moment
from claims.times import named_instant
from claims.values import parse_key
from knowledge.answers.answer import Answer
from knowledge.answers.asking import ask

router = Router(tags=["Answers"])


class QuestionIn(Body):
    question: str
    at: Time | None = Field(None, description="Without it: the date that the question names, or else now")
    known_at: Time | None = None
    subject: str | None = None


@router.post("/ask", auth=bearer(), response=Answer)
def ask_question(request: ApiRequest, body: QuestionIn) -> Any:
    """Answer from the facts, documents and messages that held on the date. Citations come best first."""
    moment = Moment(named_instant(body.at, "at"), named_instant(body.known_at, "known_at"))
    subject = None if body.subject is None else parse_key(body.subject)
    return ask(question=body.question, subject=subject, moment=moment, by=request.user).model_dump()
