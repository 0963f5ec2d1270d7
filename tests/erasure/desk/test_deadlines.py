from datetime import date, timedelta

import pytest
from django.core import mail

from access.notices import mail_notice
from erasure.desk import deadlines
from erasure.desk.reminders import send_reminders
from erasure.desk.tasks import remind
from erasure.requests import file_erasure
from gate.errors import Conflict, Forbidden, Refused
from tests.desk import ANA, at, words
from tests.erasing import erase
from tests.support.waiting import wait_for


@pytest.fixture
def on(monkeypatch):
    return lambda day: monkeypatch.setattr(deadlines, "today", lambda: day)


@pytest.mark.parametrize(
    ("received", "due", "extended"),
    [
        (date(2025, 3, 31), date(2025, 4, 30), [date(2025, 5, 31), date(2025, 6, 30)]),
        (date(2024, 1, 31), date(2024, 2, 29), [date(2024, 3, 31), date(2024, 4, 30)]),
        (date(2024, 11, 30), date(2024, 12, 30), [date(2025, 1, 30), date(2025, 2, 28)]),
    ],
)
def test_months_are_counted_from_receipt_and_end_after_three(officer, on, received, due, extended):
    request = file_erasure(by=officer, name="Bo Ek", received_on=received)
    assert request.due_on == due
    on(due)
    extension = {"request_id": request.id, "by": officer, "reason": "Many systems"}
    assert [deadlines.extend(**extension, months=months).due_on for months in (1, 2)] == extended
    for months in (1, 2, 3):
        with pytest.raises(Refused, match="two months in all"):
            deadlines.extend(**extension, months=months)


def test_an_extension_needs_an_officer_a_reason_and_time_left(filed, agent, officer, on):
    with pytest.raises(Forbidden):
        deadlines.extend(request_id=filed.id, by=agent, months=1, reason="Busy")
    with pytest.raises(Refused, match="reason"):
        deadlines.extend(request_id=filed.id, by=officer, months=1, reason=" ")
    on(filed.due_on + timedelta(days=1))
    with pytest.raises(Conflict, match="overdue"):
        deadlines.extend(request_id=filed.id, by=officer, months=1, reason="Busy")


def test_the_reply_gives_the_extension_and_its_reason(filed, desk):
    page = desk.post(at("act", filed, "extend"), {"months": 2, "reason": "Archives & tapes"}, follow=True)
    assert "We need longer" in words(page)
    assert "The reason: Archives & tapes" in words(page)


def test_the_queue_starts_with_what_is_due_first(officer, desk):
    for name, days_ago in [("Fresh One", 0), ("Late One", 40), ("Soon One", 27)]:
        file_erasure(by=officer, name=name, received_on=deadlines.today() - timedelta(days=days_ago))
    page = words(desk.get(at("queue")))
    assert page.index("Late One") < page.index("days overdue") < page.index("Soon One") < page.index("Fresh One")
    assert "1 request is overdue" in page


def test_each_occasion_is_told_once_and_names_nobody(filed, officer, agent, on, settings):
    settings.EMAIL_CONFIGURED = True
    told = []
    for days in (-25, -20, -7, -3, -1, 0, 1, 2, 8):
        on(filed.due_on + timedelta(days=days))
        told += [days] * (send_reminders() + send_reminders())
    assert told == [-25, -7, -1, 1, 8]
    assert not agent.notices.exists()
    for notice in officer.notices.all():
        mail_notice(notice_id=notice.id)
    assert len(mail.outbox) == 5
    assert all(filed.reference in sent.body and "silva" not in str(sent.message()).lower() for sent in mail.outbox)


def test_a_receipt_is_announced_by_the_periodic_task(worker, person, officer, settings):
    assert remind.name in {entry["task"] for entry in settings.CELERY_BEAT_SCHEDULE.values()}
    erase(ANA, officer)
    remind.delay()
    wait_for(officer.notices.exists)
    assert "receipt is ready" in officer.notices.get().text
