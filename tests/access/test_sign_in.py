import time
from datetime import timedelta

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.test import Client
from django.utils import timezone

from access.installation import change_installation
from access.models import User
from tests.access.steps import PASSWORD, is_signed_in, logged, sign_in, with_password


@pytest.fixture
def dana(agent):
    return with_password(agent)


def code_for(secret, steps_ahead=0):
    return format_hotp_value(hotp_value(secret, int(time.time()) // 30 + steps_ahead))


def turn_on_two_factor(client):
    client.post("/me/confirm/", {"password": PASSWORD})
    secret = client.get("/me/two-factor/on/").context["form"].secret
    codes = client.post("/me/two-factor/on/", {"code": code_for(secret)}, follow=True).context["unused_codes"]
    return secret, codes


@pytest.mark.parametrize("name", ["dana", "DANA", "Dana@Staff.example"])
def test_signing_in_and_out_is_logged(client, dana, name):
    sign_in(client, name)
    assert is_signed_in(client)
    client.post("/sign-out/")
    assert not is_signed_in(client)
    assert logged() == ["user.signed_in", "user.signed_out"]


def test_a_wrong_name_and_a_wrong_password_read_alike(client, dana):
    for name in ("dana", "nobody"):
        assert "That name and password do not match." in sign_in(client, name, "wrong").text
    assert not is_signed_in(client)
    assert logged() == ["user.sign_in_failed"] * 2


def test_five_failures_lock_a_name_from_every_address(dana, officer):
    for attempt in range(5):
        sign_in(Client(REMOTE_ADDR=f"192.0.2.{attempt}"), "dana", "wrong")
    client = Client()
    assert "Too many failed attempts" in sign_in(client, "dana").text
    assert not is_signed_in(client)
    sign_in(client, with_password(officer).username)
    assert is_signed_in(client)


@pytest.mark.parametrize(("asked", "reached"), [("/notices/", "/notices/"), ("https://elsewhere.example/", "/")])
def test_sign_in_returns_only_to_our_own_pages(client, dana, asked, reached):
    assert client.post("/sign-in/", {"login": "dana", "password": PASSWORD, "next": asked}).url == reached


@pytest.mark.parametrize("ending", [{"is_active": False}, {"expires_at": timezone.now() - timedelta(seconds=1)}])
def test_a_closed_account_loses_its_session_and_cannot_sign_in(client, dana, ending):
    sign_in(client, "dana")
    User.objects.update(**ending)
    assert not is_signed_in(client)
    assert sign_in(client, "dana").status_code == 403
    assert not is_signed_in(client)


def test_changing_the_password_ends_other_sessions(client, dana, signed_in):
    elsewhere = signed_in(dana)
    sign_in(client, "dana")
    client.post(
        "/me/password/", {"oldpassword": PASSWORD, "password1": "four new words", "password2": "four new words"}
    )
    assert is_signed_in(client) and not is_signed_in(elsewhere)
    assert logged()[-1] == "user.password_changed"


def test_with_two_factor_a_password_is_not_enough(client, dana, django_capture_on_commit_callbacks):
    sign_in(client, "dana")
    with django_capture_on_commit_callbacks(execute=True):
        secret, _ = turn_on_two_factor(client)
    assert secret not in str(Authenticator.objects.values_list("data"))

    later = Client()
    assert sign_in(later, "dana").url == "/sign-in/code/"
    later.post("/sign-in/code/", {"code": code_for(secret, steps_ahead=9)})
    assert not is_signed_in(later)
    later.post("/sign-in/code/", {"code": code_for(secret, steps_ahead=1)})
    assert is_signed_in(later)
    assert logged() == ["user.signed_in", "user.two_factor_on", "user.sign_in_failed", "user.signed_in"]


def test_a_recovery_code_works_once(client, dana):
    sign_in(client, "dana")
    _, codes = turn_on_two_factor(client)
    for works in (True, False):
        later = Client()
        sign_in(later, "dana")
        later.post("/sign-in/code/", {"code": codes[0]})
        assert is_signed_in(later) is works


def test_where_two_factor_is_required_nothing_shows_until_it_is_set_up(client, dana):
    change_installation(by=None, require_two_factor=True)
    sign_in(client, "dana")
    assert client.get("/notices/").url == "/me/two-factor/on/"
    assert client.post("/settings/tokens/", {"label": "way round"}).url == "/me/two-factor/on/"
    turn_on_two_factor(client)
    assert is_signed_in(client)


def test_an_admin_resets_a_lost_second_factor(client, dana, admin, signed_in):
    sign_in(client, "dana")
    turn_on_two_factor(client)
    signed_in(admin).post(f"/settings/users/{dana.pk}/reset/")
    assert not is_signed_in(client)
    sign_in(client, "dana")
    assert "reset your two-factor" in client.get("/notices/").text
