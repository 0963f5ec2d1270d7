from datetime import date

import pytest

from claims.reading import Moment
from handoff.portfolio import totals
from handoff.portfolio.charts import renewals_by_month
from handoff.portfolio.criteria import of_kind
from handoff.portfolio.scope import Scope
from handoff.tasks import refresh_totals
from tests.erasing import approved
from tests.facts import describe, say, when
from tests.portfolio import token


def added_up():
    return totals.totals_of(scope=Scope(Moment(when("2031-01-01"))), criteria=[of_kind("account")])


def texts(ranges):
    return {place: str(amounts) for place, amounts in ranges.items()}


@pytest.fixture(autouse=True)
def book(db):
    describe("account:a", arr="100", health="Green", renewal_date="2031-02-10")
    describe("account:b", arr="20", health="green", renewal_date="2031-02-20")
    describe("account:c", arr="EUR 7")
    describe("account:d", name="No ARR")


def test_currencies_are_kept_apart():
    found = added_up()
    assert [str(sums.total) for sums in found.currencies.values()] == ["$120", "€7"]
    assert texts(found.currencies["USD"].by_health) == {token("green"): "$120"}
    assert texts(found.currencies["EUR"].by_health) == {"": "€7"}
    assert (found.accounts_with_arr, found.contests) == (3, 0)


def test_contested_amounts_make_a_range():
    say("account:a", "arr", "150", "billing")
    say("account:a", "arr", "90", "sheet")
    usd = added_up().currencies["USD"]
    assert str(usd.total) == str(usd.renewing_soon) == str(usd.by_month["2031-02"]) == "$110 – $170"
    assert added_up().contests == 1


def test_accounts_with_the_very_same_contest_each_count():
    for key in ("account:x", "account:y"):
        say(key, "arr", "GBP 1")
        say(key, "arr", "GBP 2", "billing")
    assert str(added_up().currencies["GBP"].total) == "£2 – £4"


def test_a_contested_currency_is_certain_in_neither():
    say("account:a", "arr", "EUR 90", "billing")
    assert {str(sums.total) for sums in added_up().currencies.values()} == {"$20 – $120", "€7 – €97"}


def test_a_contested_date_or_health_is_certain_in_neither_bar():
    say("account:a", "renewal_date", "2031-06-01", "billing")
    say("account:b", "renewal_date", "2031-02-21", "billing")
    say("account:b", "health", "Red", "billing")
    usd = added_up().currencies["USD"]
    assert (str(usd.total), str(usd.renewing_soon)) == ("$120", "$20 – $120")
    assert texts(usd.by_month) == {"2031-02": "$20 – $120", "2031-06": "$0 – $100"}
    assert texts(usd.by_health) == {token("green"): "$100 – $120", token("red"): "$0 – $20"}
    chart = renewals_by_month(usd, date(2031, 1, 1))
    assert [label for _, label in chart.ticks] == ["$150", "$75", "$0"]
    assert (chart.bars[1].certain, chart.bars[1].possible) == (13.33, 80)


def test_only_a_long_list_is_cached_and_a_block_drops_it(monkeypatch, officer):
    added_up()
    say("account:d", "arr", "1")
    monkeypatch.setattr(totals, "FEW", 2)
    assert str(added_up().currencies["USD"].total) == "$121"
    say("account:e", "arr", "1")
    assert str(added_up().currencies["USD"].total) == "$121"
    describe("person:ana", name="Ana Silva")
    approved("person:ana", officer)
    assert str(added_up().currencies["USD"].total) == "$122"


@pytest.mark.parametrize(
    "query", ["", "currency=EUR", "currency=x", "at=2031-01-01", "renews=9999-12", "at=2001-01-01"]
)
def test_the_page_draws_whatever_is_asked(signed_in, auditor, query):
    say("account:d", "arr", "-0.5")
    assert signed_in(auditor).get(f"/accounts/totals/?{query}").status_code == 200


def test_a_worker_keeps_the_totals_of_all_accounts_ready(monkeypatch, signed_in, auditor):
    monkeypatch.setattr(totals, "FEW", 2)
    refresh_totals()
    say("account:d", "arr", "1")
    assert str(signed_in(auditor).get("/accounts/totals/").context["sums"].total) == "$120"
    refresh_totals()
    assert str(signed_in(auditor).get("/accounts/totals/").context["sums"].total) == "$121"
