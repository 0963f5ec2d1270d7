"""Setting stores up, and an officer's statement, through the pages."""

import pytest
from django.urls import reverse

from erasure.stores.models import Store
from erasure.stores.prefixes import check_templates
from gate.errors import Refused
from tests.erasing import approved, finished, purged, tables_holding, verified
from tests.support import s3
from tests.support.browser import assert_accessible
from tests.support.webhook import SECRET


@pytest.mark.parametrize(
    "templates",
    [
        [],
        ["people/"],
        ["people/{email}"],
        ["people/{email}.json/"],
        ["people/{email}/cv"],
        ["/people/{email}/"],
        ["people/{name}/"],
        ["{key}/{email}/"],
        ["u/{key}/", "u/archive/{email}/"],
        ["u/{key}/", "u/{phone}/"],
        ["u/{key}/", "u/old-{key}/"],
    ],
    ids=str,
)
def test_a_prefix_that_could_match_someone_else_is_refused(templates):
    check_templates(["u/{key}/a/", "u/{key}/b/", "users/{email}/"], beside=[])
    with pytest.raises(Refused):
        check_templates(templates, beside=[])


def test_two_stores_on_one_bucket_cannot_overlap(add_bucket):
    add_bucket()
    with pytest.raises(Refused, match="overlap"):
        add_bucket(name="Second", prefixes=["{key}/"])


@pytest.mark.parametrize(
    ("mistake", "said"),
    [
        ({"url": "http://helpdesk.example/erase"}, "must start with https"),
        ({"url": "http://localhost.example/erase"}, "must start with https"),
        ({"url": "ftp://localhost/erase"}, "must start with https"),
        ({"url": "https://user:password@helpdesk.example/"}, "cannot hold a password"),
        ({"url": "helpdesk"}, "valid URL"),
        ({"secret": "short"}, "at least 32"),
        ({"name": "Paper files"}, "Another store has that name"),
    ],
)
def test_bad_settings_are_refused(admin, signed_in, manual, mistake, said):
    form = {"name": "Helpdesk", "url": "https://helpdesk.example/erase", "secret": SECRET} | mistake
    reply = signed_in(admin).post(reverse("erasure:add_webhook_store"), form)
    assert said in reply.text
    assert SECRET not in reply.text
    assert Store.objects.count() == 1


def test_a_secret_is_hidden_and_stays_with_its_address(admin, signed_in, webhook):
    client, url = signed_in(admin), reverse("erasure:change_store", args=[webhook.id])
    assert SECRET not in client.get(url).text
    assert tables_holding(SECRET, SECRET.encode().hex()) == set()
    assert "needed again" in client.post(url, {"name": "Helpdesk", "url": "https://other.example/"}).text
    client.post(url, {"name": "Tickets", "url": webhook.url})
    webhook.refresh_from_db()
    assert (webhook.name, webhook.secret) == ("Tickets", SECRET)


@pytest.mark.django_db(transaction=True)
def test_an_admin_adds_a_bucket_and_tests_it(admin, browse, s3_server, bucket, webhook, manual, other_system):
    page = browse(admin, reverse("erasure:stores"))
    page.get_by_role("link", name="Add a bucket").click()
    typed = {"name": "Call recordings", "url": s3_server.endpoint, "bucket": bucket, "prefixes": "calls/{email}/"}
    for name, value in (typed | {"access_key": s3.ACCESS_KEY, "secret": s3.SECRET_KEY}).items():
        page.locator(f"main [name={name}]").fill(value)
    assert_accessible(page)
    page.get_by_role("button", name="Save").click()
    page.get_by_role("row", name="Call recordings").get_by_role("button").click()
    page.get_by_text("Nothing is stored under “calls/”").wait_for()
    other_system.reply = 503, b""
    page.get_by_role("row", name="Helpdesk").get_by_role("button").click()
    page.get_by_text("Helpdesk: It answered with HTTP 503.").wait_for()
    assert_accessible(page)


@pytest.mark.django_db(transaction=True)
def test_an_officer_attests_from_the_request(ana, officer, browse, manual):
    request = verified(purged(approved("person:ana", officer)))
    page = browse(officer, reverse("erasure:request", args=[request.id]))
    page.get_by_role("link", name="Attest or record a copy").click()
    page.get_by_text("ana.jennings@acme.example").wait_for()
    page.get_by_label("I attest it").check()
    page.get_by_label("What was done").fill("The front desk shredded two folders.")
    assert_accessible(page)
    page.get_by_role("button", name="Record").click()
    page.get_by_text("Attested, not verified").wait_for()
    finished(request)
    page.goto(page.url + "receipt/")
    page.get_by_text("Attested by priya").first.wait_for()
    assert tables_holding("jennings") == set()
