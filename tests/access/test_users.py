import io
import re
from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from access.first_admin import first_admin_path
from access.installation import change_installation, installation
from access.models import User
from access.password_links import password_link
from access.tasks import mail_link_task
from gate.errors import Refused
from tests.access.steps import PASSWORD, is_signed_in, logged, sign_in, with_password

LOCALITY = {"organisation": "Northwind", "time_zone": "Pacific/Auckland", "currency": "NZD", "phone_region": "NZ"}
SAM = {"name": "Sam Ito", "username": "sam", "email": "sam@staff.example", "roles": ["auditor"]}


@pytest.fixture
def mail(settings, monkeypatch, mailoutbox):
    """Mail is set up, and its task runs in place."""
    settings.EMAIL_CONFIGURED = True
    monkeypatch.setattr(mail_link_task, "delay", mail_link_task)
    return mailoutbox


def choose(link, password=PASSWORD):
    return Client().post(link, {"password": password, "again": password})


def test_the_first_admin_link_works_once(db, client):
    path = first_admin_path()
    form = SAM | LOCALITY | {"password": PASSWORD}
    assert client.post(path[:-3] + "xx/", form).status_code == 404
    assert "too common" in client.post(path, form | {"password": "password"}).text
    client.post(path, form)
    assert is_signed_in(client)
    assert User.objects.get().roles == ["agent", "admin"]
    assert installation().zone.key == "Pacific/Auckland"
    assert first_admin_path() is None
    assert Client().post(path, form | {"username": "second", "email": ""}).status_code == 404


def test_adduser(db, client, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{PASSWORD}\n"))
    call_command("adduser", "sam", "--role", "privacy", "--role", "agent", "--password-stdin")
    sign_in(client, "sam")
    assert is_signed_in(client) and User.objects.get().roles == ["agent", "privacy"]
    with pytest.raises(Refused, match="already exists"):
        call_command("adduser", "SAM", "--role", "agent")


def test_the_command_line_lets_a_locked_out_user_back_in(admin, client, capsys):
    call_command("password-link", "adaeze", "--reset-two-factor")
    choose(capsys.readouterr().out.strip())
    sign_in(client, "adaeze")
    assert is_signed_in(client)


def test_without_mail_the_admin_gets_a_link_that_works_once(admin, signed_in, client):
    link = signed_in(admin).post("/settings/users/new/", SAM).context["link"]
    assert "too short" in choose(link, "short").text
    assert choose(link).status_code == 302
    assert choose(link, "someone else's choice").status_code == 404
    sign_in(client, "sam")
    assert is_signed_in(client)
    assert logged() == ["user.added", "user.link_issued", "user.password_chosen", "user.signed_in"]


def test_with_mail_only_the_invited_user_sees_the_link(admin, signed_in, mail, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        response = signed_in(admin).post("/settings/users/new/", SAM, follow=True)
    assert "/sign-in/password/" not in response.text
    assert mail[0].to == [SAM["email"]] and "invited" in mail[0].subject
    assert choose(re.search(r"http\S+", mail[0].body)[0]).status_code == 302


def test_a_forgotten_password(agent, officer, signed_in, mail, django_capture_on_commit_callbacks):
    old_session = signed_in(with_password(agent))
    with django_capture_on_commit_callbacks(execute=True):
        for email in (agent.email.upper(), officer.email, "nobody@staff.example"):
            assert (
                "If a user has that address" in Client().post("/sign-in/forgotten/", {"email": email}, follow=True).text
            )
    [message] = mail  # The officer has no password, and gets none this way.
    choose(re.search(r"http\S+", message.body)[0], "another three words")
    assert not is_signed_in(old_session)


def test_asking_for_links_is_throttled(db, client, mail):
    statuses = [client.post("/sign-in/forgotten/", {"email": "a@staff.example"}).status_code for _ in range(6)]
    assert statuses == [302] * 5 + [429]


def test_a_link_dies_with_the_address_it_was_sent_to(agent):
    link = password_link(agent)
    User.objects.update(email="new@staff.example")
    assert choose(link).status_code == 404


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"username": "ADAEZE"}, "username already exists"),
        ({"email": "Adaeze@staff.example"}, "address already exists"),
        ({"username": "sam ito"}, "valid username"),
        ({"roles": []}, "required"),
    ],
)
def test_a_wrong_invitation_names_its_cause(admin, signed_in, change, cause):
    assert cause in signed_in(admin).post("/settings/users/new/", SAM | change).text
    assert User.objects.count() == 1


def test_access_lasts_through_its_last_day_in_the_installations_zone(admin, auditor, signed_in):
    change_installation(by=None, time_zone="Pacific/Auckland")
    client, path = signed_in(admin), f"/settings/users/{auditor.pk}/"
    client.post(path, SAM | {"expires_at": "2090-07-01"})
    auditor.refresh_from_db()
    assert auditor.expires_at == datetime(2090, 7, 1, 12, tzinfo=UTC)
    assert 'value="2090-07-01"' in client.get(path).text


def test_deactivating_ends_sessions_and_tokens_for_good(admin, agent, signed_in, api):
    session, token = signed_in(agent), api(agent)
    for active in ("no", "yes"):
        signed_in(admin).post(f"/settings/users/{agent.pk}/active/", {"active": active})
    assert not is_signed_in(session)
    assert token.post("/read", subject="account:acme").status_code == 401
    assert is_signed_in(signed_in(agent))


def test_the_last_admin_stays(admin, signed_in):
    client, path = signed_in(admin), f"/settings/users/{admin.pk}/"
    expiring = {"roles": ["admin"], "expires_at": timezone.localdate() + timedelta(days=9)}
    assert client.post(f"{path}active/", {"active": "no"}).status_code == 409
    for form in (SAM, SAM | expiring):
        assert "needs one active admin" in client.post(path, form).text
    assert User.objects.filter(is_active=True, roles=["admin"], expires_at=None).exists()


def test_settings_are_saved_and_logged(admin, signed_in):
    client = signed_in(admin)
    assert "valid choice" in client.post("/settings/installation/", LOCALITY | {"time_zone": "Mars/Olympus"}).text
    client.post("/settings/installation/", LOCALITY)
    assert (installation().currency, installation().phone_region) == ("NZD", "NZ")
    assert logged() == ["installation.changed"]
