from datetime import timedelta

import pytest
import requests
from django.test import Client
from django.utils import timezone

from access.installation import change_installation
from access.models import User
from tests.access.identity_provider import CLIENT_ID, CLIENT_SECRET, IdentityProvider
from tests.access.steps import is_signed_in, logged

DANA = {"sub": "1001", "email": "Dana@staff.example", "email_verified": True}


@pytest.fixture
def provider(settings, monkeypatch, agent):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    provider = IdentityProvider()
    provider.claims = dict(DANA)
    options = {"server_url": provider.url, "oauth_pkce_enabled": True}
    app = {"provider_id": "oidc", "name": "Staff ID", "client_id": CLIENT_ID, "secret": CLIENT_SECRET}
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [app | {"settings": options}]}}
    yield provider
    provider.stop()


def go_round(client, query=""):
    there = client.get(f"/sign-in/with/oidc/{query}").url
    return client.get(requests.get(there, allow_redirects=False, timeout=20).headers["Location"])


def test_an_invited_user_signs_in_by_a_verified_address(client, provider):
    assert go_round(client, "?next=/notices/&scope=everything").url == "/notices/"
    assert is_signed_in(client)
    assert "everything" not in provider.asked["scope"]
    assert logged() == ["user.identity_linked", "user.signed_in"]


def test_the_link_outlasts_a_change_of_address(client, provider):
    go_round(Client())
    provider.claims["email"] = "dana.w@staff.example"
    go_round(client)
    assert is_signed_in(client)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"email_verified": False}, "did not vouch"), ({"email": "stranger@staff.example"}, "Ask an admin to invite")],
)
def test_nobody_else_gets_in_or_is_added(client, provider, change, cause):
    provider.claims |= change
    response = go_round(client)
    assert response.status_code == 403 and cause in response.text
    assert not is_signed_in(client) and User.objects.count() == 1


def test_whoever_inherits_an_address_does_not_inherit_the_account(client, provider):
    go_round(Client())
    provider.claims["sub"] = "2002"
    assert "another identity" in go_round(client).text
    assert not is_signed_in(client)


def test_an_expired_user_stays_out(client, provider):
    go_round(Client())
    User.objects.update(expires_at=timezone.now() - timedelta(days=1))
    assert go_round(client).status_code == 403
    assert not is_signed_in(client)


def test_a_token_meant_for_another_client_is_refused(client, provider):
    provider.audience = "another-app"
    assert "Single sign-on failed" in go_round(client).text
    assert not is_signed_in(client)


def test_the_second_factor_is_left_to_the_provider(client, provider):
    change_installation(by=None, require_two_factor=True)
    go_round(client)
    assert is_signed_in(client)


def test_a_provider_that_is_down_is_named(client, provider):
    provider.stop()
    response = client.get("/sign-in/with/oidc/")
    assert response.status_code == 503 and "cannot be reached" in response.text


def test_in_a_browser(provider, live_server, page):
    page.goto(f"{live_server.url}/notices/")
    page.get_by_role("link", name="Continue with Staff ID").click()
    page.wait_for_url("**/notices/")
    assert "Dana Whitlock" in page.inner_text("aside")
