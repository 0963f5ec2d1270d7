"""The HTTP route for messages. Their removal is an erasure's route."""

from datetime import datetime
from typing import Any

from ninja import Field, Router, Schema

from access.policy import ApiRequest, bearer
from access.roles import Role
from claims.api import Reasoned, Time
from claims.models import ACCOUNT
from claims.times import named_instant
from claims.values import parse_email, parse_key
from knowledge.messages.adding import add_note

router = Router(tags=["Messages"])


class MessageIn(Reasoned):
    author: str = Field(description="An e-mail address")
    account: str | None = Field(None, description="An account's key. Without it, the author's account")
    sent_at: Time
    text: str
    title: str = ""


class MessageOut(Schema):
    id: int
    recorded_at: datetime


@router.post("/messages", auth=bearer(Role.AGENT), response=MessageOut)
def add_message(request: ApiRequest, body: MessageIn) -> Any:
    """It can be found at once, and facts are proposed from it a little later. Sent again, it has the same id."""
    return add_note(
        text=body.text,
        title=body.title,
        author=parse_email(body.author),
        account=None if body.account is None else parse_key(body.account, ACCOUNT),
        sent_at=named_instant(body.sent_at, "sent_at"),
        by=request.user,
    )
