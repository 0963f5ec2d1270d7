from claims import merging
from claims.models import Subject
from claims.predicates import all_predicates
from claims.reading import facts_at
from claims.resolution.types import Standing
from imports.engine.undoing import undo_import
from imports.files import import_file
from imports.mapping import propose_mapping
from imports.matching.pairs import separate, suggest_duplicates, suggestions
from imports.models import Import
from imports.tables import open_table
from tests.erasing import erase, tables_holding
from tests.facts import assert_beliefs_are_fresh, describe, values
from tests.support.browser import assert_accessible


def by(way, *, kind="account", prefix):
    return f'kind = "{kind}"\nkey = "Id"\nprefix = "{prefix}"\n[columns]\nName = "name"\n[match]\nClue = "{way}"\n'


def send(load, source, way, *rows, kind="account"):
    return load("Id,Name,Clue", *rows, mapping=by(way, kind=kind, prefix=source), source=source)


def heads(kind="account"):
    return Subject.objects.filter(kind=kind, merged_into=None).count()


def suggested():
    suggest_duplicates()
    return [(pair.first.key, pair.second.key, pair.shared) for pair in suggestions()]


def test_three_systems_exports_give_fifty_accounts_and_only_the_planted_contests(db, tmp_path):
    customers = [(f"Customer {n}", f"customer{n}.example", 100 + n) for n in range(50)]
    misspelt = {7, 31}
    files = {
        "salesforce": ['"ID","NAME","WEBSITE"']
        + [f'"001x00000{n:06}AAA","{name}","https://www.{domain}/"' for n, (name, domain, _) in enumerate(customers)],
        "stripe": ["id,Email,Name,Created (UTC)"]
        + [
            f"cus_{n},billing@{domain},{name}{' Holdings' * (n in misspelt)},2025-01-01 10:00"
            for n, (name, domain, _) in enumerate(customers)
        ],
        "stripe ": ["id,Customer ID,Plan,Quantity,Interval,Amount,Currency,Status,Current Period End (UTC)"]
        + [
            f"sub_{n}_{k},cus_{n},Pro,1,month,{amount}.00,usd,active,2026-03-01 00:00"
            for n, (*_, amount) in enumerate(customers)
            for k in range(3)
        ],
        "zendesk": ["Id,Requester email,Organization,Status,Created at"]
        + [
            f"{n * 40 + k},user{k}@{domain},{name},{'Open' if k % 4 else 'Solved'},2025-06-01 09:00"
            for n, (name, domain, _) in enumerate(customers)
            for k in range(40)
        ],
    }
    types = {name: (predicate.type, predicate.many) for name, predicate in all_predicates().items()}
    for source, lines in files.items():
        (path := tmp_path / "export.csv").write_text("\n".join(lines))
        report = import_file(path, mapping=propose_mapping(open_table(path), types).mapping, source=source)
        assert report.problems == []

    assert heads() == 50
    accounts = Subject.objects.filter(kind="account", merged_into=None).values_list("id", flat=True)
    contested = sorted(fact.value for fact in facts_at(accounts) if fact.standing == Standing.CONTESTED)
    assert contested == sorted(f"Customer {n}{more}" for n in misspelt for more in ("", " Holdings"))
    key = Subject.objects.filter(key__endswith="cus_0").get().key
    assert (values(key, "arr"), values(key, "open_tickets")) == (["USD 3600"], ["30"])
    assert_beliefs_are_fresh()


def test_two_customers_who_both_use_gmail_stay_two(load):
    send(load, "crm", "domain", "1,Ana's Bakery,ana@gmail.com")
    send(load, "billing", "domain", "a,Ben's Bikes,ben@gmail.com")
    assert (heads(), suggested()) == (2, [])


def test_a_domain_that_two_records_of_one_source_share_is_only_suggested(load):
    send(load, "crm", "domain", "1,Acme East,acme.example", "2,Acme West,acme.example")
    send(load, "billing", "domain", "a,Acme,pay@acme.example")
    assert (heads(), len(suggested())) == (3, 3)


def test_another_systems_id_matches_whichever_file_comes_first(load):
    send(load, "billing", "id:crm", "a,Acme,1")
    send(load, "crm", "domain", "1,Acme Corp,", "2,Bolt,")
    send(load, "billing", "id:crm", "a,Acme,1", "b,Bolt,2")
    assert (heads(), values("account:billing:a", "name")) == (2, ["Acme", "Acme Corp"])


def test_people_match_by_their_own_address_and_are_erased_together(load, officer):
    describe("person:ana", name="Ana Quillfeather", email="ana@acme.example")
    describe("person:ben", name="Ben", email="billing@acme.example")
    send(load, "desk", "email", "7,A. Quillfeather,ANA@acme.example", "8,Cleo,billing@acme.example", kind="person")
    assert (heads("person"), suggested()) == (3, [("person:ben", "person:desk:8", "email")])
    erase("person:ana", officer)
    assert tables_holding("Quillfeather", "ana@acme", "desk:7") == set()


def test_what_a_person_separated_no_import_merges_again(load, agent):
    send(load, "crm", "domain", "1,Acme,acme.example")
    send(load, "billing", "domain", "a,Acme,acme.example")
    separate(member_id=Subject.objects.get(key="account:billing:a").id, by=agent)
    send(load, "billing", "id:crm", "a,Acme,1")
    assert (heads(), suggested()) == (2, [])


def test_undoing_an_import_undoes_its_merges(load):
    send(load, "crm", "domain", "1,Acme,acme.example")
    send(load, "billing", "domain", "a,Acme Holdings,acme.example")
    undo_import(Import.objects.last(), by=None)
    assert (values("account:crm:1", "name"), values("account:billing:a", "name")) == (["Acme"], [])
    assert_beliefs_are_fresh()


def test_undoing_an_import_parts_all_three_records_that_a_row_joined(load):
    describe("account:crm:1", name="Acme")
    describe("account:desk:9", name="Acme")
    load("Id,Name,Clue,Desk", "a,Acme,1,9", mapping=by("id:crm", prefix="billing") + 'Desk = "id:desk"\n')
    assert heads() == 1
    undo_import(Import.objects.last(), by=None)
    assert heads() == 3


def test_undoing_an_import_leaves_a_later_merge_by_a_person(load):
    send(load, "billing", "id:crm", "a,Acme,")
    newer, kept = describe("account:crm:1", name="Acme"), describe("account:kept", name="Acme")
    send(load, "billing", "id:crm", "a,Acme,1")
    merging.merge_subjects(duplicate_id=newer.id, into_id=kept.id, by=None)
    undo_import(Import.objects.last(), by=None)
    assert [subject.key for subject in kept.members.all()] == [newer.key]


def test_a_reference_that_arrives_during_a_merge_does_not_fail_the_import(load, monkeypatch):
    def interrupted_once(*args, hold=merging._hold):
        monkeypatch.setattr(merging, "_hold", hold)
        raise merging.NewReference

    send(load, "crm", "domain", "1,Acme,acme.example")
    monkeypatch.setattr(merging, "_hold", interrupted_once)
    assert send(load, "billing", "domain", "a,Acme,acme.example").counts["subjects_matched"] == 1


def test_an_agent_merges_a_suggestion_and_separates_it_again(browse, agent):
    describe("account:acme", name="Acme, Inc.", plan="Pro")
    describe("account:acme-2", "billing", name="ACME", plan="Team")
    page = browse(agent, "/duplicates/")
    page.get_by_role("button", name="Look again").click()
    page.get_by_role("link", name="Compare").click()
    assert_accessible(page)
    page.get_by_role("button", name="Merge them").click()
    page.get_by_text("Merged.").wait_for()
    assert values("account:acme-2", "plan") == ["Pro", "Team"]
    page.goto(page.url + "merge/")
    page.get_by_role("button", name="Separate").click()
    page.get_by_text("its own record again").wait_for()
    assert values("account:acme-2", "plan") == ["Team"]
