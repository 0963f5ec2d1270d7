from claims.models import Subject
from gate.models import Refusal
from imports.models import ImportProblem
from tests.erasing import approved, erase, tables_holding
from tests.facts import ACME, values

HEADER = "Id,Name,Email,Seats,Company,Note"
MAPPING = """
snapshot = true
kind = "person"
key = "Id"
[columns]
Name = "name"
Email = "email"
Seats = "seats"
[account]
key = "Company"
[account.columns]
Note = "note"
"""
BY_HINT = 'kind = "person"\nkey = "Id"\n[columns]\nName = "name"\n[match]\nEmail = "email"\n'
ANA = "ana,Ana Quillfeather,quill@acme.example,many,acme,"
BEN = "ben,Ben Okoro,ben@acme.example,1,acme,"


def test_an_erased_person_is_gone_from_bad_rows_and_stays_out_of_later_syncs(load, officer):
    load(HEADER, ANA, BEN, mapping=MAPPING)
    assert "imports_importproblem" in tables_holding("Quillfeather")
    erase("person:ana", officer)

    new_key = "ana2,Ana Quillfeather,QUILL@ACME.EXAMPLE,many,acme,Ask quill@acme.example"
    for row in (ANA, new_key):
        report = load(HEADER, row, BEN, mapping=MAPPING)
        assert (report.counts["tombstoned"], [problem.cells for problem in report.problems]) == (3, [{}])
    assert load("Id,Name,Email", "ana3,Ana Quillfeather,quill@acme.example", mapping=BY_HINT).counts["tombstoned"] == 1

    assert tables_holding("Quillfeather", "quill@", "person:ana") == set()
    assert (values("person:ben", "name"), len(values(ACME, "note"))) == (["Ben Okoro"], 1)
    assert Refusal.objects.get(source="crm").count == 7


def test_a_blocked_person_takes_no_writes_from_an_import(load, officer):
    load(HEADER, ANA.replace("many", "1"), BEN, mapping=MAPPING)
    approved("person:ana", officer)
    stamped_at = Subject.objects.get(key="person:ana").stamped_at
    assert load(HEADER, ANA, BEN, mapping=MAPPING).counts["tombstoned"]
    load(HEADER, BEN, mapping=MAPPING)
    assert Subject.objects.get(key="person:ana").stamped_at == stamped_at
    assert ImportProblem.objects.get().cells == {}


def test_a_first_load_redacts_an_erased_key_at_the_end_of_a_cell(load, officer):
    load(HEADER, ANA, mapping=MAPPING)
    erase("person:ana", officer)
    mapping = 'kind = "account"\nkey = "Id"\n[columns]\nNote = "note"\n'
    load("Id,Note", "a,Ask person:ana", "b,Call person:ana", "c,Other", mapping=mapping, source="desk")
    assert values("account:b", "note")[0].startswith("Call ")
    assert tables_holding("Ask person:ana", "Call person:ana") == set()


def test_an_erased_address_is_refused_as_a_key_behind_a_prefix(load, officer):
    load(HEADER, ANA, mapping=MAPPING)
    erase("person:ana", officer)
    keyed = 'kind = "person"\nkey = "Id"\nprefix = "chat"\n[columns]\nName = "name"\n'
    assert (
        load("Id,Name", "Quill@acme.example,Ana Quillfeather", mapping=keyed, source="chat").counts["tombstoned"] == 1
    )
    pointing = BY_HINT.replace('"email"', '"id:chat"')
    load("Id,Name,Email", "7,Ana Quillfeather,quill@acme.example", mapping=pointing, source="desk")
    assert tables_holding("Quillfeather", "quill@") == set()


def test_a_bad_row_that_sends_a_removed_note_again_is_listed_without_it(load, officer):
    note = "Lunch with Ana Quillfeather"
    accounts = 'kind = "account"\nkey = "Id"\n[columns]\nNote = "note"\nSeats = "seats"\n'
    load(HEADER, ANA + note, mapping=MAPPING)
    erase("person:ana", officer)
    reports = [
        load("Id,Note,Seats", f"acme,{note},many", mapping=accounts),
        load("Id,Note,Seats", "bolt,,1", "cleo,,1", f"acme,{note},1,too long", mapping=accounts),
        load(HEADER, BEN.replace(",1,", ",many,") + note, mapping=MAPPING),
    ]
    assert [[problem.cells for problem in report.problems] for report in reports] == [[{}]] * 3
    assert tables_holding("Quillfeather") == set()
