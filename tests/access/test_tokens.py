from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from access.models import Token, User
from access.tokens import create_token, working_token
from gate.errors import Refused
from tests.cast import Api


def status_with(secret):
    """404 means that the token was accepted: there is no such account."""
    return Api(secret).post("/read", subject="account:acme").status_code


def test_a_token_is_shown_once_and_works_until_revoked(auditor, signed_in):
    client = signed_in(auditor)
    secret = client.post("/settings/tokens/", {"label": "Evidence script"}).context["secret"]
    assert secret not in client.get("/settings/tokens/").text + str(Token.objects.values())
    assert (status_with(secret), status_with(secret[:-1]), status_with("é")) == (404, 401, 401)
    client.post(f"/settings/tokens/{Token.objects.get().pk}/revoke/")
    assert status_with(secret) == 401


def test_only_admins_see_and_revoke_the_tokens_of_others(agent, officer, admin, signed_in):
    secret = create_token(user=agent, by=agent, label="Nightly sync")
    revoke = f"/settings/tokens/{Token.objects.get().pk}/revoke/"
    assert "Nightly sync" not in signed_in(officer).get("/settings/tokens/").text
    assert signed_in(officer).post(revoke).status_code == 403
    assert "Nightly sync" in signed_in(admin).post(revoke, follow=True).text
    assert status_with(secret) == 401


def test_a_token_follows_its_users_roles_and_expiry(agent, api):
    client = api(agent)
    assert client.post("/claims", claims=[]).status_code != 403
    User.objects.update(roles=["auditor"])
    assert client.post("/claims", claims=[]).status_code == 403
    User.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert client.post("/read", subject="account:acme").status_code == 401


def test_checking_a_token_is_one_query(agent, django_assert_num_queries):
    secret = create_token(user=agent, by=None)
    working_token(secret)
    with django_assert_num_queries(1):
        assert working_token(secret).user == agent


def test_the_command_prints_the_token_and_nothing_else(agent, auditor, capsys):
    call_command("token", "dana", "--source", "crm")
    assert working_token(capsys.readouterr().out.removesuffix("\n")).source == "crm"
    with pytest.raises(Refused, match="no user named 'nobody'"):
        call_command("token", "nobody")
    with pytest.raises(Refused, match="needs the agent role"):
        call_command("token", "audrey", "--source", "crm")
