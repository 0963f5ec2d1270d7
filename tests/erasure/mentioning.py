"""A small office in which one person is named wherever a user or a source can put a name."""

from claims.merging import merge_subjects
from claims.predicates import change_predicate, create_predicate
from claims.promises import Promise
from erasure.desk.casework import record_identity_check
from erasure.requests import file_erasure, reject
from handoff.handoffs.sending import hand_off
from imports.models import Import, Sync
from knowledge.answers.asking import ask
from knowledge.documents.publishing import end_document
from knowledge.messages.adding import add_note
from knowledge.messages.tasks import extract
from knowledge.models import Conversation
from tests.facts import ACME, decide, describe, say, when
from tests.imports.clicking import Wizard
from tests.knowledge.library import add

KEY, NAME, ADDRESS = "person:hubspot:71", "Zoë O'Quevedo", "zoe@quevedo.example"
TRACES = ("quevedo", "falconer", "555-0134", "555 0134", "5550134", "hubspot:71")
BYSTANDER, BYSTANDERS_KEY = "Ben Okoro", "person:hubspot:7"

_HEADER = "Record ID,First Name,Last Name,Email,Phone,Job Title\n"
_HERS = f"71,Zoë,O'Quevedo,{ADDRESS},no phone,Falconer\n"
_OTHERS = "".join(
    f"{id},{name},,,Buyer\n" for id, name in enumerate(["Ben,Okoro", "Cy,Arden", "Di,Moss", "Ed,Voss"], 7)
)


def name_her_everywhere(*, agent, colleague, officer, client):
    """`client` is signed in as the agent. Returns her record."""
    _in_imports(Wizard(client))
    person = _in_records(agent)
    _in_writing(agent, colleague, person)
    _in_other_requests(agent, officer)
    return person


def _in_imports(wizard):
    wizard.upload(_HEADER + _HERS + _OTHERS, name=f"From {NAME}.csv", source=f"List of {NAME}").imported()
    Sync.objects.create(
        source=Import.objects.get().source, kind="folder", location=f"drop/{NAME}", error=f"{NAME}.csv cannot be read."
    )
    wizard.upload(_HEADER + _OTHERS + _HERS * 2, name=f"{NAME}.csv", source=f"List of {NAME}").previewed()


def _in_records(agent):
    describe(ACME, name="Acme", plan="Pro", owner=agent.name, renewal_date="2090-01-01")
    person = describe(KEY, phone="+1 415 555 0134", works_at=ACME)
    merge_subjects(duplicate_id=describe("person:zq", "desk", title="Falconer II").id, into_id=person.id, by=agent)
    say(BYSTANDERS_KEY, "works_at", ACME)
    say(BYSTANDERS_KEY, "note", "Reports to ZOE O’QUEVEDO")
    say(ACME, "champion", KEY)
    say(ACME, "champion", BYSTANDERS_KEY, "desk")
    say(ACME, "risk", "Only (415) 555-0134 answers")
    say(ACME, "promise", Promise(f"Call {NAME}", agent.name, when("2020-01-01").date()).text, by=agent)
    say(ACME, "seats", 5, f"List of {NAME}", record=f"mail from {ADDRESS}")
    say(ACME, "seats", 6, "desk")
    decide("suppress", ACME, "plan", "Basic", by=agent, reason=f"{NAME} denies it")
    sponsor = create_predicate(name="sponsor", type="text", by=None)
    change_predicate(predicate_id=sponsor.id, by=None, allowed={NAME: [], BYSTANDER: []})
    say(ACME, "sponsor", NAME)
    return person


def _in_writing(agent, colleague, person):
    account = describe(ACME)
    hand_off(
        account_ids=[account.id],
        receiver=agent,
        top_things=[f"Ask {NAME}"],
        checklist=[f"Mail {ADDRESS}"],
        by=colleague,
    )
    for valid_from, signer in (("2020-01-01", NAME), ("2021-01-01", f"{BYSTANDER} and {NAME}")):
        text = f"# Signed by {NAME}\n\nNotices go to {signer}."
        add("order-zoe-oquevedo", text, valid_from, title=f"Order of {NAME}", account=ACME, reason=f"From {NAME}")
    end_document(document="order-zoe-oquevedo", at=when("2090-01-01"), reason=f"{NAME} cancelled", by=agent)
    notes = {ADDRESS: "Our renewal date is 1 May 2091.", "ben@acme.example": f"{NAME} is our new champion."}
    for author, text in notes.items():
        add_note(text=text, title=f"About {NAME}", author=author, account=ACME, sent_at=None, by=agent)
    extract()
    for subject in (None, account.id, person.id):
        talk = Conversation(user=agent, subject_id=subject)
        ask(question=f"Do notices go to {NAME}?", subject=subject, conversation=talk, by=agent)


def _in_other_requests(agent, officer):
    earlier = file_erasure(by=agent, name=NAME, reason=f"{NAME} rang")
    reject(request_id=earlier.id, by=officer, ground=f"Could not reach {ADDRESS}")
    his = file_erasure(by=agent, subject=BYSTANDERS_KEY, reason=f"Passed on by {NAME}")
    record_identity_check(request_id=his.id, by=agent, identity_check=f"{NAME} vouches for him")
    say(ACME, "note", f"Ben and {NAME} came by")
    say(BYSTANDERS_KEY, "name", "Ben", "desk")  # A name in doubt, so that the texts with it are listed.
