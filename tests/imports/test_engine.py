from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from access.installation import change_installation
from claims.merging import merge_subjects
from claims.models import Claim, Predicate, Reassertion, Source, Subject
from claims.public_ids import stored_id
from claims.reading import read_subject
from claims.retraction import retract_claim
from gate.errors import Refused
from imports.engine.batch import Batch
from imports.engine.undoing import undo_import
from imports.files import import_file
from imports.mapping import read_mapping
from imports.models import Import, OwnerAlias
from tests.facts import ACME, assert_beliefs_are_fresh, decide, history_size, say, values
from tests.imports.importing import ACCOUNTS, FULL

HEADER = "Id,Plan,Seats"
PEOPLE = """
snapshot = true
kind = "person"
key = "Id"
[columns]
Email = "email"
[account]
key = "Company"
[account.columns]
Plan = "plan"
"""
NUMBERS = count()


def claim_counts(report):
    return {
        name: n for name in ("added", "confirmed", "suppressed", "tombstoned", "ended") if (n := report.counts[name])
    }


def test_replaying_an_import_fifty_times_adds_nothing(load):
    assert claim_counts(load(HEADER, "acme,Pro,5", "bolt,Team,", on="2025-01-01")) == {"added": 3}
    before = history_size()
    for night in range(50):
        on = "2025-01-01" if night % 2 else f"2025-02-01T00:{night:02}"
        assert claim_counts(load(HEADER, "acme,Pro,5", "bolt,Team,", on=on)) == {"confirmed": 3}
    assert history_size() == before


def test_a_full_export_ends_blank_cells_and_missing_rows(load):
    load(HEADER, "acme,Pro,5", "bolt,Team,7", on="2025-01-01")
    assert claim_counts(load(HEADER, "acme,Pro,", on="2025-02-01")) == {"added": 3, "ended": 3, "confirmed": 1}
    assert (values(ACME, "seats"), values("account:bolt", "plan")) == ([], [])
    assert values("account:bolt", "plan", "2025-01-15") == ["Team"]
    assert claim_counts(load(HEADER, "acme,Pro,", on="2025-03-01")) == {"confirmed": 1}
    load(HEADER, "acme,Pro,", "bolt,Team,7", on="2025-04-01")
    assert values("account:bolt", "plan") == ["Team"]


def test_a_partial_export_ends_nothing(load):
    load(HEADER, "acme,Pro,5", "bolt,Team,7", mapping=ACCOUNTS, on="2025-01-01")
    load(HEADER, "acme,Pro,", mapping=ACCOUNTS, on="2025-02-01")
    assert (values(ACME, "seats"), values("account:bolt", "plan")) == (["5"], ["Team"])


def test_a_full_export_ends_what_its_source_said_through_the_api(load):
    say("account:early", "plan", "Pro", observed_at="2024-12-01")
    load(HEADER, "acme,Pro,5", on="2025-01-01")
    say("account:between", "plan", "Pro", observed_at="2025-01-10")
    say(ACME, "plan", "Team", observed_at="2025-01-10")
    load(HEADER, "acme,Pro,5", on="2025-02-01")
    assert [values(f"account:{name}", "plan") for name in ("early", "between", "acme")] == [[], [], ["Pro"]]


def test_last_years_export_leaves_todays_values(load):
    load(HEADER, "acme,Pro,5", on="2025-06-01")
    load(HEADER, "acme,Basic,5", "gone,Team,1", on="2024-06-01")
    assert (values(ACME, "plan"), values("account:gone", "plan")) == (["Pro"], [])
    assert (values(ACME, "plan", "2025-01-01"), values("account:gone", "plan", "2025-01-01")) == (["Basic"], ["Team"])


@pytest.mark.parametrize("mapping", [FULL, ACCOUNTS], ids=["full", "partial"])
def test_a_late_export_splits_a_run_that_was_only_confirmed_by_digest(load, mapping):
    for on, plan in [("2025-01-01", "Pro"), ("2025-03-01", "Pro"), ("2025-02-01", "Basic")]:
        load(HEADER, f"acme,{plan},5", mapping=mapping, on=on)
    assert [values(ACME, "plan", f"2025-0{month}-15") for month in (1, 2, 3)] == [["Pro"], ["Basic"], ["Pro"]]


@pytest.mark.parametrize("mapping", [FULL, ACCOUNTS], ids=["full", "partial"])
def test_a_split_run_resumes_by_its_last_sighting_though_the_row_has_changed_since(load, mapping):
    for month, plan in [(1, "Pro"), (3, "Pro"), (4, "Team"), (2, "Basic")]:
        load(HEADER, f"acme,{plan},5", mapping=mapping, on=f"2025-0{month}-01")
    assert [values(ACME, "plan", f"2025-0{month}-15")[0] for month in (1, 2, 3, 4)] == ["Pro", "Basic", "Pro", "Team"]


def test_an_export_is_not_held_for_the_rows_of_an_import_that_was_undone(load):
    load(HEADER, "acme,Pro,5", on="2025-01-01")
    load(HEADER, "acme,Pro,5", *(f"wrong{n},Pro,5" for n in range(20)), on="2025-02-01")
    undo_import(Import.objects.last(), by=None)
    assert not load(HEADER, "acme,Pro,5", on="2025-03-01").held


def test_undoing_an_empty_export_leaves_the_guard_against_the_next(load):
    load(HEADER, *(f"a{n},Pro,5" for n in range(20)), on="2025-01-01")
    load(HEADER, "a0,Pro,5", on="2025-02-01", endings_confirmed=True)
    undo_import(Import.objects.last(), by=None)
    assert load(HEADER, "a0,Pro,5", on="2025-03-01").held


def test_a_suppressed_value_is_counted_each_night_and_a_retracted_one_comes_back(load):
    load(HEADER, "acme,Pro,5", on="2025-01-01")
    decide("suppress", ACME, "plan", "Pro")
    for on in ("2025-01-02", "2025-01-03"):
        assert claim_counts(load(HEADER, "acme,Pro,5", on=on)) == {"suppressed": 1, "confirmed": 1}
    assert Reassertion.objects.get().times == 2
    retract_claim(claim_id=stored_id(read_subject(ACME)[0]["claims"][0]), by=None)
    load(HEADER, "acme,Pro,5", on="2025-01-04")
    assert (values(ACME, "plan"), values(ACME, "seats")) == ([], ["5"])


def test_a_suppression_that_comes_with_a_merge_is_counted_too(load):
    load(HEADER, "acme,Pro,5", "twin,,5", on="2025-01-01")
    decide("suppress", "account:twin", "plan", "Pro")
    acme, twin = Subject.objects.order_by("key")
    merge_subjects(duplicate_id=twin.id, into_id=acme.id, by=None)
    assert load(HEADER, "acme,Pro,5", "twin,,5", on="2025-02-01").counts["suppressed"] == 1


def test_a_new_confidence_reaches_rows_that_did_not_change(load):
    load(HEADER, "acme,Pro,5", on="2025-01-01")
    say(ACME, "plan", "Team", "desk", observed_at="2025-01-02")
    Source.objects.filter(name="crm").update(confidence_by_predicate={"plan": 9500})
    load(HEADER, "acme,Pro,5", on="2025-01-03")
    assert values(ACME, "plan") == ["Pro"]


def test_the_same_key_twice_is_flagged_on_both_rows_and_contested(load):
    for on in ("2025-01-01", "2025-01-02"):
        report = load(HEADER, "acme,Pro,5", "bolt,Pro,1", "acme,Team,5", on=on)
        assert [(it.row, it.column, it.is_warning) for it in report.problems] == [(2, "Plan", True), (4, "Plan", True)]
        assert (report.counts["rows"], report.counts["rows_read"], values(ACME, "plan")) == (3, 3, ["Pro", "Team"])
    load(HEADER, "acme,Team,5", "bolt,Pro,1", on="2025-01-03")
    assert values(ACME, "plan") == ["Team"]


def test_bad_rows_are_listed_the_counts_add_up_and_they_end_nothing(load):
    load(HEADER, "acme,Pro,5", "bolt,Team,7", "123000000000,Pro,1", on="2025-01-01")
    report = load(HEADER, "acme,Team,lots", "", "bolt,Team,7,extra", "1.23E+11,Pro,1", ",Pro,2", on="2025-02-01")
    assert [(it.row, it.column) for it in report.problems] == [(2, "Seats"), (4, ""), (5, "Id"), (6, "Id")]
    assert report.problems[0].cells == {"Id": "acme", "Plan": "Team", "Seats": "lots"}
    assert [report.counts[f"rows{name}"] for name in ("", "_read", "_refused", "_skipped")] == [5, 1, 3, 1]
    assert (values(ACME, "plan"), values(ACME, "seats"), values("account:bolt", "seats")) == (["Team"], ["5"], ["7"])
    assert values("account:123000000000", "plan") == ["Pro"]
    assert "Missing rows ended nothing" in report.message


def test_one_row_carries_a_person_and_their_account(load):
    header = "Id,Email,Company,Plan"
    report = load(header, "ana,a@acme.example,acme,Pro", "ben,,acme,Pro", mapping=PEOPLE, on="2025-01-01")
    assert claim_counts(report) == {"added": 4}
    assert (values("person:ben", "email"), values("person:ben", "works_at")) == ([], [ACME])
    load(header, "ana,ana@acme.example,bolt,Team", mapping=PEOPLE, on="2025-02-01")
    assert (values("person:ana", "email"), values("person:ben", "works_at")) == (["ana@acme.example"], [])
    assert values(ACME, "plan") == ["Pro"]  # an export of people does not list every account


def test_one_claim_a_row_needs_no_mapping(load):
    rows = ["subject,predicate,value,valid_from,source", "account:acme,plan,Pro,2025-01-01,", "account:acme,plann,x,,"]
    rows += ["account:acme,plan,Team,2025-03-01,billing"]
    report = load(*rows, mapping=None)
    assert (claim_counts(report), [problem.row for problem in report.problems]) == ({"added": 2}, [3])
    assert (values(ACME, "plan", "2025-02-01"), values(ACME, "plan")) == (["Pro"], ["Team"])
    assert claim_counts(load(*rows, mapping=None)) == {"confirmed": 2}


def test_a_date_is_that_day_in_the_installations_zone(load):
    change_installation(by=None, time_zone="America/Los_Angeles")
    load("subject,predicate,value,valid_from", "account:acme,renewal_date,2025-06-01,2025-06-01", mapping=None)
    [fact] = read_subject(ACME)
    assert (fact["value"], fact["valid_from"].isoformat()) == ("2025-06-01", "2025-06-01T07:00:00+00:00")


def test_owners_become_users_and_aliases_become_allowed_values(load, agent):
    OwnerAlias.objects.create(alias="005x1", user=agent)
    Predicate.objects.filter(name="health").update(allowed={"Green": ["good"]})
    mapping = 'kind = "account"\nkey = "Id"\n[columns]\nOwner = "owner"\nHealth = "health"\n'
    report = load("Id,Owner,Health", "acme,005X1,Good", "bolt,DANA@staff.example,poor", mapping=mapping)
    assert values(ACME, "owner") == values("account:bolt", "owner") == ["Dana Whitlock"]
    assert (values(ACME, "health"), [(it.row, it.column) for it in report.problems]) == (["Green"], [(3, "Health")])


def test_a_dry_run_reports_the_same_and_stores_nothing(load):
    mapping = FULL + 'Sector = "sector"\n[predicates]\nsector = "text"\n'
    load(HEADER, "acme,Pro,5", "bolt,Team,7", on="2025-01-01")
    say(ACME, "seats", 5, "desk")
    lines, before = (f"{HEADER},Sector", "acme,Pro,6,Energy", "new,Pro,x,"), history_size()
    preview = load(*lines, mapping=mapping, dry_run=True)
    assert (history_size(), Subject.objects.count(), Import.objects.count()) == (before, 2, 1)
    assert not Predicate.objects.filter(name="sector").exists()
    report = load(*lines, mapping=mapping)
    assert (+preview.counts, preview.problems) == (+report.counts, report.problems)
    assert (report.counts["contested"], report.counts["ended"]) == (1, 2)


@pytest.mark.parametrize("broken", [lambda n: f"a{n},Pro,5" if n < 60 else "", lambda n: f"a{n},Pro,"])
def test_an_export_that_would_end_over_a_fifth_waits(load, broken):
    load(HEADER, *(f"a{n},Pro,5" for n in range(100)), on="2025-01-01")
    lines, before = (HEADER, *map(broken, range(100))), history_size()
    report = load(*lines, on="2025-02-01")
    assert (report.held, history_size(), "of the 200 facts" in report.message) == (True, before, True)
    assert not load(*lines, on="2025-02-01", endings_confirmed=True).held
    assert (values("account:a99", "seats"), Import.objects.count()) == ([], 2)


def test_a_vanished_column_or_a_future_date_is_refused(load):
    with pytest.raises(Refused, match='no column "Seats"'):
        load("Id,Plan", "acme,Pro")
    with pytest.raises(Refused, match="future"):
        load(HEADER, "acme,Pro,5", on="2999-01-01")
    assert not Claim.objects.exists()


def test_an_import_can_be_undone_and_run_again(load):
    load(HEADER, "acme,Pro,5", "bolt,Team,7", on="2025-01-01")
    load(HEADER, "acme,Wrong,5", "new,Pro,1", on="2025-02-01")
    known_at = Subject.objects.get(key=ACME).stamped_at
    undo_import(Import.objects.last(), by=None)
    assert [values(f"account:{name}", "plan") for name in ("acme", "bolt", "new")] == [["Pro"], ["Team"], []]
    assert values(ACME, "plan", known_at=known_at) == ["Wrong"]
    load(HEADER, "acme,Wrong,5", "new,Pro,1", on="2025-02-01")
    assert [values(f"account:{name}", "plan") for name in ("acme", "bolt", "new")] == [["Wrong"], [], ["Pro"]]
    assert_beliefs_are_fresh()


cells = st.tuples(st.sampled_from(["Pro", "Team", ""]), st.sampled_from(["1", "2", ""]))


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(st.lists(st.dictionaries(st.sampled_from("ab"), cells), min_size=2, max_size=4), st.randoms())
def test_full_exports_in_any_order_read_back_as_they_were(load, exports, random):
    run = next(NUMBERS)
    for month, rows in random.sample(list(enumerate(exports, 1)), len(exports)) * 2:
        lines = [f"{key}{run},{plan},{seats}" for key, (plan, seats) in rows.items()]
        load(HEADER, f"always{run},Pro,1", *lines, on=f"2025-0{month}-01", source=f"crm {run}")
    for key in Subject.objects.filter(key__in=[f"account:a{run}", f"account:b{run}"]).values_list("key", flat=True):
        for month, rows in enumerate(exports, 1):
            read = ["".join(values(key, predicate, f"2025-0{month}-15")) for predicate in ("plan", "seats")]
            assert tuple(read) == rows.get(key[8], ("", ""))


@pytest.mark.parametrize(
    "said",
    [
        {"observed_at": "2025-02-02"},
        {"observed_at": "2025-01-15", "valid_from": "2025-02-15"},
        {"observed_at": "2025-01-15", "valid_to": "2025-02-15", "value": "Pro"},
    ],
    ids=["after the export was taken", "scheduled", "expiring"],
)
def test_an_unchanged_row_is_news_after_its_source_said_otherwise(load, said):
    load(HEADER, "acme,Pro,5", on="2025-01-01")
    say(ACME, "plan", **{"value": "Team"} | said)
    for on in ("2025-02-01", "2025-03-01"):
        load(HEADER, "acme,Pro,5", on=on)
    assert values(ACME, "plan") == ["Pro"]


def test_a_row_that_is_still_missing_ends_what_was_said_after_the_last_export_was_taken(load):
    say("account:new", "plan", "Pro", observed_at="2025-02-02")
    load(HEADER, "acme,Pro,5", on="2025-02-01")
    assert values("account:new", "plan") == ["Pro"]
    load(HEADER, "acme,Pro,5", on="2025-03-01")
    assert values("account:new", "plan") == []


def test_a_claim_that_arrives_while_a_batch_is_compared_is_not_missed(load, monkeypatch):
    def after_another_write(batch, run=Batch.run):
        say(ACME, "plan", "Team", observed_at="2025-02-02")
        return run(batch)

    load(HEADER, "acme,Pro,5", on="2025-01-01")
    with monkeypatch.context() as patch:
        patch.setattr(Batch, "run", after_another_write)
        load(HEADER, "acme,Pro,6", on="2025-02-01")
    load(HEADER, "acme,Pro,6", on="2025-03-01")
    assert values(ACME, "plan") == ["Pro"]


def test_the_next_sync_brings_back_what_went_with_another_files_undoing(load):
    load("subject,predicate,value", "account:acme,plan,Pro", mapping=None, on="2025-01-01")
    load(HEADER, "acme,Pro,5", on="2025-02-01")
    undo_import(Import.objects.earliest("id"), by=None)
    load(HEADER, "acme,Pro,5", on="2025-03-01")
    assert values(ACME, "plan") == ["Pro"]


def test_decisions_on_other_sources_accounts_do_not_hold_an_export(load):
    load(HEADER, "acme,Pro,5", on="2025-01-01")
    for n in range(10):
        decide("correct", f"account:other{n}", "plan", "Pro", valid_from="2025-01-01")
    assert not load(HEADER, "acme,Pro,5", on="2025-02-01").held


def test_a_row_from_the_future_is_listed_once_under_its_time(load):
    report = load(f"{HEADER},Seen", "acme,Pro,5,2999-01-01", mapping='observed_at = "Seen"\n' + ACCOUNTS)
    assert [(it.row, it.column) for it in report.problems] == [(2, "Seen")]


def test_a_dry_run_refuses_a_bad_name_for_a_new_field(load):
    with pytest.raises(Refused, match="cannot be a field's name"):
        load(
            f"{HEADER},X",
            "acme,Pro,5,x",
            mapping=FULL + 'X = "Sector!"\n[predicates]\n"Sector!" = "text"\n',
            dry_run=True,
        )


def test_names_that_cannot_be_stored_do_not_crash_an_import(db, tmp_path):
    path = tmp_path / "caf\udce9.json"
    path.write_text('[{"Id": "acme", "Plan": "Pro", "Seats": 5}]')
    assert import_file(path, mapping=read_mapping(FULL), source="crm").counts["added"] == 2
    path.write_text('[{"Id": "acme", "Plan": "Pro", "Seats": 5, "a\\u0000": 1}]')
    with pytest.raises(Refused, match="NUL character"):
        import_file(path, mapping=read_mapping(FULL), source="crm")
