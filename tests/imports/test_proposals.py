from pathlib import Path

import pytest

from imports.mapping import propose_mapping, read_mapping, write_mapping
from imports.tables import open_table
from tests.imports.reading import SAMPLES, TYPES, Reading, write

PUBLIC_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
LARKSPUR = "account:001x0000002aBcDAAU"


def propose(path):
    return propose_mapping(open_table(path), TYPES)


@pytest.mark.parametrize(
    ("name", "preset", "count", "fact"),
    [
        ("salesforce-loader.csv", "Salesforce accounts", 11, (LARKSPUR, "arr", "USD 120000")),
        ("salesforce-report.csv", "Salesforce accounts", 13, (LARKSPUR, "renewal_date", "2026-02-14")),
        ("salesforce-history.csv", "Salesforce field history", 2, (LARKSPUR, "owner", "mia novak")),
        ("hubspot-companies.csv", "HubSpot accounts", 13, ("account:hubspot:9002", "owner", "tom okafor")),
        ("hubspot-contacts.csv", "HubSpot people", 8, ("person:hubspot:9001", "works_at", "account:hubspot:9001")),
        ("hubspot-history.json", "HubSpot field history", 3, ("account:hubspot:9001", "name", "larkspur")),
        ("stripe-customers.csv", "Stripe accounts", 2, ("account:cus_Lark01", "name", "larkspur tools")),
        ("stripe-subscriptions.csv", "Stripe subscriptions", 4, ("account:cus_Lark01", "arr", "USD 17940")),
        ("intercom-users.csv", "Intercom people", 15, ("account:intercom:42", "arr", "USD 4806")),
        ("zendesk-tickets.csv", "Zendesk tickets", 4, ("account:zendesk:Larkspur Tools", "open_tickets", "2")),
        ("claims.jsonl", "One claim a row", 3, ("account:larkspur", "arr", "EUR 1200.5")),
    ],
)
def test_each_sample_reads_cleanly_as_proposed(name, preset, count, fact):
    proposal = propose(SAMPLES / name)
    reading = Reading(SAMPLES / name, write_mapping(proposal.mapping))
    assert (proposal.preset, len(reading.facts), reading.problems, reading.bad_rows) == (preset, count, [], [])
    assert fact in reading.facts
    assert read_mapping(write_mapping(proposal.mapping)) == proposal.mapping


def test_another_systems_id_and_a_company_address_are_hints_but_free_mail_is_not():
    reading = Reading.as_proposed(SAMPLES / "stripe-customers.csv")
    assert reading.hints("account:cus_Lark01") == {("key", LARKSPUR), ("domain", "larkspur.example")}
    assert reading.hints("account:cus_Noor02") == set()


def test_unmapped_columns_come_with_samples_and_a_guessed_type(tmp_path):
    header = "Id,Name,Annual Revenue,Go-live,Paying,Zip,Staff,Seats"
    proposal = propose(write(tmp_path, f"{header}\na,Rye,900,13/02/2026,yes,02134,40,lots\n"))
    assert proposal.mapping.columns == {"Name": "name"}
    assert proposal.notes == ('"Seats" is left out, because most of its values are not of type number.',)
    assert proposal.samples["Zip"] == ["02134"]
    assert dict(proposal.guesses.values()) == {
        **{"annual_revenue": "money", "go_live": "date", "paying": "boolean"},
        **{"zip": "text", "staff": "number", "other_seats": "text"},
    }


@pytest.mark.parametrize(
    ("content", "kind", "key"),
    [
        ("Name,Email\nAna,ana@rye.example\n", "person", "Email"),
        ("Id,Name,Email,Plan\n1,Rye,hello@rye.example,Pro\n", "account", "Id"),
        ("Contact ID,Full Name,Account ID\nc,Ana,a\n", "person", "Contact ID"),
        ("Company,Plan\nRye,Pro\n", "account", "Company"),
        ("Colour,Code\nred,r1\nred,r2\n", "account", "Code"),
        ("Id\na\n", "account", "Id"),
    ],
)
def test_a_table_from_nowhere_gets_a_sensible_subject(tmp_path, content, kind, key):
    path = write(tmp_path, content)
    reading = Reading.as_proposed(path)
    assert (reading.plan.mapping.kind, reading.plan.mapping.key) == (kind, key)
    assert reading.facts


@pytest.mark.skipif(not PUBLIC_DATA.is_dir(), reason="the public data sets are not beside the checkout")
@pytest.mark.parametrize(
    ("name", "preset", "rows"),
    [
        ("salesforce-dataloader/accountData.scrubbed.csv", "Salesforce accounts", 423),
        ("salesforce-dataloader/opportunityData.csv", "Salesforce opportunities", 38),
        ("hubspot-fivetran/company_property_history_data.csv", "HubSpot field history", 100),
        ("sp500-snapshots/first-2023-04-13.csv", "Accounts", 503),
        ("sp500-snapshots/changes.csv", "Field history", 400),
    ],
)
def test_public_exports_read_cleanly_as_proposed(name, preset, rows):
    reading = Reading.as_proposed(PUBLIC_DATA / name)
    assert (propose(PUBLIC_DATA / name).preset, reading.plan.tally.rows) == (preset, rows)
    assert reading.facts
    assert (reading.problems, reading.bad_rows) == ([], [])
