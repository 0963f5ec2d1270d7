from itertools import permutations

import pytest

from tests.imports.reading import Reading, write

MAPPING = """
kind = "account"
key = "Customer"
record = "Id"
currency = "Currency"
match = { Email = "domain" }
filters = [{ column = "Status", only = ["active"] }]
rollups = [
    { predicate = "arr", take = "arr", column = "Amount", quantity = "Quantity", interval = "Interval" },
    { predicate = "seats", take = "sum", column = "Quantity" },
    { predicate = "open_tickets", take = "count" },
    { predicate = "plan", take = "latest", column = "Plan", by = "Start" },
]
"""
FIRST = {
    **{"Id": "1", "Customer": "a", "Status": "Active", "Amount": "10,50", "Quantity": "2", "Interval": "month"},
    **{"Currency": "usd", "Plan": "Pro", "Start": "2025-01-01", "Email": "ana@rye.example"},
}


@pytest.fixture
def roll(tmp_path):
    def roll(*changes):
        rows = [FIRST.keys(), *((FIRST | change).values() for change in changes)]
        return Reading(write(tmp_path, "".join(";".join(row) + "\n" for row in rows)), MAPPING)

    return roll


def totals(reading):
    return {name: fact for _, name, fact in reading.facts}


def test_rows_in_any_order_become_one_record(roll):
    yearly = {"Id": "2", "Amount": "1.000", "Quantity": "1", "Interval": "year", "Plan": "Max", "Start": "2025-06-01"}
    cancelled = {"Id": "3", "Status": "canceled", "Plan": "Old", "Start": "2025-09-01"}
    for rows in permutations([{}, yearly, cancelled]):
        reading = roll(*rows)
        assert len(reading.parts) == 1
        assert totals(reading) == {"arr": "USD 1252", "seats": "3", "open_tickets": "2", "plan": "max"}


def test_a_row_that_comes_twice_counts_once(roll):
    assert totals(roll({}, {}))["arr"] == "USD 252"


def test_a_subject_whose_rows_are_all_filtered_out_counts_zero(roll):
    reading = roll({"Status": "canceled", "Currency": "eur"})
    assert totals(reading) == {"arr": "EUR 0", "seats": "0", "open_tickets": "0"}
    assert reading.plan.tally.filtered == 1


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"Currency": "eur"}, "EUR and USD"),
        ({"Amount": "some"}, 'row 3, "Amount"'),
        ({"Interval": "fortnight"}, "billing interval"),
        ({"Interval": ""}, "interval is blank"),
    ],
)
def test_no_partial_or_mixed_sum_is_stated(roll, change, cause):
    reading = roll({}, {"Id": "2"} | change)
    assert (reading.parts[0].unread, totals(reading)["seats"]) == (["arr"], "4")
    assert cause in reading.problems[0][2]


def test_a_ragged_row_spoils_the_totals_of_its_subject_only(roll):
    reading = roll({}, {"Id": "2", "Plan": "a;b"}, {"Id": "3", "Customer": "b"}, {"Customer": "c", "Plan": "a;b"})
    assert [(part.key, len(part.unread)) for part in reading.parts] == [("account:a", 4), ("account:b", 0)]
    assert [row.number for row in reading.bad_rows] == [3, 5]


def test_a_row_without_a_subject_is_bad(roll):
    reading = roll({}, {"Id": "2", "Customer": ""})
    assert [(row.number, row.column) for row in reading.bad_rows] == [(3, "Customer")]
    assert (reading.plan.tally.good, reading.plan.tally.bad) == (1, 1)


def test_the_domain_to_match_on_is_that_of_most_rows(roll):
    agency = {"Id": "2", "Email": "bo@agency.example"}
    assert roll({}, agency).hints("account:a") == set()
    assert roll({}, agency, {"Id": "3", "Email": "cy@rye.example"}).hints("account:a") == {("domain", "rye.example")}
