import pytest

from claimbook.demo import load_demo
from claims.models import Reassertion, Source, Subject
from erasure.models import Request
from handoff.actions.listing import actions_for
from handoff.book import book_of
from handoff.handoffs.changes import changed_since
from handoff.handoffs.models import Handoff
from handoff.handoffs.reading import accounts_of
from knowledge.models import Proposal
from tests.erasing import tables_holding
from tests.facts import ACME, assert_beliefs_are_fresh, history_size, values


@pytest.mark.django_db(transaction=True)
def test_the_demo_shows_what_it_promises_and_loads_once(client):
    logins = load_demo()
    assert {role for role, _, _ in logins} == {"agent", "privacy", "auditor", "admin"}
    assert Subject.objects.filter(kind="account").count() == 40
    assert {"CRM", "Billing", "Support"} <= set(Source.objects.values_list("name", flat=True))
    assert (values(ACME, "plan"), values(ACME, "seats"), len(values(ACME, "renewal_date"))) == (
        ["Enterprise"],
        ["240", "255"],
        2,
    )
    assert Reassertion.objects.get().times == 50
    assert sorted(Request.objects.values_list("state", flat=True)) == ["accepted", "verified"]
    assert tables_holding("Vossberg") == set()
    waiting = Proposal.objects.filter(state="waiting").values_list("predicate__name", flat=True)
    assert sorted(waiting) == ["arr", "promise", "promise", "renewal_date", "seats", "title"]
    assert_beliefs_are_fresh()

    handoff = Handoff.objects.get()
    assert (handoff.receiver.username, handoff.state) == ("dana", "waiting")
    assert {"ARR", "Risk"} <= {it.predicate.label for it in changed_since(handoff.known_at, accounts_of(handoff))}
    advised = {action.advice.title for action in actions_for(book_of(handoff.receiver))}
    assert {"Keep or move an overdue promise", "Settle the renewal date", "Find a new champion"} <= advised

    before = history_size()
    _, username, password = load_demo()[0]
    assert history_size() == before
    assert client.login(username=username, password=password)
