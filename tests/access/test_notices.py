from datetime import timedelta

import pytest
from django.utils import timezone

from access.models import Notice
from access.notices import mail_notice, notify, tidy_notices
from tests.support.waiting import wait_for

TEXT = "A handoff waits for you."


def test_a_notice_shows_until_it_is_opened(agent, signed_in):
    notify(agent, TEXT, "/handoffs/3/")
    notify(agent, TEXT, "/handoffs/3/")
    client = signed_in(agent)
    page = client.get("/notices/").text
    assert TEXT in page and '<span class="count">1</span>' in page
    assert client.post(f"/notices/{Notice.objects.get().pk}/").url == "/handoffs/3/"
    assert 'class="count"' not in client.get("/notices/").text


def test_nobody_sees_or_clears_the_notices_of_another(agent, officer, signed_in):
    notify(agent, TEXT, "/handoffs/3/")
    other = signed_in(officer)
    assert TEXT not in other.post("/notices/", follow=True).text
    assert other.post(f"/notices/{Notice.objects.get().pk}/").status_code == 404
    assert Notice.objects.get().read_at is None


@pytest.mark.parametrize("url", ["https://elsewhere.example/", "//elsewhere.example/"])
def test_a_notice_cannot_lead_elsewhere(agent, url):
    with pytest.raises(ValueError, match="path of this installation"):
        notify(agent, TEXT, url)


def test_mail_goes_once_and_only_where_it_is_set_up(agent, settings, mailoutbox):
    notify(agent, TEXT, "/handoffs/2/")
    settings.EMAIL_CONFIGURED = True
    notify(agent, TEXT, "/handoffs/3/")
    [waiting] = tidy_notices()
    mail_notice(notice_id=waiting)
    mail_notice(notice_id=waiting)
    [mail] = mailoutbox
    assert mail.to == [agent.email] and f"{settings.BASE_URL}/handoffs/3/" in mail.body
    assert tidy_notices() == []


def test_mail_that_has_failed_for_days_is_given_up(agent, settings):
    settings.EMAIL_CONFIGURED = True
    notify(agent, TEXT, "/handoffs/3/")
    Notice.objects.update(created_at=timezone.now() - timedelta(days=3))
    assert tidy_notices() == []


@pytest.fixture
def mail_folder(settings, monkeypatch, tmp_path):
    """A worker that starts after this writes its mail to files."""
    settings.EMAIL_CONFIGURED = True
    monkeypatch.setenv("EMAIL_URL", f"filemail:///{tmp_path}")
    return tmp_path


def test_a_worker_sends_the_mail(mail_folder, worker, agent):
    notify(agent, TEXT, "/handoffs/3/")
    wait_for(lambda: not Notice.objects.get().awaits_mail)
    [mail] = mail_folder.iterdir()
    assert f"To: {agent.email}" in mail.read_text()
