from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from gate.errors import Refused
from knowledge.answers.dates import read_date

NOW = datetime(2026, 6, 15, 12, tzinfo=ZoneInfo("Europe/Berlin"))


@pytest.mark.parametrize(
    ("question", "day"),
    [
        ("What did it say in March 2021?", "2021-03-31"),
        ("refund policy, Sept. 2021", "2021-09-30"),
        ("And in 2022?", "2022-12-31"),
        ("as of 2021-02-19", "2021-02-19"),
        ("on the 3rd of March, 2021", "2021-03-03"),
        ("on March 3, 2021", "2021-03-03"),
        ("on 25/12/2021", "2021-12-25"),
        ("in 2021-03", "2021-03-31"),
        ("in 03/2021", "2021-03-31"),
        ("on 2021/03/15", "2021-03-15"),
        ("on 15-Mar-2021", "2021-03-15"),
        ("as of 2021-03-15T10:00:00Z", "2021-03-15"),
        ("in the second quarter of 2021", "2021-06-30"),
        ("What did it say in March last year?", "2025-03-31"),
        ("What is the plan as of March?", "2026-03-31"),
        ("in Q1 2024", "2024-03-31"),
        ("What was the plan in March?", "2026-03-31"),
        ("What was the plan in November?", "2025-11-30"),
        ("on 3 July", "2025-07-03"),
        ("last June", "2025-06-30"),
        ("before March 2021", "2021-02-28"),
        ("at the start of 2021", "2021-01-01"),
        ("What was the plan last month?", "2026-05-31"),
        ("Who was the owner last year?", "2025-12-31"),
        ("What did it say two weeks ago?", "2026-06-01"),
        ("What was it yesterday?", "2026-06-14"),
    ],
)
def test_a_named_stretch_stands_for_its_end(question, day):
    dated = read_date(question, NOW)
    assert dated.at.astimezone(NOW.tzinfo).date().isoformat() == day
    assert dated.phrase in question
    assert dated.phrase not in dated.rest


@pytest.mark.parametrize(
    "question",
    [
        "May we cancel?",
        "What was it ſix days ago?",
        "What was sold in Maré?",
        "Can we cancel in March?",
        "I paid last March. Can I get a refund?",
        "Is the 2021 price list cheaper?",
        "Are we in marketing?",
        "I was charged last month. Can I get a refund?",
        "What is the plan in June 2026?",
        "What is the plan today?",
    ],
)
def test_other_questions_are_about_now(question):
    assert read_date(question, NOW).at is None


@pytest.mark.parametrize(("question", "cause"), [("on 31 February 2021", "no such day"), ("on 3/4/2021", "day first")])
def test_a_date_is_never_guessed(question, cause):
    with pytest.raises(Refused, match=cause):
        read_date(question, NOW)
