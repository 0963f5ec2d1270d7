import pytest

from claims.known_time import pin_known_time
from gate.errors import Conflict, Refused
from knowledge.documents.diff import differences
from knowledge.documents.publishing import end_document, undo_ending
from knowledge.documents.reading import text_of
from knowledge.models import Revision, Wording
from tests.facts import ACME, describe, when
from tests.knowledge.library import add, cited

pytestmark = pytest.mark.django_db
QUESTION = "How long do refunds take?"


@pytest.fixture
def refunds():
    add("refunds", "Refunds take 30 days.", "2020-01-01")
    return add("refunds", "Refunds take 14 days.", "2022-01-01").document


def test_each_date_gets_the_version_in_force(refunds):
    assert cited(QUESTION, "2019-12-31") == []
    assert cited(QUESTION, "2021-12-31T23:59:59") == [("refunds", 1)]
    assert cited(QUESTION, "2022-01-01") == cited(QUESTION) == [("refunds", 2)]


def test_a_late_version_takes_its_place_and_leaves_what_was_known(refunds):
    before = pin_known_time()
    late = add("refunds", "Refunds take 21 days.", "2021-01-01")
    assert cited(QUESTION, "2021-06-01") == cited(QUESTION, "2021-06-01", late.recorded_at) == [("refunds", 3)]
    assert cited(QUESTION, "2021-06-01", before) == [("refunds", 1)]
    assert cited(QUESTION) == [("refunds", 2)]


def test_a_version_of_the_same_date_corrects_and_a_repeat_adds_nothing(refunds):
    assert add("refunds", "Refunds take 14 days.", "2022-01-01").number == 2
    assert add("refunds", "Refunds take 15 days.", "2022-01-01").number == 3
    assert cited(QUESTION) == [("refunds", 3)]


def test_ending_keeps_the_past_and_can_be_undone(refunds):
    before = pin_known_time()
    ending = end_document(document="refunds", at=when("2021-01-01"), by=None)
    assert end_document(document="refunds", at=when("2021-01-01"), by=None) == ending
    assert cited(QUESTION, "2020-12-31") == [("refunds", 1)]
    assert cited(QUESTION, "2021-01-01") == cited(QUESTION) == []
    assert cited(QUESTION, known_at=before) == [("refunds", 2)]
    with pytest.raises(Conflict, match="already ended"):
        end_document(document="refunds", at=when("2023-01-01"), by=None)
    undo_ending(document_id=refunds.id, ending_id=ending.id, by=None)
    assert cited(QUESTION) == [("refunds", 2)]


def test_a_new_version_brings_an_ended_document_back(refunds):
    end_document(document="refunds", at=when("2023-01-01"), by=None)
    add("refunds", "Refunds take 7 days.", "2024-01-01")
    assert (cited(QUESTION, "2023-06-01"), cited(QUESTION)) == ([], [("refunds", 3)])


def test_a_version_that_an_ending_cancelled_can_be_added_again(refunds):
    end_document(document="refunds", at=when("2021-01-01"), by=None)
    assert add("refunds", "Refunds take 30 days.", "2020-01-01").number == 1
    assert cited(QUESTION) == []
    assert add("refunds", "Refunds take 14 days.", "2022-01-01").number == 3
    assert (cited(QUESTION, "2021-06-01"), cited(QUESTION)) == ([], [("refunds", 3)])


def test_an_unchanged_passage_is_stored_once():
    add("terms", "# Fees\n\nFees are due monthly.\n\n# Notice\n\nGive 30 days.")
    second = add("terms", "# Fees\n\nFees are due monthly.\n\n# Notice\n\nGive 60 days.", "2021-01-01")
    assert Wording.objects.count() == 3
    assert text_of(second) == "# Fees\n\nFees are due monthly.\n\n# Notice\n\nGive 60 days."


def test_an_accounts_document_is_not_cited_for_another(refunds):
    describe(ACME, name="Acme Corp")
    describe("account:globex", name="Globex")
    add("acme-contract", "Refunds take 2 days.", title="Refunds", account=ACME)
    assert {key for key, _ in cited(QUESTION, subject=ACME)} == {"acme-contract", "refunds"}
    assert cited(QUESTION, subject="account:globex") == [("refunds", 2)]
    assert cited(QUESTION)[0] == ("refunds", 2)
    with pytest.raises(Conflict, match="another account"):
        add("acme-contract", "Refunds take a year.", account="account:globex")


@pytest.mark.parametrize(
    ("key", "text", "cause"),
    [
        ("k", "  ", "text is empty"),
        ("k\x00", "a", "NUL"),
        ("k" * 201, "a", "200"),
        ("k", "a" * 1_000_001, "1,000,000"),
        ("k", "# a\n\nb\n\n" * 10_001, "10,000 sections"),
    ],
    ids=["empty", "nul", "key", "long", "sections"],
)
def test_bad_input_is_named(key, text, cause):
    with pytest.raises(Refused, match=cause):
        add(key, text, title="T")
    assert not Revision.objects.exists()


def test_a_diff_marks_the_words_that_changed():
    [_, changed] = differences("Title\n\nRefunds take 30 days.", "Title\n\nRefunds take 14 days.")
    assert changed == [("same", "Refunds take "), ("removed", "30 "), ("added", "14 "), ("same", "days.")]
    assert differences("Same", "Same") == []


def test_a_diff_that_would_take_minutes_is_coarser_and_still_whole():
    old, new = "0 | 1 | " * 700 + "end", "0 | 2 | " * 700 + "end"
    [runs] = differences(old, new)
    assert len(runs) < 10
    for text, other in ((old, "added"), (new, "removed")):
        assert "".join(run.text for run in runs if run.kind != other).strip() == text


def test_the_routes(api, agent, auditor, officer):
    version = {"key": "DOC-1", "title": "Refunds", "text": "Refunds take **30** days.", "valid_from": "2020-01-01"}
    assert api(auditor).post("/documents", version).status_code == 403
    assert api(agent).post("/documents", version | {"valid_from": "soon"}).status_code == 400
    assert api(agent).post("/documents", version).json()["revision"] == 1
    assert api(agent).post("/documents/end", key="DOC-2", at="2021-01-01").status_code == 404
    assert api(agent).post("/documents/end", key="DOC-1", at="2021-01-01").status_code == 200
    reply = api(auditor).post("/ask", question=QUESTION, at="2020-06-01").json()
    expected = {"document": "DOC-1", "revision": 1, "valid_from": "2020-01-01T00:00:00Z"}
    assert reply["citations"][0].items() >= (expected | {"text": "Refunds take 30 days."}).items()
    assert "30 days" in reply["answer"]
    assert api(None).post("/ask", question=QUESTION).status_code == 401
    assert api(agent).post("/ask", question=QUESTION, subject="account:nobody").status_code == 404
    removal = api(agent).post("/documents/remove", key="DOC-1").json()
    assert removal["state"] == "accepted"
    assert api(officer).post(f"/erasures/{removal['id']}/approve").json()["state"] == "blocked"
    assert api(auditor).post("/ask", question=QUESTION, at="2020-06-01").json()["citations"] == []
    assert api(agent).post("/documents", version).status_code == 409
