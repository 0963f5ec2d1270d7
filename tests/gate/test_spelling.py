import re
import sys

import pytest

from gate.spelling import fold_email, fold_phone, fold_text


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (" Pro\t Plan ", "pro plan"),
        ("Zoë", "ZOE\u0308"),
        ("Straße", "STRASSE"),
        ("Ｐｒｏ\u00a0plan", "pro plan"),
        ("O’Brien\u200b", "o'brien"),
    ],
)
def test_spellings_of_one_text_fold_alike(one, other):
    assert fold_text(one) == fold_text(other)


def test_accents_still_tell_texts_apart():
    assert fold_text("Zoë") != fold_text("Zoe")


def test_no_character_folds_to_an_upper_case_ascii_letter():
    assert not re.search("[A-Z]", fold_text(" ".join(map(chr, range(sys.maxunicode + 1)))))


@pytest.mark.parametrize("text", [" ANA@Example.com", "Ana Li <ana@example.com>", "mailto:ana@example.com"])
def test_an_address_is_bare_and_lower_case(text):
    assert fold_email(text) == "ana@example.com"


@pytest.mark.parametrize(
    ("text", "region", "folded"),
    [
        ("(415) 555-0132", "US", "+14155550132"),
        ("+1 415.555.0132", "GB", "+14155550132"),
        ("415-555-0132 ext. 12", "US", "+14155550132;ext=12"),
        ("+14155550132;ext=12", "US", "+14155550132;ext=12"),
        ("020 7946 0958", "GB", "+442079460958"),
        ("+44 (0)20 7946 0958", "US", "+442079460958"),
        ("555-0132", "US", "5550132"),
    ],
)
def test_phone_numbers(text, region, folded):
    assert fold_phone(text, region) == folded
