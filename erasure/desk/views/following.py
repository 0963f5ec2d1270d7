"""One request's page, and the part of it that follows the work."""

import uuid
from typing import Any

import xxhash
from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRefresh

from access.policy import UserRequest, allow
from access.roles import Role
from erasure.desk import casework, deadlines, listing, replies, review
from erasure.desk.stages import progress_of
from erasure.desk.summaries import summary_of
from erasure.desk.views.actions import offered_actions
from erasure.models import RESTRICTION, UNDER_WAY, Request
from erasure.requests import request_for


@allow(Role.AGENT, *listing.READERS)
def request_page(request: UserRequest, id: uuid.UUID) -> HttpResponse:
    erasure = request_for(request_id=id, by=request.user)
    context = _progress(request, erasure) | {
        "actions": offered_actions(erasure, request.user),
        "what_goes": review.what_goes(erasure),
        "other_approvers": review.other_approvers(erasure, request.user),
        "reply": replies.reply_for(erasure) if erasure.is_about_person else "",
        "is_answered": casework.is_answered(erasure),
        "is_restricted": deadlines.is_restricted(erasure),
    }
    if request.user.has_role(*listing.READERS) and erasure.approved_at:
        context |= {
            "recipients": casework.recipients_of(erasure),
            "notice": replies.notice_for(erasure),
            "refusals": list(listing.refusals(by=request.user).filter(request=erasure.id)),
        }
    return render(request, "erasure/request.html", context)


@allow(Role.AGENT, *listing.READERS)
def progress(request: UserRequest, id: uuid.UUID) -> HttpResponse:
    """Polled. Nothing is swapped while nothing changes, and the whole page is loaded again at the end."""
    context = _progress(request, request_for(request_id=id, by=request.user))
    if not context["is_live"]:
        return HttpResponseClientRefresh()
    if request.GET.get("seen") == context["seen"]:
        return HttpResponse(status=204)
    return render(request, "erasure/progress.html", context | {"is_poll": True})


def _progress(request: UserRequest, erasure: Request) -> dict[str, Any]:
    summary = summary_of(erasure)
    stages = progress_of(erasure) if erasure.approved_at and erasure.kind != RESTRICTION else None
    checks = [(line.label, line.badge, line.check and line.check.examined) for line in stages.lines] if stages else []
    shown = (summary.status, erasure.step, erasure.retry_at, erasure.scrub_asked, checks)
    return {
        "erasure": erasure,
        "summary": summary,
        "progress": stages,
        "is_live": bool(stages) and erasure.state in UNDER_WAY and not erasure.held_at,
        "seen": xxhash.xxh64_hexdigest(repr(shown).encode()),
        "is_officer": request.user.has_role(Role.PRIVACY),
    }
