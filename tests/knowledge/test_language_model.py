import pytest

from gate.ledger import mark_changed
from gate.screen import current_screen
from knowledge import language_model
from knowledge.language_model import ANSWER, ModelUnavailable, Overtaken, complete
from knowledge.models import Dispatch
from knowledge.sources import Sources

CHAT = [{"role": "user", "content": "Hello"}]


def call(by=None, screen=None, **ids):
    return complete(purpose=ANSWER, chat=CHAT, sources=Sources.of(**ids), screen=screen or current_screen(), by=by)


def test_a_request_is_sent_and_recorded_by_its_ids(agent, model):
    assert call(agent, messages=[7]) == model.reply
    [request] = model.requests
    assert request == {
        "model": "stand-in",
        "messages": CHAT,
        "path": "/v1/chat/completions",
        "authorization": "Bearer k",
    }
    assert list(Dispatch.objects.values_list("messages", "outcome", "host")) == [([7], "answered", "127.0.0.1")]


def test_a_context_read_before_the_gate_changed_is_not_sent(db, model):
    screen = current_screen()
    mark_changed()
    with pytest.raises(Overtaken):
        call(screen=screen)
    assert (model.requests, Dispatch.objects.count()) == ([], 0)


def test_a_context_from_a_document_that_is_gone_is_not_sent(db, model):
    with pytest.raises(Overtaken):
        call(documents=[1])
    assert model.requests == []


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"status": 500}, "status 500"),
        ({"raw": b"<html>"}, "no text"),
        ({"reply": None}, "no text"),
        ({"reply": "x" * 300_000}, "too long"),
    ],
)
def test_a_bad_reply_is_named(db, model, fault, cause):
    vars(model).update(fault)
    with pytest.raises(ModelUnavailable, match=cause):
        call()
    assert Dispatch.objects.get().outcome == "failed"


def test_each_user_has_a_rate(agent, second_agent, model, monkeypatch):
    monkeypatch.setattr(language_model, "MAX_REQUESTS_A_MINUTE", 1)
    call(agent)
    with pytest.raises(ModelUnavailable, match="a minute"):
        call(agent)
    assert call(second_agent)


def test_a_model_on_this_machine_is_never_reached_through_a_proxy(db, model, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{model.server_port}")
    monkeypatch.setenv("no_proxy", "")
    call()
    assert model.requests[0]["path"] == "/v1/chat/completions"  # A proxy is sent the whole address.
