import pytest
from django.utils import timezone

from access.models import AuditEntry
from claims.built_in import BuiltIn
from claims.models import Source
from handoff.contests import background, views
from handoff.contests.models import WaitingSettlement
from handoff.tasks import sweep_settlements
from tests.facts import ACME, say, values
from tests.support.waiting import wait_for

PLAN = BuiltIn.PLAN.value


def confirmation(client, **query):
    context = client.get("/contests/bulk/", query).context
    shown = [contest.id for contest, _ in context["sides"]]
    return query | {"seen_at": context["seen_at"].isoformat(), "shown": shown, "contest": shown}


def plans():
    return ["/".join(values(f"account:{name}", "plan")) for name in ("acme", "brio", "cask")]


def test_settles_only_where_the_source_has_a_side(client, billing):
    form = confirmation(client, source=billing.id)
    assert plans() == ["Enterprise/Pro"] * 3
    assert "Settled 4 contests." in client.post("/contests/bulk/settle/", form, follow=True).text
    assert (plans(), values(ACME, "seats"), values("account:brio", "seats")) == (["Enterprise"] * 3, ["6"], ["5", "7"])


def test_leaves_alone_what_changed_after_the_confirmation(client, billing):
    form = confirmation(client, source=billing.id, field=PLAN)
    say("account:brio", "plan", "Starter", "Sheet")
    assert "Settled 2 contests. Left 1 alone" in client.post("/contests/bulk/settle/", form, follow=True).text
    assert plans() == ["Enterprise", "Enterprise/Pro/Starter", "Enterprise"]


@pytest.mark.parametrize("crm_confidence", [None, 9800])
def test_a_trusted_source_outranks_the_others_from_then_on(client, billing, agent, crm_confidence):
    Source.objects.filter(name="CRM").update(confidence=crm_confidence)
    client.post("/contests/bulk/settle/", confirmation(client, source=billing.id, field=PLAN) | {"trust": "1"})
    for field, first, second in (("plan", "Pro", "Enterprise"), ("seats", "1", "2")):
        say("account:new", field, second, "Billing")
        say("account:new", field, first, "CRM")
    assert values("account:new", "plan") == ["Enterprise"]
    assert "1" in values("account:new", "seats")
    assert AuditEntry.objects.get(action="source.trusted", by=agent).ids["source_id"] == billing.id
    assert "already trusted" in client.get("/contests/bulk/", {"source": billing.id, "field": PLAN}).text


def test_a_worker_settles_the_rest_but_not_one_that_was_unticked(worker, client, billing, agent, monkeypatch):
    monkeypatch.setattr(views, "MOST_AT_ONCE", 1)
    form = confirmation(client, source=billing.id, field=PLAN)
    client.post("/contests/bulk/settle/", form | {"contest": [], "rest": "1"})
    wait_for(agent.notices.exists)
    assert plans() == ["Enterprise/Pro", "Enterprise", "Enterprise"]
    assert "Settled 2 contests." in agent.notices.get().text


def test_a_lost_message_is_sent_again_and_a_repeated_one_does_nothing(worker, client, billing, agent, monkeypatch):
    with monkeypatch.context() as broker_down:
        broker_down.setattr(background, "queue_task", lambda *_: None)
        form = confirmation(client, source=billing.id, field=PLAN)
        client.post("/contests/bulk/settle/", form | {"contest": [], "shown": [], "rest": "1"})
    waiting = WaitingSettlement.objects.get()
    WaitingSettlement.objects.update(queued_at=timezone.now() - background.PATIENCE)
    sweep_settlements()
    wait_for(agent.notices.exists)
    background.settle_waiting(waiting.id)
    assert (plans(), agent.notices.count(), WaitingSettlement.objects.count()) == (["Enterprise"] * 3, 1, 0)
