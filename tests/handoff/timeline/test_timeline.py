import re
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claims.predicates import all_predicates
from claims.recording import record_claims
from claims.sources import source_named
from claims.statements import Statement
from claims.values import Value
from handoff.timeline.axis import Axis
from tests.facts import ACME, when
from tests.pages import link, read, words

BAR = re.compile(r'class="bar ([\w ]+)" href="([^"]*)">.*?<rect x="(.*?)%".*?width="(.*?)%".*?<span>(.*?)<')


def bars(html):
    return {(text, style): (float(x), float(width)) for style, _, x, width, text in BAR.findall(html)}


def test_bars_lie_where_their_periods_do(client, acme):
    html = client.get(f"/records/{acme.id}/timeline/?start=2025-01-01&end=2025-04-11&at=2025-01-21").text
    assert bars(html) == {
        ("Acme", "asserted"): (9, 91),
        ("Pro", "asserted"): (9, 22),
        ("Team", "asserted"): (31, 69),
        ("Pro", "suppressed"): (31, 69),
        ("5", "asserted"): (9, 50),
        ("5", "contested"): (59, 41),
        ("7", "contested"): (59, 41),
    }
    assert 'class="cursor" x1="20.00%"' in html
    assert "PlanPro" in words(html)


def test_an_earlier_known_time_draws_and_lists_what_was_known_then(client, acme):
    html = client.get(f"/records/{acme.id}/timeline/?known_at=2025-03-12").text
    assert ("Pro", "asserted") in bars(html)
    assert "Team" not in words(html)
    assert "They upgraded" not in html


def test_each_bar_leads_to_its_why(client, acme):
    for _, href, _, _, text in BAR.findall(client.get(f"/records/{acme.id}/timeline/").text):
        assert text in words(client.get(href.replace("&amp;", "&")).text).partition("why?")[2][:200]


def test_the_history_is_newest_first_by_month_and_follows_the_field(client, acme):
    history = read(client, acme, "timeline/").partition("History")[2]
    told = ["April 2025", "Dana Whitlock marked “Pro” as wrong", "They upgraded", "March 2025", "Billing said “7”"]
    assert sorted(told, key=history.index) == told
    assert "Billing" not in read(client, acme, "timeline/?field=2")


def test_zoom_and_pan_stay_in_the_address_with_the_moment(client, acme):
    html = client.get(f"/records/{acme.id}/timeline/?start=2025-01-01&end=2025-04-11&at=2025-02-20").text
    assert link(html, "Zoom in") == "?at=2025-02-20&start=2025-01-31&end=2025-03-12"
    assert link(html, "Fit") == "?at=2025-02-20"
    assert "start=2025-02-20&amp;end=2025-05-31" in html


def test_short_periods_are_drawn_as_blocks_that_zoom_and_the_unread_are_marked(client, acme):
    tickets, desk = all_predicates()["open_tickets"], source_named("Desk")
    days = (when("2024-01-01") + timedelta(days=number) for number in range(600))
    record_claims([Statement(ACME, tickets, Value(str(n), str(n)), desk, at) for n, at in enumerate(days)], by=None)
    path = f"/records/{acme.id}/timeline/"
    drawn = BAR.findall(client.get(path).text)
    assert len(drawn) < 30
    [unread] = [href for style, href, *_ in drawn if style == "unread"]
    earlier = BAR.findall(client.get(path + unread.replace("&amp;", "&")).text)
    assert sum(int(text.split()[0]) for *_, text in earlier) == 200
    assert ("0", "asserted") in bars(client.get(path + earlier[0][1].replace("&amp;", "&")).text)
    assert "bar unread" not in client.get(f"{path}?field={tickets.id}").text
    assert "Next" in read(client, acme, "timeline/?page=20")
    assert "Desk said “0”" in read(client, acme, "timeline/?page=21")


@pytest.mark.parametrize("query", ["start=2025-02-01&end=2025-01-01", "start=soon", "known_at=2999-01-01", "page=0"])
def test_a_wrong_address_is_refused(client, acme, query):
    assert client.get(f"/records/{acme.id}/timeline/?{query}").status_code == 400


@pytest.mark.parametrize("query", ["at=1000-01-01", "at=9000-12-31", "start=1000-01-01&end=9000-12-31"])
def test_the_ends_of_time_can_be_looked_at(client, acme, query):
    for path in ("", "timeline/", "fields/2/", "compare/"):
        read(client, acme, f"{path}?{query}")


TIMES = st.datetimes(when("1000-01-01").replace(tzinfo=None), when("9000-12-31").replace(tzinfo=None)).map(
    lambda naive: when(naive.isoformat())
)


@given(st.lists(TIMES, min_size=2, max_size=2, unique=True), TIMES)
def test_every_move_gives_an_axis_with_few_ticks(ends, cursor):
    axis = Axis(*sorted(ends))
    for moved in (axis.zoomed(0.4, cursor), axis.zoomed(2.5, cursor), axis.panned(-0.5), axis.panned(0.5)):
        assert moved.start < moved.end
        assert len(moved.ticks()) <= 9


def test_two_moments_are_compared(client, acme):
    page = read(client, acme, "compare/?then_at=2025-03-12&then_known_at=2025-03-12&at=2025-03-12")
    assert "1 field differs" in page
    assert "Plan Pro CRM Team Dana Whitlock Differs" in page
    assert "Seats 5 or 7" in page
