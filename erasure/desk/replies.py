"""Ready words for the person who asked, and for those who hold a copy. They name nobody."""

from django.template.loader import render_to_string

from access.installation import installation
from erasure.desk.deadlines import is_restricted
from erasure.models import UNDER_WAY, Receipt, Request, State
from erasure.personal_data import REQUESTS
from gate.screen import current_screen


def reply_for(request: Request) -> str:
    receipt = Receipt.objects.filter(request=request).values_list("document", flat=True).first()
    held_something = any(place != REQUESTS for place in request.removed)
    context = {"outcome": _outcome(request), "receipt": receipt, "held_something": held_something}
    return _written("erasure/reply.txt", request, context)


def notice_for(request: Request) -> str:
    return _written("erasure/notice.txt", request, {})


def _outcome(request: Request) -> str:
    if is_restricted(request):
        return "restricted"
    if request.state in UNDER_WAY:
        return "held" if request.held_at else "under way"
    return "extended" if request.state == State.ACCEPTED and request.extended_at else str(request.state)


def _written(template: str, request: Request, context: dict[str, object]) -> str:
    text = render_to_string(template, context | {"erasure": request, "organisation": installation().organisation})
    paragraphs = (paragraph.strip() for paragraph in text.split("\n\n"))
    return current_screen().redact("\n\n".join(filter(None, paragraphs)))
