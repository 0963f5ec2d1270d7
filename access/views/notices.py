from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from access.notices import mark_read
from access.policy import UserRequest, allow_signed_in
from ui.paging import paginate


@allow_signed_in
def notices(request: UserRequest) -> HttpResponse:
    if request.method == "POST":
        mark_read(user=request.user)
        return redirect("access:notices")
    return render(request, "access/notices.html", {"page": paginate(request, request.user.notices.order_by("-pk"))})


@allow_signed_in
@require_POST
def open_notice(request: UserRequest, notice_id: int) -> HttpResponse:
    notice = get_object_or_404(request.user.notices, pk=notice_id)
    mark_read(user=request.user, notice_id=notice_id)
    return redirect(notice.url)
