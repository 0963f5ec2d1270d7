from datetime import date

import pytest

from claims.promises import Promise, read_promise

DUE = date(2027, 3, 12)


@pytest.mark.parametrize(
    ("promise", "text"),
    [
        (Promise("Send the report", "Dana", DUE), "Send the report (owner: Dana, due 12 Mar 2027)"),
        (Promise("Send the report", "", DUE), "Send the report (due 12 Mar 2027)"),
        (Promise("Send the report", "Whitlock, Dana"), "Send the report (owner: Whitlock, Dana)"),
        (Promise("Fix SSO (SAML)", "Dana (CS)", DUE), "Fix SSO (SAML) (owner: Dana (CS), due 12 Mar 2027)"),
        (Promise("Two\nlines", "Dana"), "Two\nlines (owner: Dana)"),
    ],
)
def test_a_promise_is_written_and_read_back(promise, text):
    assert promise.text == text
    assert read_promise(text) == promise


@pytest.mark.parametrize(
    "text",
    ["Call back", "Call (twice)", "Call ()", "Call (due soon)", "Call (due 03/04/2027)", "(due 12 Mar 2027)"],
)
def test_other_text_is_a_promise_without_owner_or_date(text):
    assert read_promise(text) == Promise(text)


def test_a_program_may_spell_it_its_own_way():
    assert read_promise("Call (Owner: dana, Due 2027-03-12)") == Promise("Call", "dana", DUE)
