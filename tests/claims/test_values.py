from contextlib import suppress
from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from claims.amounts import parse_number
from claims.values import ValueType, display_value, money_parts, parse_value
from gate.errors import Refused

seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("kind", "spellings", "fact"),
    [
        ("text", ["Pro Plan", " pro  plan"], "pro plan"),
        ("number", ["1,200.00", 1200, 1200.0, "1.2E3", Decimal("1200.0"), "1 200", "+1200", "１２００"], "1200"),
        ("number", ["-0.5", "(0.50)", "\u2212.5", "0.5-"], "-0.5"),
        ("money", ["$1,200", 1200, "USD 1200", "1200 usd", "$1,200.00 USD", {"amount": 1200}], "USD 1200"),
        ("money", ["1200 EUR", "1200EUR", "€1,200", {"amount": "1200.0", "currency": "eur"}], "EUR 1200"),
        ("money", ["-$5", "$-5", "($5.00)", "USD -5"], "USD -5"),
        ("money", ["CHF 1'200"], "CHF 1200"),
        ("date", ["2026-02-13", "13 Feb 2026", "2/13/2026", "2026-02-13T10:00:00Z"], "2026-02-13"),
        ("boolean", [True, "Yes", 1], "true"),
        ("email", ["Ana@Example.com"], "ana@example.com"),
        ("phone", ["(415) 555-0132", 4155550132], "+14155550132"),
        ("domain", ["Acme.example", "https://www.acme.example:8443/a?b", "acme.example."], "acme.example"),
        ("account", ["Acme", "account:Acme"], "account:Acme"),
        ("account", ["Zoë Ltd", "Zoe\u0308\u00a0Ltd"], "account:Zoë Ltd"),
        ("account", ["001x0000002xLCV", "001x0000002xLCVAA2"], "account:001x0000002xLCVAA2"),
    ],
)
def test_spellings_of_one_fact(kind, spellings, fact):
    assert {parse_value(kind, raw).fact for raw in spellings} == {fact}


@pytest.mark.parametrize(
    ("kind", "raw", "cause"),
    [
        ("text", " \u200b", "blank"),
        ("text", "a\x00b", "NUL"),
        ("text", "a\ud800", "Unicode"),
        pytest.param("text", "a" * 10_001, "longer", id="long"),
        ("text", {"a": 1}, "wrong type"),
        ("number", True, "wrong type"),
        ("number", float("nan"), "finite"),
        ("number", "NaN", "not a number"),
        ("number", "1e999", "out of range"),
        ("number", "1,5", "not a number"),
        ("money", "lots", "not an amount"),
        ("money", "12 ABC", "currency"),
        ("money", "€12 USD", "two currencies"),
        ("money", {"sum": 1}, "amount"),
        ("date", "01/02/2026", "day first"),
        ("boolean", "maybe", "neither"),
        ("email", "ana at example.com", "e-mail"),
        ("phone", "4.15556E+11", "phone"),
        ("domain", "not a site", "domain"),
        ("account", "person:ana", "an account"),
        ("person", "person:", "between"),
    ],
)
def test_refusals_name_the_cause(kind, raw, cause):
    with pytest.raises(Refused, match=cause):
        parse_value(kind, raw)


def test_a_dollar_sign_means_the_default_currency_only_if_that_is_a_dollar():
    assert money_parts(parse_value("money", "$5", currency="CAD").fact) == ("CAD", 5)
    assert money_parts(parse_value("money", "$5", currency="EUR").fact) == ("USD", 5)


@pytest.mark.parametrize(
    ("kind", "raw", "shown"),
    [
        ("money", 120000, "$120,000"),
        ("money", "-1200.5 CHF", "-CHF 1,200.50"),
        ("number", "12000", "12,000"),
        ("date", "2026-02-12", "12 Feb 2026"),
        ("boolean", "y", "Yes"),
        ("text", " Pro ", "Pro"),
    ],
)
def test_display(kind, raw, shown):
    assert display_value(kind, *parse_value(kind, raw)) == shown


@seeded
@given(st.decimals(-(10**12), 10**12, places=3))
def test_a_number_survives_every_local_spelling(number):
    for locale, mark in (("en_US", "."), ("en_IN", "."), ("de_DE", ","), ("fr_FR", ","), ("sv", ",")):
        assert Decimal(parse_number(format_decimal(number, locale=locale), mark)) == number


@seeded
@given(st.text("0123456789.,-+e$ /:T()@aé", max_size=12))
def test_any_text_is_refused_or_has_a_fact_that_reads_as_itself(text):
    for kind in ValueType:
        fact = None
        with suppress(Refused):
            fact = parse_value(kind, text).fact
        assert fact is None or parse_value(kind, fact).fact == fact
