"""An answer, as the API returns it, a page shows it and a conversation keeps it."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field


class Citation(BaseModel):
    document: str | None = Field(description="The document's key; null for a message")
    revision: int | None
    valid_from: datetime = Field(description="When the version came into force, or the message was sent")
    valid_to: datetime | None
    text: str
    title: str
    section: str
    account: str = Field(description="The name of the one account that it belongs to, if any")
    document_id: int | None
    message: int | None
    position: int


class AnsweredFact(BaseModel):
    subject: str
    predicate: str
    value: str
    status: Literal["asserted", "contested"]
    valid_from: datetime
    valid_to: datetime | None
    claims: list[str]


class Statement(BaseModel):
    """What holds for one field of one subject, in words."""

    subject_id: int
    text: str
    contested: bool = False


class Answer(BaseModel):
    question: str
    answer: str
    at: datetime = Field(description="The instant that it is true for")
    known_at: datetime | None
    date_note: str = Field(description="The date in words, and where it came from")
    citations: list[Citation]
    facts: list[AnsweredFact]
    statements: list[Statement]
    notices: list[str]
    worded_by_model: bool = False


class KeptAnswer(Answer):
    """With what a follow-up question builds on."""

    topic: str
    subject_ids: list[int]
    is_dated: bool
