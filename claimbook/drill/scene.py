"""The two documents, and the steps that every check takes with them."""

import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from access.models import User
from claimbook.drill.stand_in import StandIn
from erasure.approval import approve
from erasure.document_removal import file_document_removal
from erasure.models import State
from erasure.progress import finish
from erasure.receipts import receipt_of
from knowledge.answers.asking import ask
from knowledge.documents.publishing import add_version
from knowledge.models import Conversation, Revision

REMOVED, CONTROL = "DOC-17", "DOC-18"
# Each word is all over its document and in no question, so it can only come from there.
REMOVED_WORD, CONTROL_WORD = "violet", "amber"
REMOVED_TITLE, CONTROL_TITLE = "DEMO violet return window", "DEMO amber return window"
QUESTION, QUESTION_FOR_CONTROL = "What is the return window?", "Which parcels need labels?"
IN_FORCE_FROM = datetime(2020, 1, 1, tzinfo=UTC)


class CheckFailed(Exception):
    pass


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise CheckFailed(otherwise)


@dataclass
class Scene:
    model: StandIn
    officer: User
    folder: Path

    def add_documents(self) -> Revision:
        """Returns the version of DOC-17. Its text is new each time, since a removed one would be refused."""
        control = "Amber goods have a return window of 18 days. Amber parcels need labels."
        add_version(key=CONTROL, title=CONTROL_TITLE, text=control, valid_from=IN_FORCE_FROM, by=None)
        text = f"Violet goods have a return window of 17 days. Edition {uuid.uuid4().hex}."
        return add_version(key=REMOVED, title=REMOVED_TITLE, text=text, valid_from=IN_FORCE_FROM, by=None)

    def ask_before(self, question: str = QUESTION, conversation: Conversation | None = None) -> str:
        """Prove that DOC-17 reaches the model, or its absence later would mean nothing."""
        number = len(self.model.requests)
        ask(question=question, conversation=conversation, by=None)
        sent = "".join(self.model.contexts[number:]).lower()
        require(REMOVED_WORD in sent and CONTROL_WORD in sent, "Before the removal, the context lacked a document.")
        return f"Before: context {number + 1} held {REMOVED} and {CONTROL}."

    def ask_after(self, stage: str, question: str = QUESTION, conversation: Conversation | None = None) -> str:
        """The stand-in echoes, so a reply names the context that it was made from, even when it comes from a cache."""
        earlier = len(self.model.requests)
        answer = ask(question=question, conversation=conversation, by=None)
        for number, context in enumerate(self.model.contexts[earlier:], earlier + 1):
            require(REMOVED_WORD not in context.lower(), f"{stage}: {REMOVED} was in context {number}.")
        behind = [number for number, context in enumerate(self.model.contexts, 1) if context.endswith(answer.answer)]
        require(behind, f"{stage}: the model was not asked, so {CONTROL} is not usable.")
        number, context = behind[-1], self.model.contexts[behind[-1] - 1].lower()
        require(REMOVED_WORD not in context, f"{stage}: {REMOVED} was in context {number}, whose reply was reused.")
        cited = [citation.document for citation in answer.citations]
        require(REMOVED not in cited, f"{stage}: {REMOVED} was cited.")
        require(CONTROL_WORD in context and CONTROL in cited, f"{stage}: {CONTROL} was not in context {number}.")
        return f"{stage}: context {number} held {CONTROL} only."

    def block(self) -> uuid.UUID:
        """File and approve the removal. No worker runs, so nothing is deleted until `erase`."""
        return approve(request_id=file_document_removal(document=REMOVED, by=self.officer).id, by=self.officer).id

    def erase(self, request_id: uuid.UUID) -> dict[str, Any]:
        """Purge, scrub and verify. Returns the receipt."""
        state = finish(request_id).state
        require(state == State.VERIFIED, f"The removal ended {state}, without a receipt.")
        return receipt_of(request_id=request_id, by=self.officer)
