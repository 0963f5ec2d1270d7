from datetime import UTC, date, datetime, timedelta

import pytest
from django.template import Context, RequestContext, Template
from django.utils import timezone

from gate.errors import Refused
from ui import dates
from ui.paging import paginate, sort_of

TODAY = date(2026, 1, 2)


def rendered(source, request, **context):
    return Template("{% load ui %}" + source).render(RequestContext(request, context))


@pytest.mark.parametrize(
    ("days", "words"),
    [
        (0, "today"),
        (1, "tomorrow"),
        (-1, "yesterday"),
        (41, "in 41 days"),
        (-150, "5 months ago"),
        (1100, "in 3 years"),
    ],
)
def test_relative_dates(days, words):
    assert dates.relative(TODAY + timedelta(days=days), TODAY) == words


def test_instants_show_in_the_active_zone_and_dates_stay_put():
    instant = datetime(2026, 6, 1, 2, 5, tzinfo=UTC)
    with timezone.override("America/Los_Angeles"):
        assert dates.moment(instant) == "31 May 2026, 19:05"
        assert dates.day(date(2026, 6, 1)) == "1 Jun 2026"
    assert dates.short_day(date(2026, 6, 1), TODAY) == "1 Jun"
    assert dates.short_day(date(2025, 6, 1), TODAY) == "1 Jun 2025"
    assert dates.ago(instant, now=instant + timedelta(minutes=130)) == "2 h ago"


def test_pages_cover_every_row_once_and_keep_the_filters(rf):
    requests = [rf.get("/", {"page": number, "q": "a&b"}) for number in (1, 2, 3)]
    pages = [paginate(request, range(6), size=3) for request in requests]
    assert [(page.rows, page.has_next) for page in pages] == [([0, 1, 2], True), ([3, 4, 5], False), ([], False)]
    assert 'href="?page=2&amp;q=a%26b"' in rendered("{% pagination page %}", requests[0], page=pages[0])


@pytest.mark.parametrize("page", ["0", "-1", "x", "²", "9" * 5000])
def test_a_wrong_page_is_refused(rf, page):
    with pytest.raises(Refused, match="page must be a number"):
        paginate(rf.get("/", {"page": page}), [])


def test_a_sort_link_turns_the_order_round_and_returns_to_the_first_page(rf):
    request = rf.get("/", {"sort": "name", "page": 4})
    header = rendered('{% sort_header sort "name" "Name" %}', request, sort=sort_of(request, ["name"], "name"))
    assert 'aria-sort="ascending"' in header and 'href="?sort=-name"' in header
    with pytest.raises(Refused, match="sorts by: name"):
        sort_of(rf.get("/", {"sort": "password"}), ["name"], "name")


def test_components_keep_text_as_text(rf):
    source = '{% badge text text %}{% avatar text %}{% banner "ok" %}{{ text }}{% endbanner %}'
    assert "<i" not in rendered(source, rf.get("/"), text='"><i>')


def test_a_refusal_is_a_page_with_its_status_or_plain_words_for_htmx(agent, signed_in):
    page = signed_in(agent).get("/settings/users/")
    assert (page.status_code, page["Cache-Control"]) == (403, "no-store")
    assert "<h1>Not allowed</h1>" in page.text
    assert signed_in(agent).get("/settings/users/", headers={"HX-Request": "true"}).text == "This needs the admin role."


def test_a_nul_in_the_address_is_refused(admin, signed_in):
    assert signed_in(admin).get("/settings/users/?q=%00").status_code == 400


def test_the_page_for_a_fault_needs_neither_a_request_nor_the_database():
    assert "Something went wrong" in Template('{% include "500.html" %}').render(Context())
