import pytest
from django.utils import timezone

from access.models import AuditEntry
from claims.merging import merge_subjects
from claims.models import Claim
from handoff.handoffs.models import Handoff
from tests.cast import make_user
from tests.erasing import approved, erase, finished, tables_holding
from tests.facts import ACME, assert_beliefs_are_fresh, decide, describe, say, values
from tests.pages import read, statements, words

DANA, MAREK = "Dana Whitlock", "Marek Lindqvist"


@pytest.fixture
def acme(db):
    describe("person:ben", name="Ben Okoro", works_at=ACME, title="COO", email="ben@acme.example")
    return describe(ACME, name="Acme", owner=MAREK, arr=100, seats=10, champion="person:ben", promise="Visit them")


@pytest.fixture
def dana(agent, signed_in):
    return signed_in(agent)


@pytest.fixture
def marek(second_agent, signed_in):
    return signed_in(second_agent)


@pytest.fixture
def send(marek, agent):
    """Marek hands an account, or his book, to Dana. Returns the handoff's address."""

    def sent(account=None, **typed):
        path = f"/records/{account.id}/hand-off/" if account else "/handoffs/new/"
        response = marek.post(path, {"receiver": agent.id, "first": "They hate surprises."} | typed)
        assert response.status_code == 302, words(response.text)
        return response.url

    return sent


def post(client, path, **data):
    return words(client.post(path, data, follow=True).text)


def carry(client, handoff, page=None, **which):
    seen_at = (page or client.get(handoff)).context["seen_at"]
    return post(client, f"{handoff}carry/", seen_at=seen_at.isoformat(), **which)


def test_the_receiver_is_told_and_accepting_makes_them_the_owner(acme, send, dana, agent, second_agent):
    handoff = send(acme, third="Call on Fridays.", checklist="Introduce\n\n Move the review ")
    assert agent.notices.values_list("text", "url").get() == (f"{MAREK} wants to hand an account to you.", handoff)
    assert "Acme Waits for you" in words(dana.get("/handoffs/").text)
    assert "is being handed to you" in dana.get(f"/records/{acme.id}/").text
    page = words(dana.get(handoff).text)
    for part in ("They hate surprises. Call on Fridays.", "Move the review", "ARR $100", "COO, champion", "Visit them"):
        assert part in page
    assert values(ACME, "owner") == [MAREK]

    assert "You are now the owner" in post(dana, f"{handoff}accept/")
    assert values(ACME, "owner") == [DANA]
    assert Claim.objects.get(value=DANA).submitted_by == agent
    assert second_agent.notices.get().text == f"{DANA} accepted a handoff."
    assert "already accepted" in post(dana, f"{handoff}accept/")
    assert AuditEntry.objects.filter(action__in=["handoff.sent", "handoff.accepted"]).count() == 2


@pytest.mark.parametrize("confidence", [0.5, 0.8, 0.9, 1])
def test_the_new_owner_holds_against_nightly_repeats_however_trusted(db, send, dana, confidence):
    say(ACME, "owner", MAREK, confidence=confidence)
    say(ACME, "owner", "Someone Else", "billing", confidence=confidence)
    handoff = send(describe(ACME))
    before = timezone.now()
    post(dana, f"{handoff}accept/")
    for _ in range(2):
        say(ACME, "owner", MAREK, confidence=confidence)
        assert values(ACME, "owner") == [DANA]
    assert f"crm still sends “{MAREK}” for Owner" in read(dana, describe(ACME))
    assert MAREK in values(ACME, "owner", at=before)
    assert_beliefs_are_fresh()


def test_a_suppressed_owner_stops_the_whole_acceptance(acme, send, dana):
    describe("account:b", name="Birch", owner=MAREK)
    decide("suppress", "account:b", "owner", DANA)
    assert "You cannot be the owner of Birch" in post(dana, f"{send()}accept/")
    assert (values(ACME, "owner"), Handoff.objects.get().state) == ([MAREK], "waiting")


def test_each_contest_is_settled_or_carried_first(acme, send, dana):
    describe(ACME, "billing", arr=200, seats=12)
    handoff = send(acme)
    assert "2 contests are still to be settled" in post(dana, f"{handoff}accept/")
    page = dana.get(handoff)
    (arr, _), (seats, _) = page.context["rivals"]
    post(dana, f"{handoff}settle/", contest=arr.id, claim=arr.sides[1].claim, seen_at=page.context["seen_at"])
    assert values(ACME, "arr") == ["200"]
    assert "One contest is still" in post(dana, f"{handoff}accept/")
    assert "Carried over" in carry(dana, handoff, contest=seats.id)
    say(ACME, "seats", 12, "billing")
    assert "Carried over" in post(dana, f"{handoff}accept/")
    assert (values(ACME, "owner"), values(ACME, "seats")) == ([DANA], ["10", "12"])


def test_only_a_contest_that_was_seen_is_carried(acme, send, dana):
    say(ACME, "seats", 12, "billing")
    handoff = send(acme)
    page = dana.get(handoff)
    say(ACME, "arr", 200, "billing")
    carry(dana, handoff, page, all=1)
    assert "One contest is still" in post(dana, f"{handoff}accept/")
    carry(dana, handoff, all=1)
    say(ACME, "seats", 14, "support")
    assert "One contest is still" in post(dana, f"{handoff}accept/")
    assert values(ACME, "owner") == [MAREK]


def test_what_was_told_stays_and_what_changed_is_exact(acme, send, dana):
    say(ACME, "promise", "Stays open")
    handoff = send(acme)
    say(ACME, "seats", 10)
    assert dana.get(handoff).context["changes"] == []
    say(ACME, "arr", 150, "billing", valid_from="2020-01-01", confidence=1)
    say(ACME, "seats", 12, "billing")
    decide("end", ACME, "promise", "Visit them", at=None)
    say("person:ben", "title", "CEO")
    assert [(it.name, it.predicate.label, it.told, it.now) for it in dana.get(handoff).context["changes"]] == [
        ("Acme", "ARR", ["$100"], ["$150"]),
        ("Acme", "Seats", ["10"], ["10 or 12"]),
        ("Acme", "Promise", ["Visit them"], []),
        ("Ben Okoro", "Title", ["COO"], ["CEO"]),
    ]
    told = words(dana.get(f"{handoff}?told=1").text)
    assert "ARR $100" in told and "Visit them" in told and "$150" not in told and "CEO" not in told


@pytest.mark.parametrize(("verb", "state"), [("decline", "declined"), ("withdraw", "withdrawn")])
def test_declining_or_withdrawing_keeps_the_owner_and_frees_the_account(acme, send, dana, marek, agent, verb, state):
    handoff, (actor, other) = send(acme), (dana, marek) if verb == "decline" else (marek, dana)
    again = post(marek, f"/records/{acme.id}/hand-off/", receiver=agent.id, first="Again")
    assert "already waits" in again
    assert other.post(f"{handoff}{verb}/").status_code == 403
    assert f"{state.capitalize()}: On leave" in post(actor, f"{handoff}{verb}/", note="On leave")
    assert f"already {state}" in post(dana, f"{handoff}accept/")
    assert values(ACME, "owner") == [MAREK]
    assert send(acme) != handoff


def test_others_read_it_and_change_nothing(acme, send, dana, marek, auditor, second_agent, signed_in):
    handoff, third = send(acme, checklist="Introduce"), signed_in(make_user("kim", "Kim", "agent"))
    item = Handoff.objects.get().checklist.get()
    for path in ("accept/", "decline/", "withdraw/", f"checklist/{item.id}/", f"accounts/{acme.id}/leave-out/"):
        assert third.post(handoff + path).status_code == 403
    assert marek.post(f"{handoff}accept/").status_code == 403
    page = signed_in(auditor).get(handoff).text
    assert "They hate surprises." in page and "/accept/" not in page
    assert f"Introduce {DANA}" in post(dana, f"{handoff}checklist/{item.id}/", done="on")
    assert f"Introduce {DANA}" not in post(marek, f"{handoff}checklist/{item.id}/")

    second_agent.is_active = False
    second_agent.save()
    assert "Withdrawn" in post(third, f"{handoff}withdraw/")


def test_bad_forms_are_refused(acme, marek, agent, second_agent, auditor):
    good = {"receiver": agent.id, "first": "Kept as typed"}
    for wrong in (
        {"receiver": second_agent.id},
        {"receiver": auditor.id},
        {"second": "x" * 501},
        {"checklist": "a\n" * 21},
    ):
        response = marek.post(f"/records/{acme.id}/hand-off/", good | wrong)
        assert list(response.context["form"].errors) == list(wrong) and "Kept as typed" in response.text
    assert marek.get(f"/records/{describe('person:ben').id}/hand-off/").status_code == 404
    assert not Handoff.objects.exists()


def test_a_book_goes_by_size_without_what_waits_elsewhere_or_is_left_out(acme, send, dana):
    book = {
        name: describe(f"account:{name}", name=name, owner=MAREK, arr=arr)
        for name, arr in [("b", 5), ("c", 9), ("d", 7)]
    }
    describe("account:other", owner="Kim")
    say("account:b", "arr", 6, "billing")
    send(acme)
    handoff = send()
    say("account:d", "plan", "Pro")
    assert [(it.row.name, it.changed) for it in dana.get(handoff).context["rows"]] == [
        ("c", []),
        ("d", ["Plan"]),
        ("b", []),
    ]
    assert "b: ARR" in words(dana.get(f"{handoff}contests/").text)
    assert "2 of 3" in words(dana.get(f"{handoff}accounts/{book['d'].id}/").text)
    assert dana.get(f"{handoff}accounts/{acme.id}/").status_code == 404

    post(dana, f"{handoff}accounts/{book['b'].id}/leave-out/")
    post(dana, f"{handoff}accept/")
    owners = {name: values(f"account:{name}", "owner") for name in ("acme", "b", "c", "d", "other")}
    assert owners == {"acme": [MAREK], "b": [MAREK], "c": [DANA], "d": [DANA], "other": ["Kim"]}


def test_queries_do_not_grow_with_the_book(db, send, dana, marek):
    def counts(numbers):
        for number in numbers:
            describe(f"account:{number}", name=f"N{number}", owner=MAREK, seats=1, promise="Call")
            say(f"account:{number}", "seats", 2, "billing")
        handoff = send()
        describe(f"account:{numbers[0]}", plan="Pro")
        found = []
        for path in (handoff, handoff, f"{handoff}contests/", "/handoffs/"):
            with statements() as sent:
                assert dana.get(path).status_code == 200
            found.append(len(sent))
        carry(dana, handoff, all=1)
        with statements() as sent:
            dana.post(f"{handoff}accept/")
        assert values(f"account:{numbers[-1]}", "owner") == [DANA]
        return [*found[1:], len(sent)]

    few, many = counts(range(2)), counts(range(2, 32))
    assert all(more <= less for less, more in zip(few, many, strict=True))


def test_it_follows_a_merge(acme, send, dana, agent):
    handoff = send(acme)
    twin = describe("account:twin", name="Acme", industry="Retail")
    merge_subjects(duplicate_id=acme.id, into_id=twin.id, by=agent)
    assert [it.now for it in dana.get(handoff).context["changes"] if it.name == "Acme"] == [["Retail"]]
    assert "Retail" not in dana.get(f"{handoff}?told=1").text
    post(dana, f"{handoff}accept/")
    assert values("account:twin", "owner") == [DANA]


def test_an_erased_person_leaves_notes_checklists_and_what_was_told(acme, send, dana, officer):
    handoff = send(acme, first="Ben Okoro decides, not finance.", checklist="Write to ben@acme.example today")
    post(dana, f"{handoff}decline/", note="I fell out with Ben Okoro")
    assert {"handoff_handoff", "handoff_checklistitem"} <= tables_holding("Okoro", "ben@acme")

    def assert_gone():
        for query in ("", "?told=1"):
            page = dana.get(handoff + query).text
            assert "[removed] decides, not finance." in page and "Okoro" not in page and "ben@acme" not in page

    request = approved("person:ben", officer)
    assert_gone()
    send(acme, first="Ask Ben Okoro", checklist="Call Ben Okoro")
    assert Handoff.objects.latest("id").top_things == ["Ask [removed]"]
    finished(request)
    assert tables_holding("Okoro", "ben@acme") == set()
    assert_gone()


def test_an_erased_address_is_not_stored_again(acme, send, marek, officer):
    erase("person:ben", officer)
    handoff = send(acme, first="Try ben@acme.example", checklist="Mail ben@acme.example")
    post(marek, f"{handoff}withdraw/", note="ben@acme.example bounced")
    assert tables_holding("ben@acme") == set()
