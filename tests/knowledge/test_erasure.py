import pytest

from claimbook.drill.stand_in import echo
from erasure.approval import approve, lift_restriction, restrict
from erasure.reach import Choices, preview_reach
from erasure.requests import file_erasure, file_value_removal
from gate.errors import Conflict
from gate.screen import current_screen
from knowledge.answers.conversations import turns_of
from knowledge.documents.markup import Extracted
from knowledge.documents.publishing import end_document, prepare_version, publish
from knowledge.documents.reading import history_of, text_of
from knowledge.embeddings import embed_waiting
from knowledge.models import Conversation, Embedding, Wording
from tests.erasing import approved, erase, finished, tables_holding
from tests.facts import ACME, describe, when
from tests.knowledge.library import add, add_message, asked, cited

pytestmark = pytest.mark.django_db
ANA, ADDRESS = "person:ana", "ana@acme.example"


@pytest.fixture
def ana():
    person = describe(ANA, name="Ana Jennings", email=ADDRESS)
    describe(ACME, name="Acme Corp", plan="Pro", champion=ANA)
    return person


def shown(talk):
    return [bool(turn.answer) for turn in turns_of(talk, current_screen())]


def test_a_person_goes_from_everything_and_the_rest_stays_useful(ana, officer, agent, model):
    model.reply = echo
    text = f"# Outages\n\nEscalate outages to Ana **Jennings** ({ADDRESS}).\n\n# Invoices\n\nInvoices go out monthly."
    runbook = add("runbook", text, reason="From ana jennings")
    add(ADDRESS, "Quarterly targets.", title="Goals by Ana Jennings")
    end_document(document=ADDRESS, at=when("2030-01-01"), by=None, reason="Ana Jennings left")
    add_message(1, "My walrus is unwell.", author=ana)
    embed_waiting()
    embedded = set(Embedding.objects.values_list("pk", flat=True))
    talks = [Conversation(user=agent) for _ in range(5)]
    questions = ["Who takes outages?", "Who is Acme's champion?", "Is Ana  Jennings nice?", "walrus", "Acme's plan?"]
    for talk, question in zip(talks, questions, strict=True):
        asked(question, conversation=talk)
    asked("Which address?", subject=ana.id, conversation=Conversation(user=agent, subject_id=ana.id))

    request = approved(ANA, officer)
    assert [shown(talk) for talk in talks] == [[False]] * 4 + [[True]]
    assert "Escalate outages to [removed] ([removed])." in text_of(runbook)
    assert history_of(runbook.document_id).versions[0].revision.reason == "From [removed]"
    model.requests.clear()
    for talk, question in zip(talks, questions, strict=True):
        asked(question, conversation=talk)
    assert model.contexts
    assert not any(word in context for context in model.contexts for word in ("Jennings", ADDRESS, "unwell"))

    finished(request)
    assert tables_holding("jennings", "'jen'", ADDRESS, "unwell") == set()
    assert len(embedded & set(Embedding.objects.values_list("pk", flat=True))) == 1  # that of the invoices
    assert [shown(talk)[0] for talk in talks] == [False] * 4 + [True]
    assert asked("Who takes outages?").citations[0].text == "Escalate outages to [removed] ([removed])."
    assert embed_waiting() == 2
    assert Conversation.objects.count() == 5


def test_their_address_stays_out_of_what_comes_later(ana, officer, agent):
    first = add("runbook", "Ask Ana Jennings.")
    draft = prepare_version(
        key="runbook", title="R", read=lambda: Extracted("Ana Jennings"), valid_from=first.valid_from
    )
    erase(ANA, officer)
    with pytest.raises(Conflict, match="redacted"):
        publish(draft, by=None)
    assert add("runbook", "Ask Ana Jennings.") == first
    assert text_of(add("contacts", f"Write to {ADDRESS}.")) == "Write to [removed]."
    asked(f"Who is {ADDRESS}?", conversation=Conversation(user=agent))
    assert tables_holding("jennings", ADDRESS) == set()


@pytest.mark.parametrize("key", ["ana-jennings", "notes/Ana_Jennings.md"])
def test_a_key_that_spells_their_name_is_hidden_and_then_replaced(ana, officer, key):
    add(key, "Quarterly targets.", title="Goals")
    request = approved(ANA, officer)
    assert "[removed]" in cited("Quarterly targets?")[0][0]
    finished(request)
    assert (tables_holding("jennings"), len(cited("Quarterly targets?"))) == (set(), 1)


def test_a_name_that_was_cut_between_two_passages_is_found(ana, officer):
    version = add("long", "word " * 139 + "Ana Jennings " + "more " * 200 + "end")
    assert not any("Ana Jennings" in text for text in Wording.objects.values_list("text", flat=True))
    erase(ANA, officer)
    assert text_of(version) == "word " * 139 + "[removed] " + "more " * 200 + "end"
    assert tables_holding("jennings") == set()


def test_the_officer_can_keep_a_passage_about_a_namesake(ana, officer):
    describe("person:other", name="Ana Jennings")
    add("ours", "Ana Jennings signs the invoices.")
    add("theirs", "Ana Jennings tunes the pianos.")
    request = file_erasure(by=officer, subject=ANA)
    reach = preview_reach(request=request, by=officer)
    [name] = [known.id for known in reach.identifiers if known.kind == "name"]
    choices = Choices({name: False}, [passage.id for passage in reach.passages if "pianos" in passage.text])
    finished(approve(request_id=request.id, by=officer, identity_check="Called back", choices=choices))
    assert sorted(Wording.objects.values_list("text", flat=True), key=len) == [
        "[removed] signs the invoices.",
        "Ana Jennings tunes the pianos.",
    ]


def test_a_restriction_only_hides(ana, officer, agent):
    add("runbook", "Escalate outages to Ana Jennings.")
    talk = Conversation(user=agent)
    asked("Who takes outages?", conversation=talk)
    request = restrict(by=officer, subject=ANA)
    assert (cited("outages"), shown(talk)) == ([], [False])
    lift_restriction(request_id=request.id, by=officer)
    assert (cited("outages"), shown(talk)) == ([("runbook", 1)], [True])


def test_a_removed_value_leaves_conversations(ana, officer, agent):
    describe(ACME, health="Owner has shingles")
    talk = Conversation(user=agent)
    for question in ("How healthy is Acme?", "What plan is Acme on?"):
        asked(question, conversation=talk)
    request = file_value_removal(by=officer, subject=ACME, predicate_id=6, fact="owner has shingles")
    request = approve(request_id=request.id, by=officer)
    assert shown(talk) == [False, True]
    finished(request)
    assert (shown(talk), tables_holding("shingles")) == ([False, True], set())
