from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from access.policy import UserRequest, allow
from access.roles import Role
from claims.merging import merge_subjects
from claims.subjects import find_subject
from gate.errors import Refused
from gate.screen import current_screen
from handoff.duplicates.comparing import side_by_side
from handoff.portfolio.search import search
from handoff.record.labels import shown_names
from imports.matching.pairs import keep_apart, separate, suggest_duplicates, suggestions
from ui.paging import paginate


@allow(Role.AGENT)
def duplicates(request: UserRequest) -> HttpResponse:
    if request.method == "POST":
        suggest_duplicates()
        return redirect("handoff:duplicates")
    page = paginate(request, suggestions().select_related("first", "second"))
    names = shown_names({subject_id for pair in page for subject_id in (pair.first_id, pair.second_id)})
    rows = [(pair, [(it, names.get(it.id, "")) for it in (pair.first, pair.second)]) for pair in page]
    return render(request, "handoff/duplicates/list.html", {"page": page, "rows": rows})


@allow(Role.AGENT)
def choose(request: UserRequest, pk: int) -> HttpResponse:
    subject = find_subject(pk)
    name = shown_names([subject.id])[subject.id]
    hits = search(text=request.GET.get("q") or name[:100], kind=subject.kind).hits
    context = {
        "subject": subject,
        "hits": [hit for hit in hits if hit.id != subject.id],
        "members": [(it.id, current_screen().redact(it.key, subject.id)) for it in subject.members.order_by("id")],
    }
    return render(request, "handoff/duplicates/choose.html", context)


@allow(Role.AGENT)
def compare(request: UserRequest, pk: int, duplicate_pk: int) -> HttpResponse:
    kept, duplicate = find_subject(pk), find_subject(duplicate_pk)
    if kept == duplicate:
        raise Refused("These are already one record.")
    if request.method == "POST" and "apart" in request.POST:
        keep_apart(one_id=kept.id, other_id=duplicate.id, by=request.user)
        messages.success(request, "They stay two records, and will not be suggested again.")
        return redirect("handoff:duplicates")
    if request.method == "POST":
        merge_subjects(duplicate_id=duplicate.id, into_id=kept.id, by=request.user)
        messages.success(request, "Merged. Both histories are here, and you can separate them again under Merge.")
        return redirect("handoff:subject", kept.id)
    names = shown_names([kept.id, duplicate.id])
    context = {
        "records": [(it, names[it.id]) for it in (kept, duplicate)],
        "kept": kept,
        "duplicate": duplicate,
        "lines": side_by_side(kept.id, duplicate.id),
    }
    return render(request, "handoff/duplicates/compare.html", context)


@allow(Role.AGENT)
@require_POST
def unmerge(request: UserRequest, pk: int) -> HttpResponse:
    separate(member_id=pk, by=request.user)
    messages.success(request, "This is its own record again, and no import will merge the two.")
    return redirect("handoff:subject", pk)
