from knowledge.models.answers import CachedAnswer, Conversation, Dispatch, Sourced, Turn
from knowledge.models.documents import Document, Ending, Period, Revision
from knowledge.models.messages import Message, Part, Participant, Proposal
from knowledge.models.passages import Embedding, Passage, Wording
from knowledge.models.switches import Switches

__all__ = [
    "CachedAnswer",
    "Conversation",
    "Dispatch",
    "Document",
    "Embedding",
    "Ending",
    "Message",
    "Part",
    "Participant",
    "Passage",
    "Period",
    "Proposal",
    "Revision",
    "Sourced",
    "Switches",
    "Turn",
    "Wording",
]
