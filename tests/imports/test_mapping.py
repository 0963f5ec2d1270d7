from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from claims.values import parse_value
from gate.errors import Refused
from imports.mapping import Question
from tests.imports.reading import TYPES, Reading, write

seeded = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@pytest.fixture
def read(tmp_path):
    """Reads a file whose first column is Id and whose other headers are predicates, unless `columns` is given."""

    def read(content, options="", tables="", *, columns=None, kind="account", **settings):
        if columns is None:
            headers = content.partition("\n")[0].replace(";", ",").replace("\t", ",").split(",")
            columns = {header: header for header in headers if header in TYPES}
        mapped = "".join(f'"{header}" = "{predicate}"\n' for header, predicate in columns.items())
        mapping = f'kind = "{kind}"\nkey = "Id"\n{options}\n[columns]\n{mapped}{tables}'
        return Reading(write(tmp_path, content), mapping, **settings)

    return read


def column(predicate, cells, separator=";"):
    return f"Id{separator}{predicate}\n" + "".join(f'a{n}{separator}"{cell}"\n' for n, cell in enumerate(cells))


def test_headers_match_in_any_case_and_spacing_or_by_alias(read):
    reading = read("KEY, account_name \na,Rye\n", tables='[aliases]\nId = ["Key"]', columns={"Account Name": "name"})
    assert reading.facts == {("account:a", "name", "rye")}


@pytest.mark.parametrize(
    ("content", "columns", "cause"),
    [
        ("Id,Plans\na,x\n", {"Plan": "plan"}, 'no column "Plan". Did you mean "Plans"'),
        ("Id,Plan,Plan\na,x,y\n", {"Plan": "plan"}, "more than one column"),
        ("Id,Plan\na,x\n", {"Plan": "plna"}, 'unknown predicate "plna". Did you mean "plan"'),
        ("Id,Plan,Tier\na,x,y\n", {"Plan": "plan", "Tier": "plan"}, "only one value"),
    ],
)
def test_a_mapping_that_does_not_fit_stops_the_file(read, content, columns, cause):
    with pytest.raises(Refused, match=cause):
        read(content, columns=columns)


def test_a_predicate_cannot_be_created_with_another_type(read):
    with pytest.raises(Refused, match="exists as number"):
        read("Id,seats\na,1\n", tables='[predicates]\nseats = "text"')


def test_a_blank_inherits_nothing_and_ends_nothing_outside_a_full_export(read):
    content = "Id,email\na,ana@example.com\nb,\nc,#N/A\n"
    assert read(content).values("email") == ["ana@example.com", None, None]
    assert [read(content, option).plan.blank_ends for option in ("", "snapshot = true")] == [False, True]


def test_a_bad_cell_is_no_blank_and_the_rest_of_its_row_counts(read):
    reading = read("Id,seats,plan,name\na,many,Pro,#REF!\n")
    [part] = reading.parts
    assert ([name for name, _ in part.cells], part.unread) == (["plan"], ["seats", "name"])
    assert [problem[:2] for problem in reading.problems] == [(2, "seats"), (2, "name")]


@pytest.mark.parametrize(("key", "cause"), [("1.23E+11", "spreadsheet"), ("", "blank"), ("person:a", "an account")])
def test_a_bad_key_refuses_the_row(read, key, cause):
    reading = read(f"Id,plan\n{key},Pro\n")
    assert reading.parts == []
    assert cause in reading.problems[0][2]
    assert [reading.plan.keys(record) for record in reading.plan] == [[None]]


def test_both_forms_of_a_salesforce_id_are_one_key_and_case_matters(read):
    reading = read("Id,plan\n001x0000002aBcD,x\n001x0000002aBcDAAU,x\n001x0000002aBcd,x\n")
    assert [part.key[-7:] for part in reading.parts] == ["aBcDAAU", "aBcDAAU", "aBcdAAE"]


def test_a_prefix_covers_keys_and_references_unless_they_have_their_own(read):
    content = "Id,champion\n7,9\n"
    assert read(content, 'prefix = "crm"').facts == {("account:crm:7", "champion", "person:crm:9")}
    assert read(content, 'prefix = "crm"', '[references]\nchampion = ""').values("champion") == ["person:9"]


def test_several_values_in_a_cell_or_in_several_columns(read):
    reading = read(
        'Id,email,Work,Mobile,note\na,"a@example.com, b@example.com; A@example.com",,415 555 0132,x; y|z\n',
        tables='[split]\nnote = "|"',
        columns={"email": "email", "Work": "phone", "Mobile": "phone", "note": "note"},
    )
    assert reading.values("email") == ["a@example.com", "b@example.com"]
    assert reading.values("phone") == ["+14155550132"]
    assert reading.values("note") == ["x; y", "z"]


def test_a_currency_column(read):
    reading = read("Id,arr,Cur\na,5,eur\nb,5,\nc,,eur\nd,£5,eur\n", 'currency = "Cur"', currency="CAD")
    assert reading.values("arr") == ["EUR 5", "CAD 5", None]
    assert "different currencies" in reading.problems[0][2]


def test_a_person_keeps_their_row_when_their_accounts_id_is_bad(read):
    reading = read("Id,name,Firm\na,Ana,1.2E+11\n", tables='[account]\nkey = "Firm"', kind="person")
    assert reading.facts == {("person:a", "name", "ana")}
    assert (reading.parts[0].unread, len(reading.problems)) == (["works_at"], 1)


@pytest.mark.parametrize(
    ("cell", "domain"),
    [
        ("https://www.Rye.example/about", "rye.example"),
        ("ana@rye.example", "rye.example"),
        ("rye.example rye.test", "rye.example"),
        ("ana@GMAIL.com", None),
        ("https://uk.linkedin.com/company/rye", None),
        ("none", None),
    ],
)
def test_only_a_companys_own_domain_is_a_hint(read, cell, domain):
    reading = read(f"Id,plan,Site\na,Pro,{cell}\n", tables='[match]\nSite = "domain"')
    assert (reading.hints("account:a"), reading.problems) == ({("domain", domain)} if domain else set(), [])


@pytest.mark.parametrize(("header", "hour"), [("Since (PST)", 17), ("Since (PDT)", 17), ("Since", 8)])
def test_a_time_is_in_the_zone_of_its_header_or_else_of_the_mapping(read, header, hour):
    options = 'valid_from = "Since (PST)"\nzone = "Europe/Berlin"'
    timed, bare = read(f"Id,plan,{header}\na,Pro,2025-07-01 10:00\nb,Pro,2025-07-01\n", options).parts
    assert timed.valid_from == datetime(2025, 7, 1, hour, tzinfo=UTC)
    assert bare.valid_from == datetime(2025, 7, 1, tzinfo=UTC)


def test_a_row_that_ends_before_it_starts_states_nothing(read):
    reading = read("Id,plan,From,To\na,Pro,2025-07-01,2025-07-01\n", 'valid_from = "From"\nvalid_to = "To"')
    assert (reading.facts, reading.parts[0].unread, reading.problems[0][1]) == (set(), ["plan"], "To")


@pytest.mark.parametrize("rows_between", [0, 1500])
def test_one_row_settles_the_day_order_of_its_column(read, rows_between):
    cells = ["01/02/2026"] * (rows_between + 1)
    assert read(column("renewal_date", [*cells, "13/02/2026"])).values("renewal_date")[0] == "2026-02-01"
    assert read(column("renewal_date", [*cells, "02/13/2026"])).values("renewal_date")[0] == "2026-01-02"


@pytest.mark.parametrize(
    ("predicate", "cells", "option", "answer", "fact"),
    [
        ("renewal_date", ["01/02/2026"], "date_order", "day-first", "2026-02-01"),
        ("renewal_date", ["01/02/2026", "13/01/2026", "01/13/2026"], "date_order", "month-first", "2026-01-02"),
        ("seats", ["1.234", "5"], "decimal", ",", "1234"),
        ("arr", ["1,234 €"], "decimal", ",", "EUR 1.234"),
    ],
)
def test_where_no_row_settles_it_the_user_is_asked(read, predicate, cells, option, answer, fact):
    with pytest.raises(Question, match=f'{option} = "{answer}"') as asked:
        read(column(predicate, cells))
    assert (asked.value.option, asked.value.column) == (option, predicate)
    assert answer in asked.value.choices
    assert read(column(predicate, cells), f'{option} = "{answer}"').values(predicate)[0] == fact


def test_a_doubtful_date_far_down_an_iso_column_is_a_bad_cell(read):
    reading = read(column("renewal_date", ["2026-01-02"] * 1500 + ["01/02/2026"]))
    assert [(number, "day first" in cause) for number, _, cause in reading.problems] == [(1502, True)]


@pytest.mark.parametrize(
    ("content", "seats"),
    [
        ('Id,seats\na,"1,200"\n', "1200"),
        ('Id,seats\na,"1,200"\nb,"1,5"\n', "1.2"),
        ("Id;seats;arr\na;1.200;3,50\n", "1200"),
        ("Id\tseats\tarr\na\t1,200\t$5,000\n", "1200"),
    ],
)
def test_the_decimal_mark_comes_from_the_column_or_else_the_file(read, content, seats):
    assert read(content).values("seats")[0] == seats


@seeded
@given(st.lists(st.decimals(-(10**7), 10**7, places=3), min_size=1, max_size=5), st.sampled_from(["en", "de", "fr"]))
def test_a_column_of_numbers_is_read_right_or_asked_about(read, numbers, locale):
    content = column("seats", [format_decimal(number, locale=locale) for number in numbers])
    try:
        reading = read(content)
    except Question:
        reading = read(content, f'decimal = "{"." if locale == "en" else ","}"')
    assert [Decimal(fact) for fact in reading.values("seats")] == numbers


@seeded
@given(
    st.lists(st.dates(date(1970, 1, 1), date(2060, 1, 1)), min_size=1, max_size=5),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m/%d/%Y 9:30 PM"]),
)
def test_a_column_of_dates_gives_the_values_of_the_clean_file(read, days, pattern):
    assume(any(day.day > 12 for day in days))
    local, clean = (read(column("renewal_date", [day.strftime(p) for day in days])) for p in (pattern, "%F"))
    assert local.parts == clean.parts


@seeded
@given(st.text("01.-aB @w", min_size=1, max_size=8), st.sampled_from(["", ".example", "@b.example"]))
def test_the_short_cuts_agree_with_the_values_of_the_api(read, start, end):
    text = f"{start}{end}".strip()
    assume(text)
    for predicate in ("name", "seats", "arr", "email", *(() if " " in text else ("domain",))):
        try:
            expected = [parse_value(TYPES[predicate][0], text).fact]
        except Refused:
            expected = []
        assert read(column(predicate, [text]), 'decimal = "."').values(predicate) == expected


def test_the_fingerprint_follows_whatever_changes_the_reading(read):
    def fingerprint(last="13/02/2026", options="", **settings):
        return read(column("renewal_date", ["01/02/2026", last]), options, **settings).plan.fingerprint

    assert fingerprint() == fingerprint("14/02/2026")
    others = [fingerprint("02/13/2026"), fingerprint(options='prefix = "crm"'), fingerprint(zone="Asia/Tokyo")]
    assert len({fingerprint(), *others}) == 4


def test_claim_rows_spell_each_type_apart(tmp_path):
    rows = ["renewal_date;01.02.2026;", "renewal_date;13.02.2026;", "arr;1.200,5;0,9", "plan;1.5;", "nonsense;x;"]
    rows += ["plan;;", "plan;Pro;2"]
    content = "Subject;Predicate;Value;Confidence\n" + "".join(f"account:a;{row}\n" for row in rows) + "a;plan;Pro;\n"
    reading = Reading(write(tmp_path, content))
    assert {fact for _, _, fact in reading.facts} == {"2026-02-01", "2026-02-13", "USD 1200.5", "1.5"}
    assert reading.parts[2].confidence == 0.9
    assert [problem[:2] for problem in reading.problems] == [
        (6, "Predicate"),
        (7, "Value"),
        (8, "Confidence"),
        (9, "Subject"),
    ]


def test_only_an_outright_null_is_a_claim_of_nothing(tmp_path):
    start = '{"subject": "account:a", "predicate": "plan"'
    reading = Reading(write(tmp_path, f'{start}, "value": null}}\n{start}}}\n{start}, "value": " "}}\n'))
    assert (reading.values("plan"), [problem[0] for problem in reading.problems]) == ([None], [2, 3])


def test_a_file_of_other_columns_needs_a_mapping(tmp_path):
    with pytest.raises(Refused, match="Without a mapping"):
        Reading(write(tmp_path, "Id,Name\na,Rye\n"))
