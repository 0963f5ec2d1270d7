from datetime import timedelta

from django.utils import timezone

from access.installation import change_installation
from access.models import AuditEntry
from claims.known_time import pretend_known_at
from claims.merging import merge_subjects
from claims.predicates import create_predicate
from tests.facts import ACME, decide, describe, say, values, when
from tests.pages import button, link, read, statements, words


def day(offset):
    return (timezone.now() + timedelta(days=offset)).date().isoformat()


def test_the_summary_and_each_fact_with_its_start_and_source(client, acme):
    describe(ACME, "Billing", arr="120000", renewal_date=day(41), owner="Dana")
    say(ACME, "seats", 240, "Billing", valid_from="2025-03-03")
    page = read(client, acme)
    assert "Acme Pro $120,000 renews in 41 days owner Dana" in page
    assert "Plan Pro first seen 10 Jan 2025 · CRM" in page
    assert "Seats 240 since 3 Mar 2025 · Billing" in page


def test_a_contest_is_never_one_value_and_is_settled_by_one_post(client, acme):
    say(ACME, "plan", "Team", "Billing", observed_at="2025-02-01")
    html = client.get(f"/records/{acme.id}/").text
    assert words(html).count("Pro or Team") == 2
    assert "Handoff: 1 to settle" in words(html)
    after = client.post(button(html, "Use this: Team"), follow=True).text
    assert "Settled. Undo" in words(after)
    assert values(ACME, "plan") == ["Team"]


def test_a_stale_page_settles_nothing_and_shows_the_news(client, acme):
    say(ACME, "plan", "Team", "Billing")
    html = client.get(f"/records/{acme.id}/").text
    say(ACME, "plan", "Max", "Support")
    after = words(client.post(button(html, "Use this: Team"), follow=True).text)
    assert "Nothing was changed. Plan has changed since your page showed it." in after
    assert "Pro or Team or Max" in after


def test_a_suppressed_value_is_counted_across_its_sources(client, acme):
    decide("suppress", ACME, "plan", "Pro")
    assert "still send" not in read(client, acme)
    for number in range(5):
        say(ACME, "plan", "pro", f"feed{number}")
    assert "3 others still send “Pro” for Plan Suppressed, sent 5× since" in read(client, acme)


def test_a_closed_value_is_told_only_once_its_source_sends_it_again(client, acme):
    say(ACME, "plan", "Team", "Billing", valid_from="2025-02-01")
    assert "still sends" not in read(client, acme)
    say(ACME, "plan", "Pro", "CRM")
    assert "CRM still sends “Pro” for Plan Superseded" in read(client, acme)


def test_an_imports_unchanged_rows_count_as_sightings(client, load):
    header = "Id,Plan,Seats"
    load(header, "acme,Pro,5", "bolt,Pro,5", on=day(-500))
    acme = describe(ACME, name="Acme")
    say(ACME, "plan", "Team", "Billing", valid_from=day(-100))
    assert "May be out of date Seats: 5 crm, last seen 16 months ago" in read(client, acme)
    for night in (-3, -2, -1):
        load(header, "acme,Pro,5", "bolt,Pro,5", on=day(night))
    page = read(client, acme)
    assert "out of date" not in page
    assert "crm still sends “Pro” for Plan Superseded, sent 3× since" in page


def test_a_stale_fact_is_freshened_by_a_repeat_or_by_the_team(client, acme):
    describe(ACME, "CRM", observed_at=day(-400), health="Good", seats=5)
    say(ACME, "seats", 5, "CRM")
    html = client.get(f"/records/{acme.id}/").text
    assert "May be out of date Health: Good" in words(html)
    assert "Seats: 5" not in words(html)
    assert "out of date" not in client.post(button(html, "Still true: Good"), follow=True).text


def test_dissent_scheduled_and_recent_changes(client, acme):
    say(ACME, "plan", "Free", "Gossip", confidence=0.3)
    say(ACME, "seats", 5, valid_from=day(-90))
    say(ACME, "seats", 7, valid_from=day(-5))
    say(ACME, "seats", 9, valid_from=day(20))
    say(ACME, "health", "Good", valid_from=day(-60), valid_to=day(-2))
    page = read(client, acme)
    assert "Weaker sources disagree Plan: Free Gossip" in page
    scheduled, _, recent = page.partition("Scheduled")[2].partition("Changed in the last 30 days")
    assert "Seats: 7 → 9" in scheduled
    assert recent.index("Health: Good ended") < recent.index("Seats: 5 → 7")
    assert "Acme" not in recent


def test_people_are_those_who_work_there_on_that_day(client, acme):
    ben = describe("person:ben", name="Ben Okoro", title="CTO", works_at=ACME)
    describe("person:ana", name="Ana Silva")
    say("person:ana", "works_at", ACME, valid_from="2025-01-01", valid_to="2025-06-01")
    say(ACME, "champion", "person:ben")
    for path in ("", "people/"):
        assert "CTO" in read(client, acme, path)
        assert "Ana Silva" not in read(client, acme, path)
        assert "Ana Silva" in read(client, acme, f"{path}?at=2025-03-01")
    assert "Named on A Acme as champion" in read(client, ben)


def test_promises_are_left_to_their_own_panel_and_many_values_are_paged(client, acme):
    describe(ACME, promise="Ship the export", note=[f"note {number}." for number in range(60)])
    html = client.get(f"/records/{acme.id}/").text
    assert "Ship the export" not in words(html).partition("Promises, goals and risks")[0]
    first = link(html, "Show all")
    pages = words(client.get(first).text) + words(client.get(f"{first}?page=2").text)
    assert all(pages.count(f"note {number}.") == 1 for number in range(60))


def test_before_the_records_begin(client):
    change_installation(by=None, started_at=when("2025-02-01"))
    with pretend_known_at(when("2025-02-03")):
        acme = describe(ACME, name="Acme")
    assert "Records begin on 3 Feb 2025" in read(client, acme, "?known_at=2025-01-01")
    assert "Records begin on 3 Feb 2025" in read(client, acme, "?at=2024-01-01")
    assert "Records begin" not in read(client, acme, "?at=2025-03-01")


def test_a_merged_key_leads_to_its_head_except_as_known_before(client, acme):
    with pretend_known_at(when("2025-01-20")):
        twin = describe("account:twin", name="Acme Twin")
    merge_subjects(duplicate_id=twin.id, into_id=acme.id, by=None)
    moved = client.get(f"/records/{twin.id}/timeline/?at=2025-02-01")
    assert moved.headers["Location"] == f"/records/{acme.id}/timeline/?at=2025-02-01"
    assert "Acme Twin" in read(client, twin, "?known_at=2025-02-01")
    assert "Name is contested" in read(client, acme)


def test_viewing_a_person_is_logged_and_an_account_is_not(client, agent, acme):
    ben = describe("person:ben", name="Ben")
    for subject in (acme, ben):
        read(client, subject)
        read(client, subject, "timeline/")
    viewed = AuditEntry.objects.filter(action="person.viewed")
    assert list(viewed.values_list("by", "subject_id")) == [(agent.id, ben.id)] * 2


def test_no_controls_for_an_auditor_nor_for_an_earlier_known_time(client, auditor, signed_in, acme):
    say(ACME, "plan", "Team", "Billing")
    now = timezone.now().strftime("%Y-%m-%dT%H:%M:%S.%f")
    for path in ("", "fields/2/"):
        address = f"/records/{acme.id}/{path}"
        assert "/do/" in client.get(address).text
        for html in (signed_in(auditor).get(address).text, client.get(f"{address}?known_at={now}").text):
            assert "Team" in html
            assert "/do/" not in html
            assert "/settle/" not in html


def test_values_stay_text(client, acme):
    describe(ACME, "<i>crm</i>", industry="<script>alert(1)</script>")
    decide("correct", ACME, "plan", '"><img src=x>', valid_from="2025-02-01", reason="<b>bold</b>")
    for path in ("", "timeline/", "fields/2/", "fields/9/", "compare/"):
        html = client.get(f"/records/{acme.id}/{path}").text
        assert "&lt;" in html
        assert not any(markup in html for markup in ("<script>alert", "<img src=x", "<b>bold", "<i>crm"))


def test_queries_do_not_grow_with_the_record(client, acme):
    def grow(first, last):
        for number in range(first, last):
            field = create_predicate(name=f"metric_{number}", type="number", by=None).name
            describe(f"person:p{number}", name=f"Person {number}", title="Buyer", works_at=ACME)
            describe(ACME, f"source{number}", plan=f"Plan {number}", champion=f"person:p{number}", **{field: 1})
            describe(ACME, "CRM", note=f"Note {number}", **{field: 2})
            decide("suppress", ACME, field, 2, reason="Wrong")
            say(ACME, field, 2)

    def counts():
        found = []
        for path in ("", "people/", "timeline/", "fields/2/", "fields/16/", "compare/"):
            read(client, acme, path)
            with statements() as sent:
                read(client, acme, path)
            found.append(len(sent))
        return found

    grow(0, 2)
    small = counts()
    grow(2, 14)
    assert counts() == small


def test_a_contest_does_not_reset_when_a_value_was_first_seen(client, acme):
    say(ACME, "plan", "Team", "Billing", observed_at="2025-02-01", valid_to="2025-03-01")
    assert "Plan Pro first seen 10 Jan 2025 · CRM" in read(client, acme)


def test_the_teams_own_old_entry_is_not_still_being_sent(client, acme):
    say(ACME, "seats", 5, "Team", valid_from="2025-01-01")
    say(ACME, "seats", 7, valid_from="2025-02-01")
    assert "still sends" not in read(client, acme)
